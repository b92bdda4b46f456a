"""What every reader is given and yields."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Literal

Gender = Literal["female", "male"]


@dataclass(frozen=True, slots=True)
class Options:
    chat: str | None = None  # which one, in an export of several


@dataclass(slots=True)
class Turn:
    text: str
    speaker: str | None = None
    line: int = 0  # where it starts in its file; in formats without lines, the paragraph, cue or message
    gender: Gender | None = None
    sender: str | None = None  # a real person's id, so that they can be forgotten
    personal: bool = False  # its file marks a personal detail in it


Dialogue = list[Turn]


def _joined(run: list[Turn]) -> Turn:
    if len(run) == 1:
        return run[0]
    return replace(run[0], text=" ".join(turn.text for turn in run), personal=any(turn.personal for turn in run))


def gather(turns: Iterable[Turn | None], join: bool = True) -> Iterator[Dialogue]:
    """Cut a stream of turns into dialogues at each None, joining neighbouring turns of one named speaker."""
    runs: list[list[Turn]] = []
    for turn in turns:
        if turn is None:
            yield from dialogue_of(runs)
            runs = []
        elif join and runs and turn.speaker and turn.speaker == runs[-1][0].speaker:
            runs[-1].append(turn)
        else:
            runs.append([turn])
    yield from dialogue_of(runs)


def dialogue_of(runs: list[list[Turn]]) -> Iterator[Dialogue]:
    """A turn for each run of one speaker's lines; nothing if they make no pair."""
    if len(runs) > 1:
        yield list(map(_joined, runs))
