"""Lines of plain text to paragraphs, undoing hard wrapping."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from otklik.text import clean

DASHES = "-‐‑‒–—―−"
_WRAP_WIDTHS = range(45, 121)  # a line of this length may have been cut by the margin and not by the author
_SENTENCE_ENDS = tuple('.!?…:»")”')
_RUN_OF_SPACES = re.compile(r'[ \xa0\t](?<=[.!?…:»"*].)[ \xa0\t]{2,}(?=\S)')
_BROKEN_WORD = re.compile(r"[а-яё]-$")
_HYPHENATED_HEAD = re.compile(r"\b[кК]о[ей]-$")
_HYPHENATED_TAIL = re.compile(r"(то|нибудь|либо|ка|с|таки|за|под)\b")


@dataclass(slots=True)
class Paragraph:
    text: str
    line: int
    gap: int  # blank lines before it


def scene_break() -> Paragraph:
    """For formats that mark one by structure."""
    return Paragraph("* * *", 0, 0)


def _unpasted(lines: Iterable[str]) -> Iterator[tuple[int, str]]:
    """Numbered lines. Text pasted from a page can have runs of spaces where its paragraphs ended."""
    for number, line in enumerate(lines, 1):
        if len(line) > _WRAP_WIDTHS.stop and _RUN_OF_SPACES.search(line):
            yield from ((number, part) for part in _RUN_OF_SPACES.split(line))
        else:
            yield number, line


def paragraphs(lines: Iterable[str]) -> Iterator[Paragraph]:
    parts: list[str] = []
    start = gap = blanks = first_indent = previous_width = 0
    for number, line in _unpasted(lines):
        text = clean(line)
        if not text:
            blanks += 1
            continue
        indent = len((spaced := line.expandtabs(4)).rstrip()) - len(spaced.strip())
        if parts and _continues(parts[-1], text, previous_width in _WRAP_WIDTHS, indent <= first_indent - 2, blanks):
            if _BROKEN_WORD.search(parts[-1][-2:]) and text[0].islower():
                hyphenated = _HYPHENATED_HEAD.search(parts[-1][-6:]) or _HYPHENATED_TAIL.match(text)
                parts[-1] = parts[-1] if hyphenated else parts[-1][:-1]
            else:
                parts.append(" ")
            parts.append(text)
        else:
            if parts:
                yield Paragraph("".join(parts), start, gap)
            parts, start, gap, first_indent = [text], number, blanks, indent
        blanks, previous_width = 0, len(line.strip())
    if parts:
        yield Paragraph("".join(parts), start, gap)


def _continues(previous: str, text: str, previous_is_full: bool, outdented: bool, blanks: int) -> bool:
    lower_case = text.lstrip(DASHES + " ")[:1].islower()
    unfinished = not previous.endswith(_SENTENCE_ENDS)
    if blanks > 1:
        return False
    if text[0] in DASHES:  # a new speech, unless the margin happened to fall before a dash
        return (outdented and (lower_case or previous_is_full)) or (lower_case and previous.endswith(","))
    if blanks:  # some files have a blank line after every wrapped line
        return previous_is_full and (outdented or (unfinished and lower_case))
    return lower_case or (previous_is_full and (outdented or unfinished))
