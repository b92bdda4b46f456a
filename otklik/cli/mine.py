"""`otklik mine`"""

import re
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

import click

from otklik.cli.display import progress_bars, remark, table
from otklik.cli.options import changing, home_option, opened_home, scheduler_option

if TYPE_CHECKING:
    from otklik.corpus_tools.inputs import Problem
    from otklik.corpus_tools.mining import Report


SAMPLES = 12


@click.command()
@click.argument("sources", nargs=-1, required=True, metavar="PATH|URL...")
@click.option("--base", default="main", show_default=True, metavar="NAME", help="The base to store the lines in.")
@click.option("--chat", metavar="NAME", help="The name or id of the chat to take from a Telegram export of several.")
@click.option(
    "--swearing/--no-swearing", default=None, help="Let the bot swear with this base's lines, or stop it. Remembered."
)
@click.option("--dry-run", is_flag=True, help="Show the table and some sample pairs, and store nothing.")
@scheduler_option
@home_option
def mine(
    sources: tuple[str, ...], base: str, chat: str | None, swearing: bool | None, dry_run: bool, scheduler: str | None
) -> None:
    """Find dialogue in files, folders, archives and URLs, store it and index it.

    \b
    Books:      .txt .fb2 .epub .html .docx .md
    Subtitles:  .srt .ass .ssa .vtt .sub .sbv, OPUS .xml
    Plays:      TEI .xml, «Имя: реплика» .txt
    Chats:      Telegram's result.json, .jsonl, ChatterBot's .yml
    Archives:   .zip .tar .gz .tgz

    Mining a file again adds nothing; a changed file replaces its old lines. A bad file is named and the rest go on; the
    exit status is then 1. You answer for the rights to what your bot repeats.
    """
    from otklik.bot.indexing import update_index
    from otklik.bot.situations import STARTER
    from otklik.corpus_tools import mining

    if base.lower() == STARTER:
        raise click.BadParameter(f"{STARTER!r} is the bundled base; choose another name", param_hint="--base")
    if not re.fullmatch(r"\w([\w .-]{0,62}\w)?", base):
        raise click.BadParameter("use up to 64 letters, digits, spaces, dots and hyphens", param_hint="--base")
    if "" in sources:
        raise click.BadParameter("one of the paths is empty")
    if dry_run and scheduler:
        raise click.UsageError("--dry-run works on this machine alone; leave --scheduler out")
    if dry_run:
        report = _try_out(sources, chat, swearing)
    else:
        with opened_home() as (home, engine), changing(home, scheduler) as (pool, progress):
            report = mining.mine(engine, sources, base, home.scratch, pool, progress, _name_problem, chat, swearing)
            update_index(home, engine, pool, progress)
    _summarise(report, "Dry run: nothing stored" if dry_run else f"Mined into {base}")
    if any(problem.failed for problem in report.problems):
        raise SystemExit(1)
    if not report.new + report.changed + report.unchanged + report.duplicates:
        raise click.ClickException("found no file to mine")


def _try_out(given: tuple[str, ...], chat: str | None, swearing: bool | None) -> "Report":
    """Mine into a temporary database, and show pairs from all over it."""
    from otklik.corpus_tools import mining, reading
    from otklik.database import open_database
    from otklik.workers import process_pool

    with TemporaryDirectory() as folder:
        engine = open_database(Path(folder, "dry.db"))
        with process_pool() as pool, progress_bars() as progress:
            report = mining.mine(
                engine, given, "dry", Path(folder, "scratch"), pool, progress, _name_problem, chat, swearing
            )
        pairs = reading.sayable_pairs(engine, [(1, 1 + report.dialogues + report.pairs)])
        for pair in islice(pairs, 0, None, max(1, -(-(report.pairs - report.unfit.total()) // SAMPLES))):
            click.echo(f"{pair.source}:{pair.line}\n  — {pair.prompt[-200:]}\n  — {pair.text}\n")
        engine.dispose()
    return report


def _name_problem(problem: "Problem") -> None:
    remark(f"{'Failed' if problem.failed else 'Note'}: {problem.file}: {problem.cause}")


def _summarise(report: "Report", title: str) -> None:
    rows = [
        ("new files", report.new),
        ("changed files", report.changed),
        ("files already mined", report.unchanged),
        ("duplicate files", report.duplicates),
        ("files gone from their archive", report.gone),
        ("files that failed", sum(problem.failed for problem in report.problems)),
        ("dialogues", report.dialogues),
        ("pairs", report.pairs),
        ("  may be said", report.pairs - report.unfit.total()),
        *((f"  unfit: {reason.replace('_', ' ')}", count) for reason, count in report.unfit.most_common()),
    ]
    table([title, ""], [row for row in rows if row[1] or row[0] == "pairs"])
