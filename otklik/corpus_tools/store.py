"""Writing to a base. Each public function is one transaction, so a file's lines are all there or all absent."""

from collections.abc import Collection
from pathlib import Path

from sqlalchemy import Connection, Engine, delete, func, insert, select

from otklik.corpus_tools import judging, removal, sketch
from otklik.corpus_tools.downloading import is_url
from otklik.corpus_tools.extraction import Extracted
from otklik.corpus_tools.inputs import Input
from otklik.database import load_rows, take_ids, writing
from otklik.schema import bases, locations, sketches, sources, turns

Location = tuple[str, str, str]  # origin, member, chat


def location(file: Input) -> Location:
    return file.origin, file.member, file.chat or ""


def known_files(engine: Engine, base: str) -> dict[Location, str]:
    """The digest of each file in the base."""
    query = select(*locations.c["origin", "member", "chat", "digest"]).join(bases).where(bases.c.name == base)
    with engine.connect() as connection:
        return {(origin, member, chat): digest for origin, member, chat, digest in connection.execute(query)}


def known_contents(engine: Engine, base: str) -> set[str]:
    with engine.connect() as connection:
        return set(connection.scalars(select(sources.c.digest).join(bases).where(bases.c.name == base)))


def store_file(
    engine: Engine, base: str, file: Input, digest: str, extracted: Extracted | None, keep: Collection[str]
) -> str | None:
    """Make `file` stand for the content with this digest, which is either `extracted` or already in the base.

    If the base has the same text from another file, nothing is added, and that file's name is returned. The lines that
    `file` stood for before are deleted, unless a copy still holds them or their digest is in `keep`.
    """
    with writing(engine) as connection:
        base_id = _base_id(connection, base, bool(extracted and extracted.swearing_allowed))
        here = dict(zip(("origin", "member", "chat"), location(file), strict=True), base_id=base_id)
        old_id = connection.scalar(select(locations.c.source_id).filter_by(**here))
        source_id = connection.scalar(select(sources.c.id).filter_by(base_id=base_id, digest=digest))
        original = None
        if source_id is not None:
            _forget_moved_copies(connection, source_id)
        elif extracted is None:
            return None  # another writer has just removed it; the next run will mine it
        elif found := _same_text(connection, base_id, extracted, other_than=old_id):
            source_id, original = found
        else:
            source_id = _add_source(connection, base_id, file.name, digest, extracted)
        connection.execute(delete(locations).filter_by(**here))
        connection.execute(insert(locations).values(**here, name=file.name, digest=digest, source_id=source_id))
        removal.tidy(connection, {source_id, old_id or source_id}, keep)
        return original


def forget_files(engine: Engine, base: str, gone: Collection[Location]) -> None:
    """Delete these locations, and then every source that no file holds."""
    with writing(engine) as connection:
        base_id = connection.scalar(select(bases.c.id).filter_by(name=base))
        touched = set(connection.scalars(select(sources.c.id).where(sources.c.base_id == base_id, removal.UNHELD)))
        for origin, member, chat in gone:
            here = delete(locations).filter_by(base_id=base_id, origin=origin, member=member, chat=chat)
            touched.update(connection.scalars(here.returning(locations.c.source_id)))
        removal.tidy(connection, touched)


def _base_id(connection: Connection, name: str, swearing_allowed: bool) -> int:
    if (found := connection.scalar(select(bases.c.id).filter_by(name=name))) is None:
        found, rules = take_ids(connection, "next_id"), judging.rules(swearing_allowed)
        connection.execute(
            insert(bases).values(id=found, name=name, swearing_allowed=swearing_allowed, judged_by=rules)
        )
    return int(found)


def _same_text(
    connection: Connection, base_id: int, extracted: Extracted, other_than: int | None
) -> tuple[int, str] | None:
    """Never the file's own earlier version, or a small edit would change nothing."""
    query = (
        select(sources.c.id, sources.c.name)
        .join(sketches)
        .where(sketches.c.hash.in_(extracted.sample), sources.c.base_id == base_id, sources.c.id != (other_than or 0))
        .where(sources.c.characters >= int(extracted.characters / sketch.MOST_MORE), ~removal.UNHELD)
        .group_by(sources.c.id, sources.c.name)
        .having(func.count() >= sketch.needed_in_common(len(extracted.sample)))
    )
    return connection.execute(query.order_by(sources.c.id).limit(1)).first()


def _add_source(connection: Connection, base_id: int, name: str, digest: str, extracted: Extracted) -> int:
    count = extracted.dialogues + extracted.pairs
    source_id, start = take_ids(connection, "next_id"), take_ids(connection, "next_turn_id", count)
    counts = {"dialogues": extracted.dialogues, "pairs": extracted.pairs, "characters": extracted.characters}
    counts |= {"start": start, "stop": start + count, "sayable": extracted.pairs - extracted.unfit.total()}
    connection.execute(insert(sources).values(id=source_id, base_id=base_id, name=name, digest=digest, **counts))
    load_rows(connection, sketches, ((each, source_id) for each in extracted.sample))
    load_rows(connection, turns, ((id, source_id, *row) for id, row in enumerate(extracted.rows(), start)))
    removal.erase_forgotten(connection, extracted.senders)
    return source_id


def _forget_moved_copies(connection: Connection, source_id: int) -> None:
    """A file that has moved must not keep its lines alive from the old place once it changes in the new one."""
    for origin in connection.scalars(select(locations.c.origin).filter_by(source_id=source_id).distinct()).all():
        if not is_url(origin) and not Path(origin).exists():
            connection.execute(delete(locations).filter_by(source_id=source_id, origin=origin))
