"""`otklik status`"""

from collections import Counter
from typing import Any

import click

from otklik.cli.display import print_json, table
from otklik.cli.options import home_option, json_option, opened_home


@click.command()
@click.option("--sources", is_flag=True, help="List the mined files instead.")
@click.option("--speakers", is_flag=True, help="List each file's speakers with their lines instead.")
@json_option
@home_option
def status(sources: bool, speakers: bool, as_json: bool) -> None:
    """Show the home's database, model, index and bases."""
    if sources or speakers:
        _list_sources(speakers, as_json)
    else:
        _summarise(as_json)


def _list_sources(by_speaker: bool, as_json: bool) -> None:
    from otklik.corpus_tools import reading

    rows: list[tuple[object, ...]]
    with opened_home() as (_, engine):
        found = reading.list_sources(engine)
        if by_speaker:
            header = ["speaker", "gender", "lines", "source", "base"]
            rows = [(*who, each.name, each.base) for each in found for who in reading.speakers(engine, each)]
        else:
            header = ["source", "base", "dialogues", "pairs", "sayable"]
            rows = [(each.name, each.base, each.dialogues, each.pairs, each.sayable) for each in found]
    if as_json:
        print_json([dict(zip(header, row, strict=True)) for row in rows])
    else:
        table(list(map(str.capitalize, header)), (["-" if cell is None else cell for cell in row] for row in rows))


def _summarise(as_json: bool) -> None:
    from otklik.bot import indexing
    from otklik.bot.bans import Bans
    from otklik.bot.encoding import encoding_placement
    from otklik.bot.faq.topics import in_force
    from otklik.bot.model_choice import model_in_use
    from otklik.bot.situations import situations
    from otklik.corpus_tools.reading import list_sources
    from otklik.database import describe
    from otklik.index import catalogue
    from otklik.ranker.model_folder import BUNDLED, read_card

    with opened_home() as (home, engine):
        model = read_card(model_in_use(home)).id
        index = catalogue.load(home.index, indexing.stamp(engine, model))
        current = indexing.is_current(index, indexing.wanted_bases(engine))
        search, encoding = indexing.index_placement(home.settings.device), encoding_placement(home.settings.device)
        bases: dict[str, Counter[str]] = {}
        for source in list_sources(engine):
            counts = {"sources": 1, "dialogues": source.dialogues, "pairs": source.pairs, "sayable": source.sayable}
            bases.setdefault(source.base, Counter()).update(counts)
        facts: dict[str, Any] = {
            "home": str(home.path),
            "database": describe(engine),
            "model": model,
            "bundled_model": read_card(BUNDLED).id,
            "index": "current" if current else "behind the database",
            "search_device": search.name,
            "search_device_why": search.why,
            "encoding_device": encoding.name,
            "encoding_device_why": encoding.why,
            "starter_situations": len(situations()),
            "taught_topics": len(in_force(engine)),
            "banned_replies": len(Bans(engine).texts),
        }
    if as_json:
        print_json(facts | {"bases": {name: dict(counts) for name, counts in bases.items()}})
        return
    for name, value in facts.items():
        if not name.endswith("_why"):
            why = f", because {facts[f'{name}_why']}" if f"{name}_why" in facts else ""
            click.echo(f"{name.replace('_', ' ').capitalize():20}{value}{why}")
    if bases:
        click.echo()
        rows = [(name, *counts.values()) for name, counts in bases.items()]
        table(["Base", "Sources", "Dialogues", "Pairs", "May be said"], rows)
