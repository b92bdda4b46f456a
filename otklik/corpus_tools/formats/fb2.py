"""FictionBook."""

from collections.abc import Iterator, Mapping
from typing import IO

from otklik.corpus_tools import markup
from otklik.corpus_tools.dialogue import Dialogue, Options
from otklik.corpus_tools.prose import fan_fiction, scenes
from otklik.errors import BadFile
from otklik.files import read_text

SUFFIXES = (".fb2", ".xml")


def recognises(head: str) -> bool:
    return "<FictionBook" in head


def read(stream: IO[bytes], options: Options) -> Iterator[Dialogue]:
    text = read_text(stream)
    if not recognises(text):
        raise BadFile("not an FB2 book: it has no <FictionBook>")
    return scenes.dialogues(fan_fiction.story(markup.xml_paragraphs(text, _is_outside_the_story)))


def _is_outside_the_story(tag: str, attributes: Mapping[str, str]) -> bool:
    is_notes = (tag == "body" and attributes.get("name") in ("notes", "comments")) or attributes.get("type") == "note"
    return is_notes or tag in ("description", "binary", "stylesheet", "epigraph", "annotation", "sup")
