"""`otklik chat`"""

from uuid import uuid4

import click

from otklik.cli.display import progress_bars
from otklik.cli.options import home_option, home_path


@click.command()
@click.option("--json", "as_json", is_flag=True, help="Print each reply as JSON, with its kind, score and source.")
@click.option(
    "--base", "bases", multiple=True, metavar="NAME", help="Use only this base ('starter' is one). Repeatable."
)
@click.option("--chat", "name", metavar="NAME", help="Go on with the chat of this name, instead of starting afresh.")
@home_option
def chat(as_json: bool, bases: tuple[str, ...], name: str | None) -> None:
    """Talk in the terminal. From a pipe, print one reply for each line."""
    from otklik.bot import Bot
    from otklik.bot.terminal import talk

    if name and not (name.isprintable() and len(name) <= 100):
        raise click.BadParameter("use up to 100 printable characters", param_hint="--chat")
    with progress_bars() as progress:
        bot = Bot.open(home_path(), bases=bases or None, progress=progress)
    with bot:
        talk(bot, f"terminal:{name or uuid4().hex}", as_json)
