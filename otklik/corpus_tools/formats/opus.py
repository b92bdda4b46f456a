"""OPUS OpenSubtitles XML, raw or tokenised."""

import re
from collections.abc import Iterator
from typing import IO

from otklik.corpus_tools import markup
from otklik.corpus_tools.dialogue import Dialogue, Options
from otklik.corpus_tools.subtitles import turns
from otklik.corpus_tools.subtitles.cues import Cue, milliseconds
from otklik.files import read_text
from otklik.text import clean

SUFFIXES = (".xml",)

_SPACED = re.compile(r" (?=[,.!?…:;)])|(?<=\() ")
_CLOCK = re.compile(r"(\d{1,3}):(\d\d):(\d\d)(?:[.,](\d{1,3}))?")


def recognises(head: str) -> bool:
    return "<document" in head and "<s " in head


def read(stream: IO[bytes], options: Options) -> Iterator[Dialogue]:
    return turns.dialogues(_cues(markup.parse_xml(read_text(stream))))


def _cues(document: markup.Element) -> Iterator[Cue]:
    """An element is a sentence, with marks where cues start and end. The sentences of one cue are put together."""
    cue: Cue | None = None
    now = 0
    for number, sentence in enumerate(document.iter("s"), 1):
        text = _SPACED.sub("", clean(" ".join(map(str, sentence.itertext()))))
        marks = [(mark.get("id", ""), _CLOCK.match(mark.get("value", ""))) for mark in sentence.iter("time")]
        times = [(id, milliseconds(*clock.group(1, 2, 3, 4))) for id, clock in marks if clock]
        if cue is None or (times and times[0][0].endswith("S")):
            if cue:
                yield cue
            now = times[0][1] if times else now
            cue = Cue("", now, now, number, italic=sentence.get("emphasis") == "true")
        cue.text = f"{cue.text}\n{text}"[-10_000:]
        cue.end = now = times[-1][1] if times else now
    if cue:
        yield cue
