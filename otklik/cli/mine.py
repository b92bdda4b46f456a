"""`otklik mine`"""

import re
from pathlib import Path
from typing import TYPE_CHECKING

import click

from otklik.cli.display import progress_bars, remark, table
from otklik.cli.options import home_option, opened_home, say_waiting

if TYPE_CHECKING:
    from otklik.corpus_tools.inputs import Problem
    from otklik.corpus_tools.mining import Report


@click.command()
@click.argument("paths", nargs=-1, required=True, type=click.Path(path_type=Path, readable=False))
@click.option("--base", default="main", show_default=True, metavar="NAME", help="The base to store the lines in.")
@home_option
def mine(paths: tuple[Path, ...], base: str) -> None:
    """Find dialogue in files, folders and zip archives, store it and index it.

    Reads prose and dash-line dialogue lists (.txt), TEI plays (.xml), subtitles (.srt, .ass, .ssa) and what
    `otklik export` writes (.jsonl). Mining a file again adds nothing; a changed file replaces its old lines. A bad
    file is named and the rest go on; the exit status is then 1.
    """
    from otklik.bot.indexing import update_index
    from otklik.bot.situations import STARTER
    from otklik.corpus_tools import mining
    from otklik.workers import process_pool

    if base.lower() == STARTER:
        raise click.BadParameter(f"{STARTER!r} is the bundled base; choose another name", param_hint="--base")
    if not re.fullmatch(r"\w([\w .-]{0,62}\w)?", base):
        raise click.BadParameter("use up to 64 letters, digits, spaces, dots and hyphens", param_hint="--base")
    with (
        opened_home() as (home, engine),
        home.writing(say_waiting),
        process_pool() as pool,
        progress_bars() as progress,
    ):
        report = mining.mine(engine, paths, base, home.scratch, pool, progress, _name_problem)
        update_index(home, engine, pool, progress)
    _summarise(report, base)
    if not report.new + report.changed + report.unchanged and not any(problem.failed for problem in report.problems):
        raise click.ClickException("found no file to mine")
    if any(problem.failed for problem in report.problems):
        raise SystemExit(1)


def _name_problem(problem: "Problem") -> None:
    remark(f"{'Failed' if problem.failed else 'Note'}: {problem.file}: {problem.cause}")


def _summarise(report: "Report", base: str) -> None:
    rows = [
        ("new files", report.new),
        ("changed files", report.changed),
        ("files already mined", report.unchanged),
        ("files that failed", sum(problem.failed for problem in report.problems)),
        ("dialogues stored", report.dialogues),
        ("pairs stored", report.pairs),
        ("  may be said", report.pairs - report.unfit.total()),
        *((f"  unfit: {reason.replace('_', ' ')}", count) for reason, count in report.unfit.most_common()),
    ]
    table([f"Mined into {base}", ""], [row for row in rows if row[1] or row[0] == "pairs stored"])
