"""What every reader yields."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass


@dataclass(slots=True)
class Turn:
    text: str
    speaker: str | None = None
    line: int = 0  # where it starts in its file; the cue's number for subtitles


Dialogue = list[Turn]


def gather(turns: Iterable[Turn | None]) -> Iterator[Dialogue]:
    """Cut a stream of turns into dialogues at each None, joining neighbouring turns of one named speaker."""
    runs: list[list[Turn]] = []
    for turn in turns:
        if turn is None:
            yield from _finish(runs)
            runs = []
        elif runs and turn.speaker and turn.speaker == runs[-1][0].speaker:
            runs[-1].append(turn)
        else:
            runs.append([turn])
    yield from _finish(runs)


def _finish(runs: list[list[Turn]]) -> Iterator[Dialogue]:
    if len(runs) > 1:
        yield [Turn(" ".join(turn.text for turn in run), run[0].speaker, run[0].line) for run in runs]
