"""Options and set-up that several commands share."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import click

from otklik.cli.display import progress_bars, remark
from otklik.progress import Progress

if TYPE_CHECKING:
    from concurrent.futures import Executor

    from sqlalchemy import Engine

    from otklik.bot import Bot
    from otklik.home import Home

FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
NEW_FILE = click.Path(dir_okay=False, path_type=Path)


def _remember_home(context: click.Context, _: click.Parameter, value: Path | None) -> None:
    if value:
        context.meta["home"] = value


home_option = click.option(
    "--home",
    type=click.Path(path_type=Path),
    metavar="DIR",
    expose_value=False,
    callback=_remember_home,
    help="The bot's folder: settings, database, index and own model.  [default: $OTKLIK_HOME, or your data folder]",
)
bases_option = click.option(
    "--base", "bases", multiple=True, metavar="NAME", help="Use only this base ('starter' is one). Repeatable."
)
character_option = click.option(
    "--character", metavar="NAME", help="Answer as this mined speaker; see `otklik status --speakers`."
)
scheduler_option = click.option(
    "--scheduler", metavar="ADDRESS", help="Work on this Dask cluster, such as tcp://10.0.0.5:8786, not on local cores."
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")


def home_path() -> Path | None:
    """`--home` may stand before the command or after it."""
    path: Path | None = click.get_current_context().meta.get("home")
    return path


@contextmanager
def opened_home() -> Iterator[tuple["Home", "Engine"]]:
    from otklik.database import open_database
    from otklik.home import Home

    home = Home(home_path())
    engine = open_database(home.database_url)
    try:
        yield home, engine
    finally:
        engine.dispose()


def opened_bot(bases: Collection[str] = ()) -> "Bot":
    from otklik.bot import Bot

    with progress_bars() as progress:
        return Bot.open(home_path(), bases=bases or None, progress=progress)


@contextmanager
def changing(home: "Home", scheduler: str | None = None) -> Iterator[tuple["Executor", Progress]]:
    """The home's write lock, with workers and progress bars for the job."""
    from otklik.bot.indexing import index_placement
    from otklik.cluster import cluster_pool
    from otklik.workers import process_pool

    index_placement(home.settings.device)  # a missing GPU is named before the work, not after it
    workers = cluster_pool(scheduler, home.path) if scheduler else process_pool()
    with home.writing(_say_waiting), workers as pool, progress_bars() as progress:
        yield pool, progress


def _say_waiting() -> None:
    remark("Waiting for another otklik command that is changing this home…")
