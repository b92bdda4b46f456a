"""Utterances to dialogues. Where it isn't clear that the speaker changes, no pair is made."""

from collections.abc import Iterable, Iterator
from itertools import pairwise

from otklik.corpus_tools.dialogue import Dialogue, Turn, gather
from otklik.corpus_tools.subtitles import speaker_change
from otklik.corpus_tools.subtitles.cues import LONGEST_PAUSE_MS, Cue, utterances

SURE = 0.72


def dialogues(cues: Iterable[Cue]) -> Iterator[Dialogue]:
    return gather(_turns(utterances(cues)))


def _turns(said: list[Cue]) -> Iterator[Turn | None]:
    yield from (Turn(first.text, first.speaker, first.number) for first in said[:1])
    for (previous, cue), chance in zip(pairwise(said), speaker_change.chances(said), strict=True):
        marked = (previous.speaker and cue.speaker) or (cue.dashed and previous.number == cue.number)
        if cue.start - previous.end > LONGEST_PAUSE_MS or not (marked or chance >= (0.5 if cue.dashed else SURE)):
            yield None
        yield Turn(cue.text, cue.speaker, cue.number)
