"""EPUB, in the order of its spine."""

import posixpath
from collections.abc import Iterator
from typing import IO
from urllib.parse import unquote

from otklik.corpus_tools import markup
from otklik.corpus_tools.archives import Package
from otklik.corpus_tools.dialogue import Dialogue, Options
from otklik.corpus_tools.formats.web_page import page_paragraphs
from otklik.corpus_tools.prose import scenes
from otklik.corpus_tools.prose.paragraphs import Paragraph, scene_break
from otklik.errors import BadFile

SUFFIXES = (".epub",)


def read(stream: IO[bytes], options: Options) -> Iterator[Dialogue]:
    return scenes.dialogues(_paragraphs(Package(stream)))


def _paragraphs(book: Package) -> Iterator[Paragraph]:
    rootfile = markup.parse_xml(book.text("META-INF/container.xml")).find(".//{*}rootfile")
    if rootfile is None:
        raise BadFile("its container names no package")
    package = markup.parse_xml(book.text(path := unquote(rootfile.get("full-path", ""))))
    pages = {
        item.get("id"): item.get("href", "") for item in package.iter("{*}item") if "html" in item.get("media-type", "")
    }
    spine = [item.get("idref") for item in package.iter("{*}itemref") if item.get("linear") != "no"]
    passed = 0
    for href in dict.fromkeys(pages[id] for id in spine if id in pages):
        name = posixpath.normpath(posixpath.join(posixpath.dirname(path), unquote(href))).lstrip("/")
        page = page_paragraphs(book.text(name))
        yield from (Paragraph(paragraph.text, passed + paragraph.line, 0) for paragraph in page)
        yield scene_break()
        passed += len(page)
