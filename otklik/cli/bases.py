"""`otklik export`, `otklik remove` and `otklik init`"""

import sys

import click

from otklik.cli.display import table
from otklik.cli.options import changing, home_option, home_path, opened_home


@click.command()
@click.option(
    "--base", "bases", multiple=True, metavar="NAME", help="Only this base. Repeatable.  [default: all mined]"
)
@click.option("--replies", is_flag=True, help="Print just the lines that the bot may say, each with its prompt.")
@click.option("--faq", is_flag=True, help="Print the taught answers instead, as CSV that `otklik teach` reads back.")
@home_option
def export(bases: tuple[str, ...], replies: bool, faq: bool) -> None:
    """Print dialogues as JSON Lines, which `otklik mine` reads back.

    The starter base is left out unless it is named: --base starter.
    """
    import msgspec

    from otklik.bot.exporting import exported_dialogues, exported_replies
    from otklik.bot.faq.files import write_faq
    from otklik.bot.faq.topics import in_force

    with opened_home() as (home, engine):
        if faq:
            click.echo(write_faq(in_force(engine)), nl=False)
            return
        records = (exported_replies if replies else exported_dialogues)(engine, bases or None, home.settings.persona)
        sys.stdout.buffer.writelines(msgspec.json.encode(record) + b"\n" for record in records)
        sys.stdout.buffer.flush()


@click.command()
@click.argument("names", nargs=-1, metavar="[SOURCE]...")
@click.option("--base", metavar="NAME", help="Remove from this base only; with no SOURCE, remove the whole base.")
@home_option
def remove(names: tuple[str, ...], base: str | None) -> None:
    """Take sources or a base out of the database and the index. Your files are not touched.

    A SOURCE is a name from `otklik status --sources`, or the path or URL of a mined file, archive or folder.
    It can also be a taught file, or a taught question, which takes its topic out.
    """
    from otklik.bot.faq.teaching import forget_taught
    from otklik.bot.indexing import update_index
    from otklik.corpus_tools import removal
    from otklik.corpus_tools.inputs import origin
    from otklik.corpus_tools.reading import check_bases

    if "" in names or not (names or base):
        raise click.UsageError("name a source, or a base with --base")
    with opened_home() as (home, engine), changing(home) as (pool, progress):
        check_bases(engine, [base] if base else [])
        taught = (
            {} if base else {name: forget_taught(engine, origin(name)) or forget_taught(engine, name) for name in names}
        )
        mined = [name for name in names if not taught.get(name)]
        files, pairs = removal.remove_sources(engine, mined, base) if names else removal.remove_base(engine, base or "")
        update_index(home, engine, pool, progress)
    table(
        ["Removed", ""],
        [("sources", files), ("pairs", pairs), *[("taught topics", sum(taught.values()))] * any(taught.values())],
    )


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
