"""Parsing XML and HTML without expanding entities or reaching outside the file."""

import html.entities
import re
from collections.abc import Callable, Mapping
from typing import Any

from lxml import etree

from otklik.corpus_tools.prose.paragraphs import Paragraph, paragraphs, scene_break
from otklik.errors import BadFile
from otklik.text import clean

Element = etree._Element

_AMPERSAND = re.compile(r"&(?!#|(?:amp|lt|gt|quot|apos);)(\w{1,32};)?")
_SELF_CLOSED = re.compile(r"<(title|script|style|textarea|iframe)\b[^<>]*/>", re.IGNORECASE)
_FOOTNOTE = re.compile(r"\[\d{1,4}]")
_BLOCKS = frozenset("p br div dd dt li tr td blockquote v stanza poem cite pre".split())
_BREAKS = frozenset("h1 h2 h3 h4 h5 h6 hr section article body title subtitle".split())

Skip = Callable[[str, Mapping[str, str]], bool]


def parse_xml(text: str) -> Element:
    root: Element = _parse(_xml_bytes(text), etree.XMLParser, remove_comments=True, remove_pis=True)
    return root


def local_name(tag: object) -> str:
    return str(tag).rpartition("}")[2]


def xml_paragraphs(text: str, skip: Skip) -> list[Paragraph]:
    return list(_parse(_xml_bytes(text), etree.XMLParser, target=_Blocks(skip)))


def html_paragraphs(text: str, skip: Skip) -> list[Paragraph]:
    data = _SELF_CLOSED.sub("", text).strip().encode()
    return list(_parse(data, etree.HTMLParser, target=_Blocks(skip))) if data else []


def _xml_bytes(text: str) -> bytes:
    """As UTF-8, because editors re-save a file without touching its declaration. Books use HTML's entities freely."""
    if "<!ENTITY" in text:
        raise BadFile("XML that declares its own entities, which can be used to exhaust memory or read other files")
    return (
        _AMPERSAND.sub(lambda found: html.escape(html.entities.html5.get(found[1] or "", found[0])), text)
        .lstrip()
        .encode()
    )


def _parse(data: bytes, parser: Callable[..., Any], **options: object) -> Any:
    try:
        return etree.fromstring(data, parser(encoding="utf-8", **options))
    except etree.XMLSyntaxError as error:
        raise BadFile(f"broken XML: {error.msg}") from None


class _Blocks:
    """An lxml parser target that collects paragraphs. It builds no tree, so unclosed tags can nest without limit."""

    def __init__(self, skip: Skip) -> None:
        self._skip, self._skipping = skip, 0
        self._text: list[str] = []
        self._paragraphs: list[Paragraph] = []

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        self._end_block(name := local_name(tag), opening=True)
        self._skipping += bool(self._skipping or self._skip(name, attributes))

    def end(self, tag: str) -> None:
        self._end_block(local_name(tag), opening=False)
        self._skipping -= bool(self._skipping)

    def data(self, text: str) -> None:
        if not self._skipping:
            self._text.append(text)

    def close(self) -> list[Paragraph]:
        self._end_block("body", opening=False)
        return self._paragraphs

    def _end_block(self, name: str, opening: bool) -> None:
        if name not in _BLOCKS and name not in _BREAKS:
            return
        text, self._text = _FOOTNOTE.sub("", "".join(self._text)), []
        texts = (
            [each.text for each in paragraphs(text.splitlines())] if name == "pre" and not opening else [clean(text)]
        )
        for each in filter(None, texts):
            self._paragraphs.append(Paragraph(each, len(self._paragraphs) + 1, 0))
        if name in _BREAKS:
            self._paragraphs.append(scene_break())
