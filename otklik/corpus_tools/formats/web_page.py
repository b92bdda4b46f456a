"""Stories saved as HTML, from AO3, samlib or anywhere else."""

import re
from collections.abc import Iterator, Mapping
from typing import IO

from otklik.corpus_tools import markup
from otklik.corpus_tools.dialogue import Dialogue, Options
from otklik.corpus_tools.prose import fan_fiction, scenes
from otklik.corpus_tools.prose.paragraphs import Paragraph
from otklik.files import read_text

SUFFIXES = (".html", ".htm", ".shtml", ".xhtml")

_UNREAD = frozenset(
    {"head", "script", "style", "noscript", "nav", "aside", "footer", "select", "textarea", "sup", "rt"}
)
_AO3_EXTRAS = frozenset({"preface", "afterword", "notes", "summary", "feedback"})
_SAMLIB_STORY = re.compile(r"<!-{2,40} ?Собственно произведение ?-{2,40}>")


def read(stream: IO[bytes], options: Options) -> Iterator[Dialogue]:
    return scenes.dialogues(fan_fiction.story(page_paragraphs(read_text(stream))))


def page_paragraphs(text: str) -> list[Paragraph]:
    if opening := _SAMLIB_STORY.search(text):  # it runs to the next comment made of dashes
        text = text[opening.end() :].partition("<!-----")[0]
    return markup.html_paragraphs(text, _is_outside_the_story)


def _is_outside_the_story(tag: str, attributes: Mapping[str, str]) -> bool:
    names = {*attributes.get("class", "").split(), attributes.get("id", "")}
    return tag in _UNREAD or (tag == "blockquote" and "userstuff" in names) or not names.isdisjoint(_AO3_EXTRAS)
