"""Taking lines out: a source, a whole base, or everything that one person wrote."""

import hashlib
from collections.abc import Collection, Iterable

from sqlalchemy import Connection, Engine, case, delete, exists, func, insert, select, update

from otklik.corpus_tools.inputs import origin
from otklik.database import erase_traces, writing
from otklik.errors import OtklikError
from otklik.schema import bases, forgotten, identity, locations, sketches, sources, turns

UNHELD = ~exists().where(locations.c.source_id == sources.c.id)


def remove_sources(engine: Engine, names: Iterable[str], base: str | None) -> tuple[int, int]:
    """By name, as replies give it, or by the path or URL of a file, archive or folder. Counts sources and pairs."""
    query = select(*locations.c["source_id", "base_id", "origin", "member", "name"]).join(bases)
    with writing(engine) as connection:
        files, chosen = connection.execute(query.where(bases.c.name == base) if base else query).all(), set()
        for name in names:
            place = origin(name).rstrip("/\\")
            found = [file for file in files if f"{file.origin}/{file.member}/".startswith((f"{place}/", f"{place}\\"))]
            if not found:
                found = [file for file in files if f"{file.name}/".startswith(f"{name}/")]
                if len(origins := sorted({file.origin for file in found})) > 1:
                    raise OtklikError(f"several files are called {name!r}; give one's path: {', '.join(origins[:10])}")
            if not found:
                raise OtklikError(
                    f"no source is called {name!r}; `otklik status --sources` lists them, and --base removes a base"
                )
            chosen |= {file.source_id for file in found}
        removed = _delete_sources(connection, chosen)
    erase_traces(engine)
    return removed


def remove_base(engine: Engine, base: str) -> tuple[int, int]:
    with writing(engine) as connection:
        base_id = connection.scalar(select(bases.c.id).filter_by(name=base))
        removed = _delete_sources(connection, connection.scalars(select(sources.c.id).filter_by(base_id=base_id)).all())
        connection.execute(delete(bases).filter_by(id=base_id))
    erase_traces(engine)
    return removed


def forget_sender(engine: Engine, sender: str) -> None:
    """Erase their mined lines. If there were any, a hash of their id keeps a newer export from bringing them back."""
    with writing(engine) as connection:
        if _erase_lines(connection, sender):
            [digest] = _digests(connection, [sender])
            connection.execute(delete(forgotten).filter_by(digest=digest))
            connection.execute(insert(forgotten).values(digest=digest))


def erase_forgotten(connection: Connection, senders: Collection[str]) -> None:
    if senders and (asked := set(connection.scalars(select(forgotten.c.digest)))):
        for digest, sender in _digests(connection, senders).items():
            if digest in asked:
                _erase_lines(connection, sender)


def tidy(connection: Connection, source_ids: Iterable[int], keep: Collection[str] = ()) -> None:
    """Delete those that no file holds, unless their digest is in `keep`, and name the rest after a file that does."""
    for source_id in source_ids:
        name, digest = connection.execute(select(sources.c.name, sources.c.digest).filter_by(id=source_id)).one()
        holders = sorted(connection.scalars(select(locations.c.name).filter_by(source_id=source_id)))
        if not holders and digest not in keep:
            _delete_sources(connection, [source_id])
        elif holders and name not in holders:
            connection.execute(update(sources).filter_by(id=source_id).values(name=holders[0]))


def _delete_sources(connection: Connection, source_ids: Collection[int]) -> tuple[int, int]:
    pairs = 0
    for source_id in source_ids:
        for table in (locations, sketches, turns):
            connection.execute(delete(table).filter_by(source_id=source_id))
        pairs += connection.execute(delete(sources).filter_by(id=source_id).returning(sources.c.pairs)).scalar_one()
    return len(source_ids), pairs


def _digests(connection: Connection, senders: Iterable[str]) -> dict[str, str]:
    salt = connection.scalar(select(identity.c.secret))
    return {hashlib.sha256(f"{salt} {sender}".encode()).hexdigest(): sender for sender in senders}


def _erase_lines(connection: Connection, sender: str) -> bool:
    """A turn that answered an erased one now opens a dialogue."""
    theirs = turns.alias()
    connection.execute(
        update(turns).where(turns.c.id.in_(select(theirs.c.id + 1).filter_by(sender=sender))).values(position=0)
    )
    touched = set(connection.scalars(delete(turns).filter_by(sender=sender).returning(turns.c.source_id)))
    recount(connection, touched)
    return bool(touched)


def recount(connection: Connection, source_ids: Iterable[int]) -> None:
    is_reply = turns.c.position > 0
    tests = {"dialogues": ~is_reply, "pairs": is_reply, "sayable": is_reply & turns.c.unfit.is_(None)}
    counting = select(*(func.count(case((test, 1))).label(name) for name, test in tests.items())).select_from(turns)
    for source_id in source_ids:
        counts = connection.execute(counting.where(turns.c.source_id == source_id)).one()
        connection.execute(update(sources).filter_by(id=source_id).values(counts._asdict()))
