"""Keeping stored lines' flags true to the rules, which change with a new release or when an owner allows swearing."""

from collections.abc import Iterator
from concurrent.futures import Executor
from typing import Any

from sqlalchemy import Engine, Row, bindparam, select, update

from otklik.corpus_tools import filters, reading, removal
from otklik.database import writing
from otklik.progress import Progress, silent
from otklik.schema import bases, turns
from otklik.workers import run_in_order

WORTH_WORKERS = 50_000  # turns

_Row = tuple[int, str, str | None, int]  # id, text, unfit, voice


def rules(swearing_allowed: bool) -> str:
    return f"filters {filters.VERSION}" + ", swearing allowed" * swearing_allowed


def wanted_rules(engine: Engine) -> dict[str, str]:
    with engine.connect() as connection:
        return {
            name: rules(allowed) for name, allowed in connection.execute(select(*bases.c["name", "swearing_allowed"]))
        }


def settle_swearing(engine: Engine, base: str, allow: bool | None) -> bool:
    """Note the owner's choice, if there is one, and say whether swearing is now allowed in the base."""
    with writing(engine) as connection:
        allowed = bool(connection.scalar(select(bases.c.swearing_allowed).filter_by(name=base)))
        if allow is not None and allow != allowed:
            connection.execute(update(bases).filter_by(name=base).values(swearing_allowed=allow, judged_by=""))
    return allowed if allow is None else allow


def stale(engine: Engine) -> list[Row[Any]]:
    """The bases whose lines were judged by other rules."""
    with engine.connect() as connection:
        return [base for base in connection.execute(select(bases)) if base.judged_by != rules(base.swearing_allowed)]


def judge_again(engine: Engine, executor: Executor | None = None, progress: Progress = silent) -> None:
    """A base counts as done only at the end, so a killed run starts it again."""
    for base in stale(engine):
        sources = reading.list_sources(engine, [base.name])
        pages = [
            (start, min(start + reading.PAGE, source.stop))
            for source in sources
            for start in range(source.start, source.stop, reading.PAGE)
        ]
        tasks, pairs = _tasks(engine, pages, base.swearing_allowed), sum(source.pairs for source in sources)
        for done, changed in enumerate(run_in_order(executor, _changes, tasks, small=pairs <= WORTH_WORKERS), 1):
            if changed:
                with writing(engine) as connection:
                    connection.execute(update(turns).where(turns.c.id == bindparam("row")), changed)
            progress(f"Checking the lines of {base.name}", done, len(pages))
        with writing(engine) as connection:
            removal.recount(connection, (source.id for source in sources))
            connection.execute(update(bases).filter_by(id=base.id).values(judged_by=rules(base.swearing_allowed)))


def _tasks(engine: Engine, pages: list[tuple[int, int]], swearing_allowed: bool) -> Iterator[tuple[list[_Row], bool]]:
    query = select(*turns.c["id", "text", "unfit", "voice"]).where(turns.c.position > 0)
    for start, stop in pages:
        with engine.connect() as connection:
            rows = connection.execute(query.where(turns.c.id.between(start, stop - 1))).all()
        yield [(id, text, unfit, voice) for id, text, unfit, voice in rows], swearing_allowed


def _changes(task: tuple[list[_Row], bool]) -> list[dict[str, Any]]:
    rows, swearing_allowed = task
    changed = []
    for id, text, unfit, voice in rows:
        personal = unfit == filters.contact_details.__name__  # its file may have said so, which the text doesn't show
        if (flags := filters.judge(text, personal, swearing_allowed)) != (unfit, voice):
            changed.append({"row": id, "unfit": flags[0], "voice": flags[1]})
    return changed
