"""What the chat history tells the owner: messages that got no answer or a bad one, and counts by day."""

import time
from collections import Counter, defaultdict
from collections.abc import Collection
from datetime import date, timedelta

import numpy as np
from msgspec import Struct
from sqlalchemy import ColumnElement, Engine, case, func, or_, select, update

from otklik.bot.faq.taught import questions_in
from otklik.bot.faq.topics import in_force
from otklik.bot.understanding import understand
from otklik.database import writing
from otklik.ranker.features import exact_key
from otklik.ranker.graphs import Vectors
from otklik.schema import exchanges
from otklik.workers import batched

LATEST = 5000  # missed messages that are read
SAME_QUESTION = 0.75  # the cosine of two meanings


class Missed(Struct):
    """Messages that ask the same."""

    count: int
    messages: list[str]  # the commonest first
    down_rated: list[str]  # replies
    last: float
    ids: list[int]


class Day(Struct):
    day: date
    messages: int = 0
    fallbacks: int = 0
    up: int = 0
    down: int = 0


def unanswered(engine: Engine, days: float) -> list[Missed]:
    """The commonest first, without what has been taught or dismissed since."""
    wanted = or_(exchanges.c.kind.in_(["fallback", "clarify"]), exchanges.c.rating == -1)
    query = select(*exchanges.c["id", "time", "message", "reply", "rating"]).where(
        wanted, ~exchanges.c.handled, _kept(days)
    )
    with engine.connect() as connection:
        rows = connection.execute(query.order_by(exchanges.c.id.desc()).limit(LATEST)).all()
    taught = {exact_key(question) for topic in in_force(engine) for question in topic.questions}
    by_wording = defaultdict(list)
    for row in rows:
        if (key := exact_key(row.message)) and (row.rating == -1 or key not in taught):
            by_wording[key].append(row)
    wordings = sorted(by_wording.values(), key=len, reverse=True)
    groups = []
    for members in _grouped([each[-1].message for each in wordings]):
        found = [row for member in members for row in wordings[member]]
        disliked = Counter(row.reply for row in found if row.rating == -1)
        messages, ids = [wordings[member][-1].message for member in members], [row.id for row in found]
        groups.append(Missed(len(found), messages, [*disliked], max(row.time for row in found), ids))
    return sorted(groups, key=lambda group: (-group.count, -group.last))


def dismiss(engine: Engine, ids: Collection[int]) -> None:
    with writing(engine) as connection:
        for batch in batched(ids, 5000):
            connection.execute(update(exchanges).where(exchanges.c.id.in_(batch)).values(handled=True))


def by_day(engine: Engine, days: int, minutes_east: int) -> list[Day]:
    """The last days, in the time zone that is so far from UTC."""
    shift, today = 60 * minutes_east, int((time.time() + 60 * minutes_east) // 86_400)
    tests = (
        exchanges.c.kind != "reset",
        exchanges.c.kind == "fallback",
        exchanges.c.rating == 1,
        exchanges.c.rating == -1,
    )
    counting = select(*(func.count(case((test, 1))) for test in tests))
    found = []
    with engine.connect() as connection:
        for day in range(today - days + 1, today + 1):
            within = exchanges.c.time >= day * 86_400 - shift, exchanges.c.time < (day + 1) * 86_400 - shift
            counts: list[int] = list(connection.execute(counting.where(*within)).one())
            found.append(Day(date(1970, 1, 1) + timedelta(day), *counts))
    return found


class Exchange(Struct):
    id: int
    chat: str
    time: float
    message: str
    reply: str
    reply_id: str
    kind: str
    rating: int | None


def recent(engine: Engine, days: float, count: int) -> list[Exchange]:
    """The newest first."""
    query = select(*exchanges.c[Exchange.__struct_fields__]).where(exchanges.c.kind != "reset", _kept(days))
    with engine.connect() as connection:
        return [Exchange(*row) for row in connection.execute(query.order_by(exchanges.c.id.desc()).limit(count))]


def _kept(days: float) -> ColumnElement[bool]:
    return exchanges.c.time > (time.time() - 86_400 * days if days else 0)


def _grouped(texts: list[str]) -> list[list[int]]:
    """Each text joins the earlier one that leads the nearest group, or leads a new one."""
    asked: list[Vectors] = []
    for batch in batched(texts, 256):
        understand(batch)  # together, which is many times quicker; it keeps the results
        asked += [questions_in(text)[0].vector for text in batch]
    vectors, groups = np.array(asked), list[list[int]]()
    leaders = np.empty_like(vectors)
    for start in range(0, len(texts), 256):
        known = len(groups)
        for number, earlier in enumerate(vectors[start : start + 256] @ leaders[:known].T, start):
            cosines = np.r_[earlier, leaders[known : len(groups)] @ vectors[number]]
            if cosines.max(initial=0) >= SAME_QUESTION:
                groups[int(cosines.argmax())].append(number)
            else:
                leaders[len(groups)] = vectors[number]
                groups.append([number])
    return groups
