"""The work on one file: read, filter, and spool the rows to disk for the process that stores them."""

import hashlib
from collections import Counter
from collections.abc import Iterable, Iterator
from concurrent.futures import Executor
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import msgspec

from otklik.corpus_tools import filters, formats, sketch
from otklik.corpus_tools.dialogue import Dialogue, Options
from otklik.corpus_tools.inputs import Input, Problem
from otklik.errors import BadFile
from otklik.workers import run_in_order

Row = tuple[int, int, str | None, str | None, str | None, str, str | None, int]
"""position, line, speaker, gender, sender, text, unfit, voice"""

READERS_VERSION = 1
"""Raise it when a reader changes: mining a file again then replaces its lines."""

_PIECE = 4096  # turns that are judged together

_Unjudged = tuple[int, int, str | None, str | None, str | None, str, bool]  # the last is `Turn.personal`


@dataclass
class Extracted:
    spool: Path
    swearing_allowed: bool
    dialogues: int = 0
    pairs: int = 0
    characters: int = 0
    unfit: Counter[str] = field(default_factory=Counter)
    senders: set[str] = field(default_factory=set)
    sample: list[int] = field(default_factory=list)

    def pieces(self, dialogues: Iterable[Dialogue]) -> Iterator[tuple[list[_Unjudged], bool]]:
        """Count the dialogues, and pass them on as tasks for `_judged`."""
        piece: list[_Unjudged] = []
        for dialogue in dialogues:
            self.dialogues += 1
            self.pairs += len(dialogue) - 1
            piece += [
                (at, turn.line, turn.speaker, turn.gender, turn.sender, turn.text, turn.personal)
                for at, turn in enumerate(dialogue)
            ]
            if len(piece) >= _PIECE:
                yield piece, self.swearing_allowed
                piece = []
        yield piece, self.swearing_allowed

    def add(self, piece: "_Judged") -> None:
        self.characters += piece.characters
        self.unfit += piece.unfit
        self.senders |= piece.senders
        self.sample = sketch.sample(self.sample + piece.sample)

    def rows(self) -> Iterator[Row]:
        decoder = msgspec.json.Decoder(list[Row])
        with self.spool.open("rb") as file:
            for line in file:
                yield from decoder.decode(line)


class _Judged(NamedTuple):
    rows: bytes  # a line of the spool
    characters: int
    unfit: Counter[str]
    senders: set[str]
    sample: list[int]


def fingerprint(file: Input) -> str | Problem:
    """Equal for files that would give the same lines."""
    digest = hashlib.sha256(f"{READERS_VERSION}{file.suffix}{file.chat}".encode(errors="replace"))
    try:
        with file.open() as stream:
            while block := stream.read(1 << 20):
                digest.update(block)
    except BadFile as error:
        return Problem(str(file), str(error))
    return digest.hexdigest() if file.size else Problem(str(file), "the file is empty")


def extract(task: tuple[Input, Path, bool], executor: Executor | None = None) -> Extracted | Problem:
    """With an executor, its workers judge the lines while this process reads on."""
    file, spool, swearing_allowed = task
    result = Extracted(spool, swearing_allowed)
    try:
        with spool.open("wb") as output:
            for piece in run_in_order(executor, _judged, result.pieces(_dialogues(file))):
                output.write(piece.rows)
                result.add(piece)
    except BadFile as error:
        return Problem(str(file), str(error))
    return result


def _dialogues(file: Input) -> Iterator[Dialogue]:
    try:
        with file.open() as stream:
            yield from formats.read(file.suffix, stream, Options(file.chat))
    except BadFile:
        raise
    except Exception as error:  # a parser's fault on one odd file must not cost the rest of a long run
        raise BadFile(f"the reader failed on it ({type(error).__name__}: {error}); please report this") from None


def _judged(task: tuple[list[_Unjudged], bool]) -> _Judged:
    turns, swearing_allowed = task
    rows: list[Row] = [
        (
            at,
            line,
            speaker,
            gender,
            sender,
            text,
            *(filters.judge(text, personal, swearing_allowed) if at else (None, 0)),
        )
        for at, line, speaker, gender, sender, text, personal in turns
    ]
    return _Judged(
        msgspec.json.encode(rows) + b"\n",
        sum(len(row[5]) for row in rows),
        Counter(row[6] for row in rows if row[6]),
        {row[4] for row in rows if row[4]},
        sketch.sample(sketch.pair_hash(prompt[5], reply[5]) for prompt, reply in pairwise(rows) if reply[0]),
    )
