from concurrent.futures import ThreadPoolExecutor

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory
from sqlalchemy import func, select

from otklik import OtklikError, schema
from otklik.database import MIGRATIONS, open_database


def test_migrations_build_the_schema(engine):
    assert ScriptDirectory(MIGRATIONS).get_current_head() == schema.REVISION
    with engine.connect() as connection:
        assert compare_metadata(MigrationContext.configure(connection), schema.metadata) == []


def test_processes_and_threads_can_open_a_new_database_at_once(home, spawn):
    processes = [spawn("export") for _ in range(3)]
    with ThreadPoolExecutor(3) as threads:
        engines = list(threads.map(open_database, [home.database_url] * 3))
    assert [process.communicate() for process in processes] == [("", "")] * 3
    for engine in engines:
        with engine.connect() as connection:
            assert connection.scalar(select(func.count()).select_from(schema.identity)) == 1
        engine.dispose()


@pytest.mark.parametrize(
    ("url", "cause"),
    [
        ("postgresql://anna:hunter2@127.0.0.1:1/bot?password=hunter2", "can't open the database"),
        ("mysql://anna:hunter2@127.0.0.1:1/bot", "isn't supported"),
        ("anna:hunter2", "should look like"),
    ],
)
def test_a_bad_url_is_explained_without_its_password(url, cause):
    with pytest.raises(OtklikError, match=cause) as error:
        open_database(url)
    assert "hunter2" not in str(error.value)


def test_a_file_that_is_no_database_is_named(tmp_path):
    (path := tmp_path / "otklik.db").write_text("not a database at all, only some text" * 9)
    with pytest.raises(OtklikError, match=r"otklik\.db: file is not a database"):
        open_database(path)
