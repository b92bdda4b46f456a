"""`otklik why`, `otklik ban`, `otklik unanswered` and `otklik admin`"""

import click

from otklik.cli.display import print_json
from otklik.cli.options import (
    bases_option,
    character_option,
    home_option,
    home_path,
    json_option,
    opened_bot,
    opened_home,
)


@click.command()
@click.argument("turns", nargs=-1, required=True, metavar="[EARLIER TURN]... MESSAGE")
@bases_option
@character_option
@json_option
@home_option
def why(turns: tuple[str, ...], bases: tuple[str, ...], character: str | None, as_json: bool) -> None:
    """Show how a message is answered: the candidates, their scores and sources, and the rule that dropped each."""
    from otklik.bot.faq.entries import excerpt

    with opened_bot(bases) as bot:
        found = bot.why(turns[-1], history=turns[:-1], character=character)
    if as_json:
        print_json(found)
        return
    click.echo(f"{found.reply.text}\n\nKind: {found.reply.kind}. Source: {found.reply.source}. Id: {found.reply.id}.\n")
    for each in found.candidates:
        score = "   -" if each.score is None else f"{each.score:.2f}"
        click.secho(f"{score}  {excerpt(each.text, 100)}", bold=not each.dropped)
        click.echo(f"      {each.source}, in answer to «{excerpt(each.prompt)}»: {each.dropped or 'chosen'}")


@click.command()
@click.argument("replies", nargs=-1, metavar="REPLY...")
@click.option("--undo", is_flag=True, help="Allow it again.")
@click.option("--list", "listing", is_flag=True, help="Show what is banned.")
@home_option
def ban(replies: tuple[str, ...], undo: bool, listing: bool) -> None:
    """Never say this reply again, even if its source is mined anew.

    REPLY is its text in quotation marks, in any letter case and with any punctuation, or its id.
    """
    from otklik.bot import bans

    if bool(replies) == listing:
        raise click.UsageError("give a reply, or --list")
    with opened_home() as (_, engine):
        for reply in replies:
            click.echo(f"{'Allowed' if undo else 'Banned'}: {bans.ban(engine, reply, undo)}")
        for text in sorted(bans.Bans(engine).texts.values()) if listing else ():
            click.echo(text)


@click.command()
@click.option("--limit", type=click.IntRange(1), default=50, show_default=True, help="Groups to show.")
@json_option
@home_option
def unanswered(limit: int, as_json: bool) -> None:
    """List the messages that got a fallback, a clarifying question or a thumb down: grouped, commonest first."""
    from otklik.bot import inbox

    with opened_home() as (home, engine):
        groups = inbox.unanswered(engine, home.settings.history.days)[:limit]
    if as_json:
        print_json([{"count": each.count, "messages": each.messages, "down_rated": each.down_rated} for each in groups])
        return
    for each in groups:
        click.echo(f"{each.count:>5}  {each.messages[0]}" + "  (rated down)" * bool(each.down_rated))
        for message in each.messages[1:5]:
            click.echo(f"       {message}")
    if not groups:
        click.echo("Nothing is waiting for an answer.")


@click.command()
@click.option("--new-secret", is_flag=True, help="Replace the secret, which signs everybody out.")
@home_option
def admin(new_secret: bool) -> None:
    """Print the address of the owner's page, with its secret. The page works while `otklik serve` runs."""
    from otklik.home import Home

    home = Home(home_path())
    click.echo(f"http://127.0.0.1:{home.settings.web.port}/admin#{home.admin_secret(new_secret)}")
