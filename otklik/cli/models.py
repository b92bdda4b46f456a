"""`otklik model use` and `otklik words`"""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from otklik.cli.display import print_json, table
from otklik.cli.options import changing, home_option, home_path, json_option, opened_home, scheduler_option

if TYPE_CHECKING:
    from sqlalchemy import Engine

    from otklik.home import Home


@click.command()
@click.argument("given", nargs=-1, required=True, metavar="WORD...")
@click.option("--minus", multiple=True, metavar="WORD", help="Subtract this word. Repeatable.")
@click.option("--count", type=click.IntRange(1, 1000), default=10, show_default=True)
@json_option
@home_option
def words(given: tuple[str, ...], minus: tuple[str, ...], count: int, as_json: bool) -> None:
    """Show the words that the model puts nearest to a word, or to a sum of words.

    \b
    Neighbours:  otklik words кошка
    An analogy:  otklik words король женщина --minus мужчина
    """
    from otklik.bot.model_choice import model_in_use
    from otklik.home import Home
    from otklik.ranker.model import Model
    from otklik.ranker.word_space import neighbours

    found = neighbours(Model(model_in_use(Home(home_path()))), given, minus, count)
    if as_json:
        print_json(dict(found))
    else:
        table(["Word", "Cosine"], [(word, f"{cosine:.2f}") for word, cosine in found])


@click.group()
def model() -> None:
    """Choose the home's model."""


@model.command()
@click.argument("name")
@scheduler_option
@home_option
def use(name: str, scheduler: str | None) -> None:
    """Move the home to another model and rebuild its index.

    NAME is 'bundled' (the model of the installed release), the id of a model in the home, or a model's folder.
    """
    from otklik.ranker.model import Model
    from otklik.ranker.model_folder import BUNDLED

    with opened_home() as (home, engine):
        folder = BUNDLED if name == "bundled" else home.models / name if (home.models / name).is_dir() else Path(name)
        if not folder.is_dir():
            kept = [path.name for path in sorted(home.models.glob("*")) if path.is_dir()]
            raise click.ClickException(f"{name!r} is not a folder or one of: {', '.join(['bundled', *kept])}")
        switch(home, engine, Model(folder).folder, scheduler)  # loaded first, so that a broken model is never adopted


def switch(home: "Home", engine: "Engine", folder: Path, scheduler: str | None = None) -> None:
    from otklik.bot.indexing import update_index
    from otklik.ranker.model_folder import read_card

    with changing(home, scheduler) as (pool, progress):
        update_index(home, engine, pool, progress, model=folder)
    click.echo(f"The bot now uses model {read_card(folder).id}.")
