"""Plays in TEI, as DraCor publishes them."""

import re
from collections.abc import Iterator
from typing import IO

from lxml import etree

from otklik.corpus_tools.dialogue import Dialogue, Turn, gather
from otklik.errors import BadFile
from otklik.files import read_text
from otklik.text import clean

SUFFIXES = (".xml", ".tei")

_XML_ID = "{http://www.w3.org/XML/1998/namespace}id"
_UNSPOKEN = frozenset({"speaker", "stage", "note", "head", "fw"})
_BLOCKS = frozenset({"p", "l", "lg", "lb", "ab"})
_SPACE_BEFORE_PUNCTUATION = re.compile(r" (?=[,.;:!?](?: |$))")
_LEFT_BY_A_DIRECTION = re.compile(r"^[.,:;] |(?<=[.!?…])\s\.(?!\.)")


def read(stream: IO[bytes]) -> Iterator[Dialogue]:
    # Editors re-save a file without touching the encoding that its declaration names.
    parser = etree.XMLParser(encoding="utf-8", resolve_entities="internal", remove_comments=True, remove_pis=True)  # type: ignore[arg-type]
    try:
        root = etree.fromstring(read_text(stream).lstrip().encode(), parser)
    except etree.XMLSyntaxError as error:
        raise BadFile(f"broken XML: {error.msg}") from None
    if not _name(root).lower().startswith("tei"):
        raise BadFile(f"XML that is not a TEI play: its root is <{_name(root)}>")
    return gather(_turns(root))


def _turns(root: etree._Element) -> Iterator[Turn | None]:
    cast = {
        f"#{person.get(_XML_ID)}": clean(_spoken(name))
        for person in root.iter("{*}person", "{*}personGrp")
        if (name := next(person.iter("{*}persName", "{*}name"), None)) is not None
    }
    scene = None
    for speech in root.iter("{*}sp"):
        division = next(speech.iterancestors("{*}div", "{*}div1", "{*}div2", "{*}div3", "{*}body"), None)
        if division is not scene:
            scene = division
            yield None
        label = speech.find("{*}speaker")
        speaker = cast.get(speech.get("who", "")) or ("" if label is None else clean(_spoken(label)).strip(" .:"))
        text = _SPACE_BEFORE_PUNCTUATION.sub("", _LEFT_BY_A_DIRECTION.sub("", clean(_spoken(speech))))
        if any(map(str.isalnum, text)):
            yield Turn(text, speaker or None, speech.sourceline or 0)  # type: ignore[arg-type]


def _spoken(element: etree._Element) -> str:
    parts = [element.text or ""]
    for child in element:
        name = _name(child)
        text = "" if name in _UNSPOKEN else _spoken(child)
        parts += [f" {text} " if name in _BLOCKS or name == "stage" else text, child.tail or ""]
    return "".join(parts)


def _name(element: etree._Element) -> str:
    return str(element.tag).rpartition("}")[2]
