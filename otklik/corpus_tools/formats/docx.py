"""Word documents."""

import re
from collections.abc import Iterator
from typing import IO

from otklik.corpus_tools import markup
from otklik.corpus_tools.archives import Package
from otklik.corpus_tools.dialogue import Dialogue, Options
from otklik.corpus_tools.prose import fan_fiction, scenes
from otklik.corpus_tools.prose.paragraphs import Paragraph, scene_break
from otklik.text import clean

SUFFIXES = (".docx",)

_W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
_MARKS = {"br": "\n", "cr": "\n", "tab": " ", "noBreakHyphen": "-"}
_HEADING = re.compile(r"(?i)heading|title|заголовок|\d$")  # Russian Word calls its heading styles 1, 2 and 3


def read(stream: IO[bytes], options: Options) -> Iterator[Dialogue]:
    document = markup.parse_xml(Package(stream).text("word/document.xml"))
    return scenes.dialogues(fan_fiction.story(_paragraphs(document)))


def _paragraphs(document: markup.Element) -> Iterator[Paragraph]:
    blanks = 0
    for number, paragraph in enumerate(document.iter(f"{_W}p"), 1):
        style = paragraph.find(f"{_W}pPr/{_W}pStyle")
        if style is not None and _HEADING.match(style.get(f"{_W}val", "")):
            yield scene_break()
            continue
        parts = paragraph.iter(f"{_W}t", *(_W + mark for mark in _MARKS))
        text = "".join(_MARKS.get(markup.local_name(part.tag), part.text or "") for part in parts)
        # Word turns a typed dash into a list's bullet, which is then no longer in the text.
        dash = "— " if paragraph.find(f"{_W}pPr/{_W}numPr") is not None else ""
        for line in filter(None, map(clean, text.split("\n"))):
            yield Paragraph(dash + line, number, blanks)
            dash = ""
        blanks = 0 if text.strip() else blanks + 1
