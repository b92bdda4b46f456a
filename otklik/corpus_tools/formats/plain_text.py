"""Prose, and lists of dash-led lines with blank lines between dialogues."""

from collections.abc import Iterator
from itertools import chain, islice
from typing import IO

from otklik.corpus_tools.dialogue import Dialogue, Options
from otklik.corpus_tools.prose import fan_fiction, scenes
from otklik.corpus_tools.prose.paragraphs import DASHES, Paragraph, paragraphs
from otklik.corpus_tools.prose.speech import find_speech
from otklik.files import read_lines

SUFFIXES = (".txt",)

_LAYOUT_SAMPLE = 300  # paragraphs


def read(stream: IO[bytes], options: Options) -> Iterator[Dialogue]:
    rest = fan_fiction.story(paragraphs(read_lines(stream)))
    head = list(islice(rest, _LAYOUT_SAMPLE))
    return scenes.dialogues(chain(head, rest), _parting_gap(head))


def _parting_gap(head: list[Paragraph]) -> int | None:
    """In a list of dialogues, the fewest blank lines that part two of them. None for prose, where they mean nothing."""
    dashed = [paragraph for paragraph in head if paragraph.text[0] in DASHES]
    titles = 1 + len(head) // 10
    if len(dashed) < max(2, len(head) - titles):
        return None
    remarks = sum(bool(speech.remark) for paragraph in dashed if (speech := find_speech(paragraph.text)))
    return None if remarks > len(dashed) / 5 else min(paragraph.gap for paragraph in dashed[1:]) + 1
