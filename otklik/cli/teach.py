"""`otklik teach`"""

import io
import os
from pathlib import Path
from typing import TYPE_CHECKING

import click

from otklik.cli.display import remark
from otklik.cli.options import home_option, opened_home

if TYPE_CHECKING:
    from otklik.bot.faq.entries import Entry

MOST_WARNINGS = 20  # of a kind that loses nothing
LOSSES = ("edit_replaced", "questions_lost")  # these are always shown
SUFFIXES = (".csv", ".tsv", ".txt", ".xlsx", ".xls", ".yaml", ".yml")
NOTICES = {
    "edit_kept": "your edit of «{0}» is kept, though the file doesn't have it",
    "still_deleted": "«{0}» stays deleted, as you left it; `otklik remove FILE` and teaching it again bring it back",
    "edit_replaced": "the file has a new answer to «{0}», which replaces your edit. The owner's page keeps it: {1}",
    "left_file": "«{0}» is no longer in the file, but you had edited it, so it stays; `otklik remove` takes it out",
    "questions_lost": "a topic is no longer in the file, and the questions that you added to it went too: {all}",
    "overrides": "«{0}» had another answer, which it no longer gets",
    "twice": "«{0}» has one answer in {1} and another in {2}, so they can't be told apart; the later one is used",
    "alike": "«{0}» and «{1}» have different answers but can hardly be told apart; merge or reword them",
    "banned": "the answer to «{0}» is banned, so it won't be said; see `otklik ban --list`",
}


@click.command()
@click.argument("given", nargs=-1, required=True, metavar="FILE... | QUESTION ANSWER")
@click.option("--fill-down", is_flag=True, help="A question with an empty answer shares the answer above it.")
@click.option("--only", is_flag=True, help="Forget everything else that was taught or edited.")
@home_option
def teach(given: tuple[str, ...], fill_down: bool, only: bool) -> None:
    """Teach your own answers, which are said word for word and come before everything else.

    FILE is a CSV, TSV or XLSX table with the columns Вопрос and Ответ, or YAML. Rows with the same answer are one
    topic. Teaching a file again replaces what it taught before. A running server has the change at once.
    """
    from otklik.bot.faq import teaching
    from otklik.bot.faq.entries import entry
    from otklik.bot.faq.review import review
    from otklik.corpus_tools.inputs import origin
    from otklik.database import writing

    typed = len(given) == 2 and not _names_a_file(given[0]) and not os.path.isfile(given[1])  # noqa: PTH113
    if only and len(given) > 1:
        raise click.UsageError("--only takes one file")
    if not typed and (odd := next((each for each in given if not _names_a_file(each)), None)) is not None:
        raise click.UsageError(
            f"there is no file {odd!r}; to teach one answer, put it and its question in quotation marks"
        )
    files = {} if typed else {name: _read(Path(name), fill_down) for name in given}
    with opened_home() as (home, engine):
        notices = []
        if typed:
            teaching.teach_one(engine, taught := entry("", given[:1], given[1]))
            entries = [taught]
        else:
            entries = [each for found in files.values() for each in found]
            with writing(engine) as connection:  # all the files or none
                for name, found in files.items():
                    notices += teaching.teach_file(connection, origin(name), found, only)
        topics, more = review(home, engine, entries)
    losses = [each for each in notices if each.kind in LOSSES]
    others = [each for each in notices + more if each.kind not in LOSSES]
    for kind, texts in losses + others[:MOST_WARNINGS]:
        remark(f"Warning: {NOTICES[kind].format(*texts, all='; '.join(texts))}")
    if len(others) > MOST_WARNINGS:
        remark(f"There are {len(others) - MOST_WARNINGS:,} more warnings.")
    answers, questions = len({each.answer for each in entries}), sum(len(each.questions) for each in entries)
    click.echo(f"Topics taught: {answers:,}. Questions: {questions:,}. Topics that the bot now knows: {topics:,}.")


def _names_a_file(text: str) -> bool:
    return os.path.exists(text) or (text.lower().endswith(SUFFIXES) and " " not in Path(text).name)  # noqa: PTH110 (it never raises)


def _read(path: Path, fill_down: bool) -> list["Entry"]:
    from otklik.bot.faq.files import read_faq
    from otklik.errors import BadFile
    from otklik.files import read_whole

    try:
        with path.open("rb") as file:
            whole = io.BytesIO(read_whole(file))  # a pipe can't be read twice
        return read_faq(path.name, whole, fill_down, lambda note: remark(f"Note: {path}: {note}"))
    except BadFile as error:
        raise click.ClickException(f"{path}: {error}. Nothing was changed.") from None
