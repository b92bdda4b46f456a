"""`otklik export`, `otklik status` and `otklik init`"""

import sys
from collections import Counter
from typing import Any

import click

from otklik.cli.display import table
from otklik.cli.options import home_option, home_path, json_option, opened_home


@click.command()
@click.option(
    "--base", "bases", multiple=True, metavar="NAME", help="Only this base. Repeatable.  [default: all mined]"
)
@click.option("--replies", is_flag=True, help="Print just the lines that the bot may say, each with its prompt.")
@home_option
def export(bases: tuple[str, ...], replies: bool) -> None:
    """Print dialogues as JSON Lines, which `otklik mine` reads back.

    The starter base is left out unless it is named: --base starter.
    """
    import msgspec

    from otklik.bot.exporting import exported_dialogues, exported_replies

    with opened_home() as (home, engine):
        records = (exported_replies if replies else exported_dialogues)(engine, bases or None, home.settings.persona)
        sys.stdout.buffer.writelines(msgspec.json.encode(record) + b"\n" for record in records)
        sys.stdout.buffer.flush()


@click.command()
@json_option
@home_option
def status(as_json: bool) -> None:
    """Show the home's database, model, index and bases."""
    import msgspec

    from otklik.bot import indexing
    from otklik.bot.model_choice import model_in_use
    from otklik.bot.situations import situations
    from otklik.corpus_tools.reading import list_sources
    from otklik.database import describe
    from otklik.index import catalogue, gpu
    from otklik.ranker.model_folder import BUNDLED, read_card

    with opened_home() as (home, engine):
        model = read_card(model_in_use(home)).id
        index = catalogue.load(home.index, indexing.stamp(engine, model))
        bases: dict[str, Counter[str]] = {}
        for source in list_sources(engine):
            counts = {"sources": 1, "dialogues": source.dialogues, "pairs": source.pairs, "sayable": source.sayable}
            bases.setdefault(source.base, Counter()).update(counts)
        facts: dict[str, Any] = {
            "home": str(home.path),
            "database": describe(engine),
            "model": model,
            "bundled_model": read_card(BUNDLED).id,
            "index": "current" if indexing.is_current(index, indexing.wanted_spans(engine)) else "behind the database",
            "search_device": "gpu" if gpu.available() else "cpu",
            "starter_situations": len(situations()),
        }
    if as_json:
        click.echo(msgspec.json.encode(facts | {"bases": {name: dict(counts) for name, counts in bases.items()}}))
        return
    for name, value in facts.items():
        click.echo(f"{name.replace('_', ' ').capitalize():20}{value}")
    if bases:
        click.echo()
        rows = [(name, *counts.values()) for name, counts in bases.items()]
        table(["Base", "Sources", "Dialogues", "Pairs", "May be said"], rows)


@click.command()
@home_option
def init() -> None:
    """Create the home with a commented otklik.toml to edit. An existing one is left alone."""
    from otklik.home import Home
    from otklik.settings import EXAMPLE

    path = Home(home_path()).settings_file
    if not path.exists():
        path.touch(mode=0o600)  # it may come to hold passwords
        path.write_bytes(EXAMPLE.read_bytes())
    click.echo(path)
