"""Taught topics in the database. Each remembers what its file said, so that later edits can be told apart."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager, nullcontext
from pathlib import PureWindowsPath

from msgspec import Struct, structs
from sqlalchemy import Connection, Engine, bindparam, delete, insert, select

from otklik.database import take_ids, writing
from otklik.ranker.features import exact_key
from otklik.schema import topics


class Topic(Struct):
    answer: str  # empty if the owner has deleted a topic that its file still has
    questions: list[str]
    origin: str = ""  # its file's path or, for an upload, name; empty if it was typed in
    place: str = ""
    file_answer: str = ""
    file_questions: list[str] = []
    lost_edit: str = ""  # the owner's wording, after the file's own answer changed
    id: int = 0
    teaching: int = 0  # when it last changed, by the count of teachings

    @property
    def file(self) -> str:
        return PureWindowsPath(self.origin).name

    @property
    def source(self) -> str:
        return f"{self.file}, {self.place}" if self.origin else "taught"

    @property
    def edited(self) -> bool:
        return bool(self.origin) and (self.answer, self.questions) != (self.file_answer, self.file_questions)


def stored(connection: Connection) -> list[Topic]:
    rows = connection.execute(select(topics).order_by(topics.c.id))
    return [Topic(**row._asdict()) for row in rows]


def in_force(engine: Engine) -> list[Topic]:
    with engine.connect() as connection:
        return settled(stored(connection))


def settled(every: Iterable[Topic]) -> list[Topic]:
    """A question belongs to the topic that was taught last, and topics with one answer are one."""
    live = [topic for topic in every if topic.answer]
    owner = {
        exact_key(text): topic for topic in sorted(live, key=lambda each: each.teaching) for text in topic.questions
    }
    by_answer: dict[str, Topic] = {}
    for topic in live:
        if own := [text for text in topic.questions if owner[exact_key(text)] is topic]:
            by_answer.setdefault(topic.answer, structs.replace(topic, questions=[])).questions += own
    return list(by_answer.values())


@contextmanager
def editing(database: Engine | Connection) -> Iterator[list[Topic]]:
    """Change the list or its topics; the difference is stored in one transaction, and running bots notice.

    Given a connection from `writing`, the transaction is that one.
    """
    with writing(database) if isinstance(database, Engine) else nullcontext(database) as connection:
        before = {topic.id: topic for topic in stored(connection)}
        after = [structs.replace(topic, questions=list(topic.questions)) for topic in before.values()]
        yield after
        changed = [topic for topic in after if before.get(topic.id) != topic]
        teaching, next_id = take_ids(connection, "teachings") + 1, take_ids(connection, "next_id", len(changed))
        for number, topic in enumerate(changed):
            topic.id, topic.teaching = topic.id or next_id + number, teaching
        if stale := before.keys() - {topic.id for topic in after if before.get(topic.id) == topic}:
            connection.execute(delete(topics).where(topics.c.id == bindparam("stale")), [{"stale": id} for id in stale])
        if changed:
            connection.execute(insert(topics), list(map(structs.asdict, changed)))


def distinct(questions: Iterable[str]) -> list[str]:
    first: dict[str, str] = {}
    for question in questions:
        first.setdefault(exact_key(question), question)
    return list(first.values())
