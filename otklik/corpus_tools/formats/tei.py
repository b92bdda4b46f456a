"""Plays in TEI, as DraCor publishes them."""

import re
from collections.abc import Iterator
from typing import IO

from otklik.corpus_tools.dialogue import Dialogue, Gender, Options, Turn, gather
from otklik.corpus_tools.markup import Element, local_name, parse_xml
from otklik.errors import BadFile
from otklik.files import read_text
from otklik.text import clean

SUFFIXES = (".xml", ".tei")

_XML_ID = "{http://www.w3.org/XML/1998/namespace}id"
_GENDERS: dict[str, Gender] = {"FEMALE": "female", "F": "female", "MALE": "male", "M": "male"}
_UNSPOKEN = frozenset({"speaker", "stage", "note", "head", "fw"})
_BLOCKS = frozenset({"p", "l", "lg", "lb", "ab"})
_SPACE_BEFORE_PUNCTUATION = re.compile(r" (?=[,.;:!?](?: |$))")
_LEFT_BY_A_DIRECTION = re.compile(r"^[.,:;] |(?<=[.!?…])\s\.(?!\.)")


def read(stream: IO[bytes], options: Options) -> Iterator[Dialogue]:
    root = parse_xml(read_text(stream))
    if not local_name(root.tag).lower().startswith("tei"):
        raise BadFile(f"XML that is not TEI, FB2 or OPUS subtitles: its root is <{local_name(root.tag)}>")
    return gather(_turns(root))


def _turns(root: Element) -> Iterator[Turn | None]:
    cast = {
        f"#{person.get(_XML_ID)}": clean(_spoken(name))
        for person in root.iter("{*}person", "{*}personGrp")
        if (name := next(person.iter("{*}persName", "{*}name"), None)) is not None
    }
    genders = {f"#{each.get(_XML_ID)}": _GENDERS.get(each.get("sex", "").upper()) for each in root.iter("{*}person")}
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
            yield Turn(text, speaker or None, speech.sourceline or 0, genders.get(speech.get("who", "")))  # type: ignore[arg-type]


def _spoken(element: Element) -> str:
    parts = [element.text or ""]
    for child in element:
        name = local_name(child.tag)
        text = "" if name in _UNSPOKEN else _spoken(child)
        parts += [f" {text} " if name in _BLOCKS or name == "stage" else text, child.tail or ""]
    return "".join(parts)
