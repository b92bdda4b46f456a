"""JSON Lines: what `otklik export` writes, and the `messages` layout of chat data sets."""

from collections.abc import Iterator
from typing import IO

from msgspec import Struct

from otklik.corpus_tools.dialogue import Dialogue, Gender, Options, Turn, gather
from otklik.errors import BadFile
from otklik.files import read_json_lines
from otklik.text import clean

SUFFIXES = (".jsonl", ".ndjson")


class _Turn(Struct):
    text: str
    speaker: str | None = None
    gender: Gender | None = None
    sender: str | None = None
    personal: bool = False


class _Part(Struct):
    text: str = ""


class _Message(Struct):
    role: str
    content: str | list[_Part] | None = None

    def as_turn(self) -> _Turn:
        text = " ".join(part.text for part in self.content) if isinstance(self.content, list) else self.content
        return _Turn(text or "" if self.role not in ("tool", "function") else "", self.role)


class _Dialogue(Struct):
    turns: list[_Turn] | None = None
    messages: list[_Message] | None = None


def read(stream: IO[bytes], options: Options) -> Iterator[Dialogue]:
    for line, record in read_json_lines(stream, _Dialogue):
        if record.turns is None and record.messages is None:
            raise BadFile(f"line {line}: it has neither `turns` nor `messages`")
        said = record.turns or [
            each.as_turn() for each in record.messages or () if each.role not in ("system", "developer")
        ]
        # The turns on either side of an empty one don't answer each other.
        yield from gather((_cleaned(turn, line) for turn in said), join=not record.turns)


def _name(given: str | None) -> str | None:
    return (given and clean(given)) or None


def _cleaned(turn: _Turn, line: int) -> Turn | None:
    speaker, sender = _name(turn.speaker), _name(turn.sender)
    return Turn(text, speaker, line, turn.gender, sender, turn.personal) if (text := clean(turn.text)) else None
