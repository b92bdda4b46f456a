"""Stories in Markdown, where a dash opens speech and not a list."""

import html
import re
from collections.abc import Iterator
from typing import IO

from otklik.corpus_tools.dialogue import Dialogue, Options
from otklik.corpus_tools.prose import fan_fiction, scenes
from otklik.corpus_tools.prose.paragraphs import paragraphs, scene_break
from otklik.files import read_lines

SUFFIXES = (".md", ".markdown")

_MARKUP = re.compile(
    r"^(?: ?>)+ ?|!\[[^\[\]]*\]\([^()]*\)|\[\^\w+\]|<[^<>]*>|(?<!\\)(?:[*`]+|~~|(?<!\w)_{1,3}|_{1,3}(?!\w))|\\(?=\W)"
)
_LINK = re.compile(r"\[([^\[\]]*)\]\([^()]*\)")
_BREAK = re.compile(r" {0,3}(?:#{1,6} |[-*_= ]{3,}$)")


def read(stream: IO[bytes], options: Options) -> Iterator[Dialogue]:
    return scenes.dialogues(fan_fiction.story(paragraphs(_plain_lines(stream))))


def _plain_lines(stream: IO[bytes]) -> Iterator[str]:
    in_code = False
    for line in read_lines(stream):
        fence = line.startswith(("```", "~~~"))
        in_code ^= fence
        if fence or in_code or (line.strip() and _BREAK.match(line)):
            yield scene_break().text
        else:
            yield html.unescape(_LINK.sub(r"\1", _MARKUP.sub("", line)))
