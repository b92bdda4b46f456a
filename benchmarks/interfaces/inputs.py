"""A small and a large home to work in, each with the files and texts that are given to it."""

import shutil
from dataclasses import dataclass
from itertools import cycle, islice
from pathlib import Path

import msgspec

from benchmarks import corpus, faq
from benchmarks.commands import run
from benchmarks.replying import messages
from otklik import Bot, Reply
from otklik.bot.bot import LONGEST_MESSAGE
from otklik.home import Home
from otklik.ranker.evaluation import read_examples
from otklik.tables import read_sheets, write_csv

SMALL_HOME = 1000  # pairs
FALLBACK_EVERY = 8  # stored exchanges


@dataclass(frozen=True)
class Scale:
    exchanges: int
    new_pairs: int
    lines: int  # that are piped to `chat`, evaluated or dismissed
    turns: int  # of history in a request


SMALL = Scale(exchanges=100, new_pairs=1000, lines=100, turns=1)
LARGE = Scale(exchanges=100_000, new_pairs=20_000, lines=300, turns=21)


@dataclass(frozen=True)
class Inputs:
    scale: Scale
    folder: Path  # with home/, corpus/, faq.csv, asked.csv, lines.txt, message.txt and ranking.jsonl
    messages: list[str]  # distinct, so that a repeated request meets no cache

    @property
    def home(self) -> Path:
        return self.folder / "home"


def prepare(data: Path, home: Path, folder: Path) -> tuple[Inputs, Inputs]:
    """The large home is a copy of the one given."""
    if Home(home).settings.database.url:
        raise SystemExit("this part changes a copy of the home, so the database must be the home's own SQLite file")
    real, mined, chat = corpus.real_dialogues(home), faq.real_lines(home), messages(data)
    long = [" ".join(chat[first::10])[:LONGEST_MESSAGE] for first in range(10)]
    small, large = Inputs(SMALL, folder / "small", chat[-10:]), Inputs(LARGE, folder / "large", long)
    run("mine", corpus.write(real[::2], SMALL_HOME, small.folder / "first"), "--home", small.home)
    shutil.copytree(home, large.home)
    shutil.copy(faq.OWN / "shop" / "faq.csv", small.folder)
    (large.folder / "faq.csv").write_bytes(faq.large_table(mined, questions=3))
    examples = read_examples(data / "ranking" / "chat.jsonl")
    for each in (small, large):
        lines = chat[: each.scale.lines]
        corpus.write(real[1::2], each.scale.new_pairs, each.folder / "corpus")
        (each.folder / "asked.csv").write_bytes(write_csv([("Вопрос", "Ответ"), *((line, "") for line in lines)]))
        (each.folder / "lines.txt").write_text("\n".join(lines), "utf-8")
        (each.folder / "message.txt").write_text(each.messages[-1], "utf-8")
        (each.folder / "ranking.jsonl").write_bytes(msgspec.json.Encoder().encode_lines(examples[: len(lines)]))
        _store_exchanges(each.home, list(islice(cycle(mined[::-1]), each.scale.exchanges)))
    return small, large


def table_rows(path: Path) -> list[list[str]]:
    with path.open("rb") as file:
        return [row.cells for sheet in read_sheets(file) for row in sheet]


def _store_exchanges(home: Path, lines: list[str]) -> None:
    """In chats of ten, without the minutes that answering them would take."""
    with Bot.open(home) as bot:
        for at, line in enumerate(lines):
            kind = "small_talk" if at % FALLBACK_EVERY else "fallback"
            bot.history.add(f"stored {at // 10}", None, line, Reply(lines[at - 1], f"{kind}:0", 0, kind, kind))
