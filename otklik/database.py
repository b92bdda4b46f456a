"""Opening SQLite or Postgres, and the few places where the two differ."""

import logging
import sqlite3
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any
from weakref import WeakKeyDictionary

from sqlalchemy import (
    URL,
    Connection,
    Engine,
    Table,
    create_engine,
    event,
    func,
    inspect,
    make_url,
    select,
    text,
    update,
)
from sqlalchemy.exc import ArgumentError, DBAPIError

from otklik import schema
from otklik.errors import OtklikError
from otklik.workers import batched

MIGRATIONS = Path(__file__).with_name("migrations")
BUSY_SECONDS = 600  # a writer holds SQLite for as long as one file takes to load
_SQLITE, _POSTGRES = {"timeout": BUSY_SECONDS}, {"client_encoding": "utf8"}  # for connecting
_WRITE_LOCK = 0x6F746B6C  # Postgres advisory lock: "otkl"
_WRITE_FAILURES = {f"SQLITE_IOERR_{step}" for step in ("WRITE", "FSYNC", "TRUNCATE", "SHMOPEN", "SHMSIZE")}

_readers: WeakKeyDictionary[Engine, list[Any]] = WeakKeyDictionary()  # the idle connections of `quick_rows`

# Our pools log a traceback when they drop a dead or interrupted connection, though the caller gets the error too.
logging.getLogger("sqlalchemy.pool.impl.QueuePool.otklik").setLevel(logging.CRITICAL)


def open_database(location: str | Path) -> Engine:
    """Connect to a SQLite file or a URL and apply any migrations that it lacks."""
    engine = _create_engine(location)
    _readers[engine] = []
    event.listen(engine, "engine_disposed", _close_readers)
    try:
        with engine.connect() as connection:
            revision = _revision(connection)
        if revision != schema.REVISION:
            _migrate(engine, revision)
    except DBAPIError as error:
        engine.dispose()
        raise OtklikError(f"can't open the database {describe(engine)}: {first_line(error)}") from None
    return engine


def describe(engine: Engine) -> str:
    """Where the database is, without any password."""
    return str(engine.url.database if engine.name == "sqlite" else engine.url.set(query={}))


def first_line(error: DBAPIError) -> str:
    """The driver's own words, without the statement and its parameters."""
    words = str(error.orig).partition("\n")[0]
    failed_to_write = getattr(error.orig, "sqlite_errorname", None) in _WRITE_FAILURES
    return f"{words}; most likely the disk is full" if failed_to_write else words


@contextmanager
def writing(engine: Engine) -> Iterator[Connection]:
    """A transaction that waits for other writers first, so that what it reads stays true."""
    with engine.begin() as connection:
        if engine.name == "sqlite":
            connection.exec_driver_sql("BEGIN IMMEDIATE")
        else:
            connection.execute(select(func.pg_advisory_xact_lock(_WRITE_LOCK)))
        yield connection


def take_ids(connection: Connection, counter: str, count: int = 1) -> int:
    """The first of `count`. Unlike a sequence, a counter is rolled back, so a killed run leaves no gap."""
    column = schema.identity.c[counter]
    advance = update(schema.identity).values({column: column + count}).returning(column)
    return int(connection.execute(advance).scalar_one() - count)


def load_rows(connection: Connection, table: Table, rows: Iterable[Sequence[Any]]) -> None:
    """Bulk-load rows that have every column of the table, in order."""
    if connection.dialect.name == "sqlite":
        statement = str(table.insert().compile(connection))
        for batch in batched(map(tuple, rows), 5000):
            connection.exec_driver_sql(statement, batch)
        return
    quote = connection.dialect.identifier_preparer.quote
    columns = ", ".join(quote(column.name) for column in table.columns)
    statement, cursor = f"COPY {quote(table.name)} ({columns}) FROM STDIN", connection.connection.cursor()
    try:
        with closing(cursor), cursor.copy(statement) as copy:
            for row in rows:
                copy.write_row(row)
    except connection.dialect.loaded_dbapi.Error as error:
        connection.invalidate()  # if it is dead, a failed rollback would hide the cause
        raise DBAPIError(statement, None, error) from None


