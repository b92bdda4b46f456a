"""The work on one file, done in a worker: read, filter, and spool the rows to disk for the process that stores them."""

import hashlib
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

import msgspec

from otklik.corpus_tools import filters
from otklik.corpus_tools.formats import readers
from otklik.corpus_tools.inputs import Input, Problem
from otklik.errors import BadFile

Row = tuple[int, int, str | None, str, str | None]  # position, line, speaker, text, unfit


@dataclass
class Extracted:
    spool: Path
    dialogues: int = 0
    pairs: int = 0
    unfit: Counter[str] = field(default_factory=Counter)

    def rows(self) -> Iterator[Row]:
        decoder = msgspec.json.Decoder(list[Row])
        with self.spool.open("rb") as file:
            for line in file:
                yield from decoder.decode(line)


def fingerprint(file: Input) -> str | Problem:
    """Equal for files that would give the same lines."""
    digest = hashlib.sha256(f"{filters.VERSION}{file.suffix}".encode())
    try:
        with file.open() as stream:
            while block := stream.read(1 << 20):
                digest.update(block)
    except BadFile as error:
        return Problem(str(file), str(error))
    return digest.hexdigest() if file.size else Problem(str(file), "the file is empty")


def extract(task: tuple[Input, Path]) -> Extracted | Problem:
    file, spool = task
    result = Extracted(spool)
    try:
        with spool.open("wb") as output, file.open() as stream:
            for dialogue in readers()[file.suffix](stream):
                rows = [
                    (position, turn.line, turn.speaker, turn.text, filters.why_unfit(turn.text) if position else None)
                    for position, turn in enumerate(dialogue)
                ]
                output.write(msgspec.json.encode(rows) + b"\n")
                result.dialogues += 1
                result.pairs += len(rows) - 1
                result.unfit.update(reason for *_, reason in rows if reason)
    except BadFile as error:
        return Problem(str(file), str(error))
    return result
