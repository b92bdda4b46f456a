"""Plays and scripts typed as «Имя: реплика» or «ИМЯ. Реплика»."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import IO

from otklik.corpus_tools.dialogue import Dialogue, Options, Turn, gather
from otklik.corpus_tools.prose import fan_fiction
from otklik.corpus_tools.prose.paragraphs import DASHES
from otklik.files import read_lines
from otklik.text import clean

SUFFIXES = (".txt", ".md")

_LINE = re.compile(
    r"(?:([А-ЯЁA-Z][\w.-]{0,25}(?: [\w.-]{1,25}){0,2}?) ?(?:\([^()]*\))?:"
    r"|([А-ЯЁ][А-ЯЁ -]{1,30}?) ?(?:\([^()]*\))?\.) *(.*)"
)
_DIRECTION = re.compile(r" ?(?:\([^()]*\)|\[[^\[\]]*\])\.?")
_SCENE = re.compile(r"[\W_]*$|(?i:(?:действие|акт|сцена|картина|явление|эпизод|инт|нат)\b|занавес)")


def recognises(head: str) -> bool:
    lines = [line for line in map(_plain, head.splitlines()[:400]) if line]
    found = [
        each
        for line in lines
        if (each := _LINE.match(line)) and not fan_fiction.LABEL.match(line) and not _SCENE.match(line)
    ]
    names = Counter(each[1] or each[2] for each in found)
    recurring = sum(count for count in names.values() if count > 1)
    dashed = sum(line[0] in DASHES for line in lines)
    return len(names) > 1 and len(found) > dashed and (len(found) >= 0.6 * len(lines) or recurring >= 0.3 * len(lines))


def read(stream: IO[bytes], options: Options) -> Iterator[Dialogue]:
    return gather(_turns(stream))


def _plain(line: str) -> str:
    """Without the Markdown that makes a name bold or a line a heading."""
    return clean(line.replace("**", "").lstrip("#"))


def _turns(stream: IO[bytes]) -> Iterator[Turn | None]:
    speaker, awaiting = None, False
    for number, line in enumerate(map(_plain, read_lines(stream)), 1):
        if not line:
            speaker = speaker if awaiting else None  # what follows a blank line without a name is a direction
            continue
        if _SCENE.match(line) or fan_fiction.LABEL.match(line):
            speaker = None
            yield None
            continue
        if found := _LINE.match(line):
            speaker, line = (found[1] or found[2]).strip(), found[3]
        text = clean(_DIRECTION.sub("", line)).lstrip(DASHES + " ")
        awaiting = bool(found) and not text
        if speaker and any(map(str.isalnum, text)):
            yield Turn(text, speaker.title() if speaker.isupper() else speaker, number)
