"""Reading the bases back: whole dialogues for export and training, pairs for the index and the bot."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from sqlalchemy import Engine, func, literal_column, select

from otklik.corpus_tools.dialogue import Dialogue, Gender, Turn
from otklik.database import quick_rows
from otklik.errors import OtklikError
from otklik.schema import bases, identity, sources, turns

PAGE = 4096  # rows; reading in pages keeps no transaction open while the caller works


@dataclass(frozen=True, slots=True)
class Source:
    id: int
    base: str
    name: str
    start: int
    stop: int
    dialogues: int
    pairs: int
    sayable: int
    digest: str


class Pair(NamedTuple):
    id: int  # of the reply's turn
    prompt: str
    text: str
    speaker: str | None
    source: str
    line: int
    voice: int


class Spoken(NamedTuple):
    """What one speaker said that may be said again."""

    pairs: list[Pair]
    gender: Gender | None
    real_person: bool


_prompts = turns.alias("prompts")
_PAIRS = (
    select(turns.c.id, _prompts.c.text, turns.c.text, turns.c.speaker, sources.c.name, turns.c.line, turns.c.voice)
    .join_from(turns, _prompts, _prompts.c.id == turns.c.id - literal_column("1"))
    .join(sources, sources.c.id == turns.c.source_id)
    .where(turns.c.position > literal_column("0"), turns.c.unfit.is_(None))
)
_PAIRS_SQL = str(_PAIRS)


def database_uuid(engine: Engine) -> str:
    with engine.connect() as connection:
        return str(connection.scalar(select(identity.c.uuid)))


def list_sources(engine: Engine, only_bases: Collection[str] | None = None) -> list[Source]:
    """In the order in which they were mined."""
    columns = sources.c["name", "start", "stop", "dialogues", "pairs", "sayable", "digest"]
    query = select(sources.c.id, bases.c.name, *columns).join_from(sources, bases).order_by(sources.c.id)
    with engine.connect() as connection:
        found = [Source(*row) for row in connection.execute(query)]
    return [source for source in found if only_bases is None or source.base in only_bases]


def check_bases(engine: Engine, names: Collection[str], also: Collection[str] = ()) -> None:
    """A misspelt name must not pass for an empty base."""
    with engine.connect() as connection:
        known = sorted([*connection.scalars(select(bases.c.name)), *also])
    if unknown := sorted(set(names).difference(known)):
        raise OtklikError(f"there is no base named {unknown[0]!r}; this home has: {', '.join(known) or 'none'}")


def dialogues(engine: Engine, source: Source) -> Iterator[Dialogue]:
    query = select(*turns.c["position", "unfit", "text", "speaker", "line", "gender", "sender"]).order_by(turns.c.id)
    dialogue: Dialogue = []
    for start in range(source.start, source.stop, PAGE):
        with engine.connect() as connection:
            page = connection.execute(query.where(turns.c.id.between(start, min(start + PAGE, source.stop) - 1))).all()
        for position, unfit, text, speaker, line, gender, sender in page:
            if position == 0:
                yield from [dialogue] * (len(dialogue) > 1)  # erasing a sender can leave a turn alone
                dialogue = []
            dialogue.append(Turn(text, speaker, line, gender, sender, personal=unfit == "contact_details"))
    yield from [dialogue] * (len(dialogue) > 1)


def speakers(engine: Engine, source: Source) -> list[tuple[str, str | None, int]]:
    """Names with their commonest gender and their lines, the most talkative first."""
    query = select(turns.c.speaker, turns.c.gender, func.count()).group_by(turns.c.speaker, turns.c.gender)
    genders: defaultdict[str, Counter[str | None]] = defaultdict(Counter)
    with engine.connect() as connection:
        in_source = turns.c.id.between(source.start, source.stop - 1)
        for name, gender, count in connection.execute(query.where(in_source, turns.c.speaker.is_not(None))):
            genders[name][gender] = count
    found = [
        (name, max(filter(None, each), key=each.__getitem__, default=None), each.total())
        for name, each in genders.items()
    ]
    return sorted(found, key=lambda speaker: (-speaker[2], speaker[0]))


def sayable_pairs(engine: Engine, spans: Iterable[tuple[int, int]]) -> Iterator[Pair]:
    """The pairs whose reply may be said and has an id in one of the half-open spans."""
    query = f"{_PAIRS_SQL} AND turns.id BETWEEN ? AND ? AND prompts.id BETWEEN ? AND ? ORDER BY turns.id"
    for first, stop in spans:
        for start in range(first, stop, PAGE):
            last = min(start + PAGE, stop) - 1
            [page] = quick_rows(engine, query, [(start, last, start - 1, last)])
            yield from map(Pair._make, page)


def speaker_names(engine: Engine) -> list[str]:
    with engine.connect() as connection:
        return list(connection.scalars(select(turns.c.speaker).where(turns.c.speaker.is_not(None)).distinct()))


def spoken_by(engine: Engine, names: Collection[str], only_bases: Collection[str] | None) -> Spoken:
    query = _PAIRS.add_columns(turns.c.gender, turns.c.sender).where(turns.c.speaker.in_(names)).order_by(turns.c.id)
    if only_bases is not None:
        query = query.join(bases, bases.c.id == sources.c.base_id).where(bases.c.name.in_(only_bases))
    with engine.connect() as connection:
        rows = connection.execute(query).all()
    genders = Counter(row.gender for row in rows if row.gender)
    pairs = [Pair._make(row[:-2]) for row in rows]
    return Spoken(pairs, max(genders, key=genders.__getitem__, default=None), any(row.sender for row in rows))


def pairs_by_id(engine: Engine, ids: Collection[int]) -> dict[int, Pair]:
    """Ids that are no longer in the database, or may no longer be said, are left out."""
    if not ids:
        return {}
    listed = ",".join(f"{id:d}" for id in ids)
    [rows] = quick_rows(engine, f"{_PAIRS_SQL} AND turns.id IN ({listed})")
    return {row[0]: Pair._make(row) for row in rows}
