"""`otklik chat`"""

from uuid import uuid4

import click

from otklik.cli.options import bases_option, character_option, home_option, opened_bot


@click.command()
@click.option("--json", "as_json", is_flag=True, help="Print each reply as JSON, with its kind, score and source.")
@bases_option
@click.option("--chat", "name", metavar="NAME", help="Go on with the chat of this name, instead of starting afresh.")
@character_option
@home_option
def chat(as_json: bool, bases: tuple[str, ...], name: str | None, character: str | None) -> None:
    """Talk in the terminal. From a pipe, print one reply for each line."""
    from otklik.bot.terminal import talk

    if name and not (name.isprintable() and len(name) <= 100):
        raise click.BadParameter("use up to 100 printable characters", param_hint="--chat")
    with opened_bot(bases) as bot:
        talk(bot, f"terminal:{name or uuid4().hex}", as_json, character)
