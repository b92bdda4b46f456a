import click
import pytest
from sqlalchemy import inspect

from otklik import Bot, OtklikError
from otklik.cli import otklik as cli
from tests.samples import BEES, BOAT

NEVER_OPEN_IT = {"admin", "init", "words", "eval judged"}


def commands(group):
    for name, each in group.commands.items():
        yield from (f"{name} {inner}" for inner in commands(each)) if isinstance(each, click.Group) else [name]


def test_every_command_refuses_a_newer_database_and_leaves_it_untouched(
    home, engine, furnish, otklik, write, monkeypatch
):
    monkeypatch.chdir(home.path)  # some write a report there
    furnish()
    with engine.begin() as connection:
        connection.exec_driver_sql("UPDATE alembic_version SET version_num = '9999'")

    def contents():
        if engine.name == "sqlite":
            engine.dispose()
            return {path.name: path.read_bytes() for path in home.path.glob("otklik.db*")}
        with engine.connect() as connection:  # xmin changes whenever a row is written
            tables = inspect(connection).get_table_names()
            return {name: connection.exec_driver_sql(f"SELECT xmin, * FROM {name}").all() for name in tables}

    arguments = {
        "mine": [write("boat.txt", BOAT)],
        "teach": BEES,
        "ban": BEES[1:],
        "remove": ["own.txt"],
        "why": BEES[:1],
        "model use": ["bundled"],
        "serve": ["--port", 0],
    }
    before = contents()
    for name in sorted(set(commands(cli)) - NEVER_OPEN_IT):
        refusal = otklik(*name.split(), *arguments.get(name, ()), status=1).stderr
        assert "newer Otklik: upgrade Otklik" in refusal, name
    with pytest.raises(OtklikError, match="newer Otklik"):
        Bot.open()
    assert contents() == before
