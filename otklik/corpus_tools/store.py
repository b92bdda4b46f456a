"""Writing to a base. Each function is one transaction, so a file's lines are all there or all absent."""

from collections.abc import Collection
from pathlib import Path

from sqlalchemy import ColumnElement, Connection, Engine, delete, exists, insert, select, update

from otklik.corpus_tools.extraction import Extracted
from otklik.corpus_tools.inputs import Input, printable
from otklik.database import load_rows, writing
from otklik.schema import bases, identity, locations, sources, turns


def known_files(engine: Engine, base: str) -> dict[tuple[str, str], str]:
    """The digest of each file in the base, by `location`."""
    query = select(locations.c.path, locations.c.member, sources.c.digest).select_from(
        locations.join(sources).join(bases, bases.c.id == sources.c.base_id)
    )
    with engine.connect() as connection:
        return {
            (path, member): digest for path, member, digest in connection.execute(query.where(bases.c.name == base))
        }


def location(file: Input) -> tuple[str, str]:
    return printable(str(file.path)), printable(file.member)


def store_file(
    engine: Engine, base: str, file: Input, digest: str, extracted: Extracted | None, keep: Collection[str]
) -> None:
    """Make `file` stand for the content with this digest, which is either `extracted` or already in the base.

    The lines that it stood for before are deleted, unless a copy still holds them or their digest is in `keep`.
    """
    path, member = location(file)
    with writing(engine) as connection:
        base_id = _base_id(connection, base)
        source_id = connection.scalar(select(sources.c.id).filter_by(base_id=base_id, digest=digest))
        if source_id is not None:
            _forget_moved_copies(connection, source_id)
        elif extracted:
            source_id = _add_source(connection, base_id, file.name, digest, extracted)
        else:
            return  # another writer has just removed it; the next run will mine it
        here = delete(locations).filter_by(base_id=base_id, path=path, member=member)
        old_id = connection.scalar(here.returning(locations.c.source_id))
        connection.execute(insert(locations).values(base_id=base_id, path=path, member=member, source_id=source_id))
        if old_id is not None:
            _delete_unheld_sources(connection, sources.c.id == old_id, keep)
            _name_after_a_holder(connection, old_id)
        _name_after_a_holder(connection, source_id)


def forget_files(engine: Engine, base: str, gone: Collection[tuple[str, str]]) -> None:
    """Delete these locations, and then every source that no file holds."""
    with writing(engine) as connection:
        base_id = connection.scalar(select(bases.c.id).filter_by(name=base))
        for path, member in gone:
            here = delete(locations).filter_by(base_id=base_id, path=path, member=member)
            for source_id in connection.scalars(here.returning(locations.c.source_id)).all():
                _name_after_a_holder(connection, source_id)
        _delete_unheld_sources(connection, sources.c.base_id == base_id, keep=())


def _base_id(connection: Connection, name: str) -> int:
    found: int | None = connection.scalar(select(bases.c.id).filter_by(name=name))
    return found or connection.execute(insert(bases).values(name=name).returning(bases.c.id)).scalar_one()


def _add_source(connection: Connection, base_id: int, name: str, digest: str, extracted: Extracted) -> int:
    count = extracted.dialogues + extracted.pairs
    taken = update(identity).values(next_turn_id=identity.c.next_turn_id + count).returning(identity.c.next_turn_id)
    stop = connection.execute(taken).scalar_one()
    source = insert(sources).values(
        base_id=base_id,
        name=name,
        digest=digest,
        start=stop - count,
        stop=stop,
        dialogues=extracted.dialogues,
        sayable=extracted.pairs - extracted.unfit.total(),
    )
    source_id: int = connection.execute(source.returning(sources.c.id)).scalar_one()
    load_rows(connection, turns, ((id, source_id, *row) for id, row in enumerate(extracted.rows(), stop - count)))
    return source_id


def _forget_moved_copies(connection: Connection, source_id: int) -> None:
    """A file that has moved must not keep its lines alive from the old place once it changes in the new one."""
    for path in connection.scalars(select(locations.c.path).filter_by(source_id=source_id).distinct()).all():
        if not Path(path).exists():
            connection.execute(delete(locations).filter_by(source_id=source_id, path=path))


def _name_after_a_holder(connection: Connection, source_id: int) -> None:
    """A reply's source must be a file that still has the line."""
    holders = connection.execute(select(locations.c.path, locations.c.member).filter_by(source_id=source_id))
    if names := sorted(Input(Path(path), member).name for path, member in holders):
        stale = update(sources).where(sources.c.id == source_id, sources.c.name.not_in(names[:1000]))
        connection.execute(stale.values(name=names[0]))


def _delete_unheld_sources(connection: Connection, among: ColumnElement[bool], keep: Collection[str]) -> None:
    unheld = select(sources.c.id, sources.c.digest).where(among, ~exists().where(locations.c.source_id == sources.c.id))
    for source_id, digest in connection.execute(unheld).all():
        if digest not in keep:
            connection.execute(delete(turns).filter_by(source_id=source_id))
            connection.execute(delete(sources).filter_by(id=source_id))
