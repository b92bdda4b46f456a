"""Prose, and lists of dash-led lines with blank lines between dialogues."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import IO

from otklik.corpus_tools.dialogue import Dialogue, Turn, gather
from otklik.corpus_tools.paragraphs import DASHES, Paragraph, paragraphs
from otklik.corpus_tools.speech import Speech, find_speech, named_speaker
from otklik.files import read_lines

SUFFIXES = (".txt",)

LONGEST_ASIDE = 300  # characters of narration that one conversation can span
_LAYOUT_SAMPLE = 300  # paragraphs
_SCENE_BREAK = re.compile(r"[\W_]*$|[=*#]{2}|[IVXLC\d]+\.?$|(?i:глава|часть|книга|пролог|эпилог)\b.{0,80}$")
_GOES_ON = re.compile(r"(?:продолж|добав|прибав|присовокуп)\w*л(а?)\b(?: (она?)\b)?")
_FIRST_VERB = re.compile(r"\w+л(а?)(?:с[ья])?\b")


def read(stream: IO[bytes]) -> Iterator[Dialogue]:
    rest = paragraphs(read_lines(stream))
    head = list(islice(rest, _LAYOUT_SAMPLE))
    return gather(_turns(chain(head, rest), _parting_gap(head)))


def _parting_gap(head: list[Paragraph]) -> int | None:
    """In a list of dialogues, the fewest blank lines that part two of them. None for prose, where they mean nothing."""
    dashed = [paragraph for paragraph in head if paragraph.text[0] in DASHES]
    speeches = [speech for paragraph in dashed if (speech := find_speech(paragraph.text))]
    titles = 1 + len(head) // 10
    if len(dashed) < max(2, len(head) - titles) or sum(bool(s.remark) for s in speeches) > len(dashed) / 5:
        return None
    return min(paragraph.gap for paragraph in dashed[1:]) + 1


def _turns(text: Iterable[Paragraph], parting_gap: int | None) -> Iterator[Turn | None]:
    """Turns, with None wherever a conversation ends."""
    run: list[Turn] = []  # one speaker's consecutive paragraphs
    last: Speech | None = None
    asides: list[str] = []
    for paragraph in text:
        speech = find_speech(paragraph.text)
        if speech and speech.quoted and not speech.remark and not _quoted_alone_is_speech(last, speech):
            speech = None
        if speech is None:
            asides = [*asides[:1], paragraph.text]
            continue
        if _ends_conversation(asides) or (parting_gap is not None and paragraph.gap >= parting_gap):
            yield from _joined(run)
            yield None
            run = []
        elif not (last and _same_speaker_goes_on(last, speech, asides)):
            yield from _joined(run)
            run = []
        run.append(Turn(speech.text, named_speaker(speech.remark), paragraph.line))
        last, asides = speech, []
    yield from _joined(run)


def _joined(run: list[Turn]) -> Iterator[Turn]:
    if run:
        speaker = next((turn.speaker for turn in run if turn.speaker), None)
        yield Turn(" ".join(turn.text for turn in run), speaker, run[0].line)


def _quoted_alone_is_speech(last: Speech | None, speech: Speech) -> bool:
    """Where speech opens with dashes, a paragraph in quotation marks is a thought, a letter or a title."""
    return (last is None or last.quoted) and speech.text.endswith(tuple(".!?…"))


def _ends_conversation(asides: list[str]) -> bool:
    return len(asides) > 1 or any(len(aside) > LONGEST_ASIDE or _SCENE_BREAK.match(aside) for aside in asides)


def _same_speaker_goes_on(last: Speech, speech: Speech, asides: list[str]) -> bool:
    """«— …, — сказала Нина» and then «— …, — добавила она»."""
    if not (goes_on := _GOES_ON.match(speech.remark)):
        return False
    earlier_verb = _FIRST_VERB.search(last.remark)
    same_gender = earlier_verb is not None and earlier_verb[1] == goes_on[1]
    return (bool(asides) and (same_gender or not earlier_verb)) or (same_gender and bool(goes_on[2]))
