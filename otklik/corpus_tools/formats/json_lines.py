"""The JSON Lines that `otklik export` writes."""

from collections.abc import Iterator
from typing import IO

from msgspec import Struct

from otklik.corpus_tools.dialogue import Dialogue, Turn
from otklik.files import read_json_lines
from otklik.text import clean

SUFFIXES = (".jsonl", ".ndjson")


class _Turn(Struct):
    text: str
    speaker: str | None = None


class _Dialogue(Struct):
    turns: list[_Turn]


def read(stream: IO[bytes]) -> Iterator[Dialogue]:
    for line, record in read_json_lines(stream, _Dialogue):
        dialogue: Dialogue = []
        for turn in record.turns:
            if text := clean(turn.text):
                dialogue.append(Turn(text, clean(turn.speaker or "") or None, line))
                continue
            if len(dialogue) > 1:  # the turns on either side of an empty one don't answer each other
                yield dialogue
            dialogue = []
        if len(dialogue) > 1:
            yield dialogue