def quick_rows(engine: Engine, sql: str, runs: Sequence[Sequence[Any]] = ((),)) -> list[Sequence[Any]]:
    """The rows of each run of a query with `?` for its parameters.

    Straight from the driver, for the path of every reply, where SQLAlchemy and its pool would cost more than the query.
    """
    statement, idle = sql if engine.name == "sqlite" else sql.replace("?", "%s"), _readers[engine]
    while True:
        connection = reused = None
        try:
            with suppress(IndexError):
                reused = idle.pop()
            connection = reused or _new_reader(engine)
            results = [connection.execute(statement, parameters).fetchall() for parameters in runs]
        except engine.dialect.loaded_dbapi.Error as error:
            if connection:
                connection.close()
            if not reused:  # after a server's restart, every kept connection is dead
                raise DBAPIError(sql, None, error) from None
        else:
            idle.append(connection)
            return results


def _new_reader(engine: Engine) -> Any:
    arguments, options = engine.dialect.create_connect_args(engine.url)
    if engine.name != "sqlite":
        return engine.dialect.connect(*arguments, **options, **_POSTGRES, autocommit=True)  # saves two round trips
    connection: Any = engine.dialect.connect(*arguments, **options, **_SQLITE)
    _prepare_sqlite(connection, None)
    return connection


def _close_readers(engine: Engine) -> None:
    with suppress(IndexError):
        while True:
            _readers[engine].pop().close()


def erase_traces(engine: Engine) -> None:
    """Deleted rows linger in SQLite's write-ahead log until it is emptied."""
    if engine.name == "sqlite":
        with engine.connect() as connection:
            connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)")


def signing_key(engine: Engine) -> bytes:
    with engine.connect() as connection:
        return str(connection.scalar(select(schema.identity.c.secret))).encode()


def _create_engine(location: str | Path) -> Engine:
    try:
        url = URL.create("sqlite", database=str(location)) if isinstance(location, Path) else make_url(location)
    except (ArgumentError, ValueError):
        raise OtklikError("the database URL should look like postgresql://user:password@host/database") from None
    if url.get_backend_name() == "sqlite":
        engine = create_engine(url, connect_args=_SQLITE, pool_logging_name="otklik")
        event.listen(engine, "connect", _prepare_sqlite)
        return engine
    if url.get_backend_name() not in ("postgresql", "postgres"):
        raise OtklikError(f"{url.get_backend_name()} isn't supported: use SQLite (the default) or postgresql://")
    try:
        return create_engine(
            url.set(drivername="postgresql+psycopg"),
            connect_args=_POSTGRES,
            pool_pre_ping=True,
            pool_logging_name="otklik",
        )
    except ImportError:
        raise OtklikError("Postgres needs the postgres extra: pip install '.[postgres]' in the checkout") from None


def _prepare_sqlite(connection: sqlite3.Connection, _: object) -> None:
    connection.execute("PRAGMA foreign_keys = ON")
    connection.execute("PRAGMA secure_delete = ON")
    connection.execute("PRAGMA synchronous = NORMAL")
    connection.execute("PRAGMA journal_size_limit = 16000000")
    connection.execute("PRAGMA mmap_size = 268435456")


def _revision(connection: Connection) -> str | None:
    # Asked directly, because importing Alembic would add a fifth of a second to every start.
    if not inspect(connection).has_table("alembic_version"):
        return None
    return connection.execute(text("SELECT version_num FROM alembic_version")).scalar()


def _use_write_ahead_log(engine: Engine) -> None:
    """Lets the bot read while a miner writes. SQLite refuses the switch at once if another process is making it."""
    with engine.connect() as connection:
        for _ in range(100):
            try:
                connection.exec_driver_sql("PRAGMA journal_mode = WAL")
                return
            except DBAPIError as error:
                if "locked" not in first_line(error):
                    raise
                time.sleep(0.05)


def _migrate(engine: Engine, revision: str | None) -> None:
    from alembic import command
    from alembic.config import Config
    from alembic.script import ScriptDirectory

    config = Config()
    config.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
    if revision and revision not in {script.revision for script in ScriptDirectory(MIGRATIONS).walk_revisions()}:
        engine.dispose()
        raise OtklikError(f"the database {describe(engine)} has schema {revision}, from a newer Otklik: upgrade Otklik")
    if engine.name == "sqlite":
        _use_write_ahead_log(engine)
    with writing(engine) as connection:
        config.attributes["connection"] = connection
        command.upgrade(config, "head")
