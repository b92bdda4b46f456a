"""Cues to utterances: rubbish dropped, two-voice cues split, and sentences joined across cues."""

import html
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

from otklik.corpus_tools.prose.paragraphs import DASHES
from otklik.text import clean

LONGEST_PAUSE_MS = 5000  # a longer silence ends a conversation

_CAPTION = re.compile(r"\[[^\[\]]*\]|\([^()]*\)|<[^<>]*>|\{[^{}]*\}|`")
_NOT_SPEECH = re.compile(
    r"[♪♫]|https?://|www\.|^(?:субтитры|перевод|переводчик|редактура|тайминг|примечание|прим)\b.{0,20}:", re.I
)
_LABEL = re.compile(r"([А-ЯЁ][А-ЯЁ -]{1,30}): (?=.)")  # «ДЖОН: Стой!»
_HANGING_WORD = re.compile(r" (?:[вскуои]|на|из|от|до|по|за|для|про|без|со|ко)$")
_SECOND_VOICE = re.compile(rf"(?:\n|(?<=[.!?…]) ) ?[{DASHES}]+ *")
_CARRIED_OVER = re.compile(r"(?:\.\.\.|…) (?:\.\.\.|…) ?")
_CLOCK = r"(?:(-?\d{1,3}):)?(\d\d?):(\d\d)(?:[.,](\d{1,3}))?"
TIMING = re.compile(rf"\s*{_CLOCK}\s*(?:-->|,)\s*{_CLOCK}(?!\d)")


@dataclass(slots=True)
class Cue:
    text: str  # with line breaks and tags
    start: int  # milliseconds
    end: int
    number: int
    speaker: str | None = None
    italic: bool = False
    dashed: bool = False  # the subtitler marked it as a new voice


def milliseconds(hours: str | None, minutes: str, seconds: str, fraction: str | None) -> int:
    return ((int(hours or 0) * 60 + int(minutes)) * 60 + int(seconds)) * 1000 + int((fraction or "").ljust(3, "0"))


def utterances(cues: Iterable[Cue]) -> list[Cue]:
    sentences: list[list[Cue]] = []
    for voice in _voices(cues):
        if sentences and _continues(sentences[-1][-1], voice):
            sentences[-1].append(voice)
        else:
            sentences.append([voice])
    texts = (clean(_CARRIED_OVER.sub(" ", " ".join(part.text for part in parts))) for parts in sentences)
    return [replace(parts[0], text=text, end=parts[-1].end) for parts, text in zip(sentences, texts, strict=True)]


def _voices(cues: Iterable[Cue]) -> Iterator[Cue]:
    shown: list[str] = []
    shown_until = 0
    for cue in sorted(cues, key=lambda cue: cue.start):
        lines = list(filter(None, map(clean, html.unescape(_CAPTION.sub("", cue.text)).split("\n"))))
        # Rolling captions show the last lines again above the new one, and layered copies draw one line twice.
        if cue.start - shown_until <= 20 and (cue.start < shown_until or len(lines) + len(shown) > 2):
            repeated = next((n for n in range(min(len(lines), 3), 0, -1) if lines[:n] == shown[-n:]), 0)
        else:
            repeated = 0
        if lines:
            shown, shown_until = lines, cue.end
        if (text := "\n".join(lines[repeated:])) and not _NOT_SPEECH.search(text):
            yield from _split(cue, text)


def _split(cue: Cue, text: str) -> Iterator[Cue]:
    first, *others = _SECOND_VOICE.split(text.lstrip(DASHES))
    if others and text[0] not in DASHES and not first.endswith(tuple(".!?…")):
        first, others = text, []  # a dash inside a sentence that wrapped there
    for index, voice in enumerate(map(clean, (first, *others))):
        speaker = None if others else cue.speaker
        if label := _LABEL.match(voice):
            voice, speaker = voice[label.end() :], label[1].strip().title()
        if any(map(str.isalnum, voice)):
            yield replace(cue, text=voice, speaker=speaker, dashed=index > 0 or text[0] in DASHES)


def _continues(previous: Cue, cue: Cue) -> bool:
    if cue.dashed or previous.speaker != cue.speaker or cue.start - previous.end > LONGEST_PAUSE_MS:
        return False
    if previous.text.endswith((",", ":", ";", *DASHES)) or _HANGING_WORD.search(previous.text[-6:]):
        return True
    return cue.text.lstrip(".… ")[:1].islower() and not previous.text.endswith(("?", "!"))
