"""The work on one file, done in a worker: read, filter, and spool the rows to disk for the process that stores them."""

import hashlib
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path

import msgspec

from otklik.corpus_tools import filters, formats, sketch
from otklik.corpus_tools.dialogue import Dialogue, Options, Turn
from otklik.corpus_tools.inputs import Input, Problem
from otklik.errors import BadFile

Row = tuple[int, int, str | None, str | None, str | None, str, str | None, int]
"""position, line, speaker, gender, sender, text, unfit, voice"""

READERS_VERSION = 1
"""Raise it when a reader changes: mining a file again then replaces its lines."""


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

    def add(self, dialogue: Dialogue) -> list[Row]:
        rows: list[Row] = [
            (at, turn.line, turn.speaker, turn.gender, turn.sender, turn.text, *self._flags(at, turn))
            for at, turn in enumerate(dialogue)
        ]
        self.dialogues += 1
        self.pairs += len(rows) - 1
        self.characters += sum(len(turn.text) for turn in dialogue)
        self.unfit.update(row[-2] for row in rows if row[-2])
        self.senders.update(turn.sender for turn in dialogue if turn.sender)
        self.sample += [sketch.pair_hash(prompt.text, reply.text) for prompt, reply in pairwise(dialogue)]
        if len(self.sample) > 100 * sketch.SIZE:
            self.sample = sketch.sample(self.sample)
        return rows

    def rows(self) -> Iterator[Row]:
        decoder = msgspec.json.Decoder(list[Row])
        with self.spool.open("rb") as file:
            for line in file:
                yield from decoder.decode(line)

    def _flags(self, position: int, turn: Turn) -> tuple[str | None, int]:
        return filters.judge(turn.text, turn.personal, self.swearing_allowed) if position else (None, 0)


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


def extract(task: tuple[Input, Path, bool]) -> Extracted | Problem:
    file, spool, swearing_allowed = task
    result = Extracted(spool, swearing_allowed)
    try:
        with spool.open("wb") as output, file.open() as stream:
            for dialogue in formats.read(file.suffix, stream, Options(file.chat)):
                output.write(msgspec.json.encode(result.add(dialogue)) + b"\n")
    except BadFile as error:
        return Problem(str(file), str(error))
    except Exception as error:  # a parser's fault on one odd file must not cost the rest of a long run
        return Problem(str(file), f"the reader failed on it ({type(error).__name__}: {error}); please report this")
    result.sample = sketch.sample(result.sample)
    return result
