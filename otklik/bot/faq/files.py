"""Reading a FAQ file of any kind, and writing one."""

import re
import zipfile
import zlib
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import PurePath
from typing import IO

from otklik.bot.faq.entries import Entry
from otklik.bot.faq.from_table import table_entries
from otklik.bot.faq.from_yaml import yaml_entries
from otklik.bot.faq.topics import Topic
from otklik.errors import BadFile
from otklik.files import read_text
from otklik.tables import read_sheets, write_csv

_RECALCULATE = "some formulas have no saved value and read as empty: open it in Excel or LibreOffice and save it again"
# A cell with a formula and no value. One whose value really is the empty text has t="str".
_UNCALCULATED = re.compile(rb'<c (?![^<>]*t="str")[^<>]*><f\b[^<>]*>(?:[^<]*</f>)?(?:<v ?/>|<v></v>)?</c>')


def read_faq(name: str, stream: IO[bytes], fill_down: bool, note: Callable[[str], None]) -> list[Entry]:
    if PurePath(name).suffix.lower() in (".yaml", ".yml"):
        entries = list(yaml_entries(read_text(stream)))
    else:
        entries = _from_table(stream, fill_down, note)
    if not entries:
        raise BadFile("it has no questions and answers")
    return entries


def write_faq(topics: Iterable[Topic]) -> bytes:
    return write_csv(
        [("Вопрос", "Ответ"), *((question, topic.answer) for topic in topics for question in topic.questions)]
    )


def _from_table(stream: IO[bytes], fill_down: bool, note: Callable[[str], None]) -> list[Entry]:
    sheets, uncalculated = read_sheets(stream), _has_uncalculated_formulas(stream)
    try:
        entries = list(table_entries(sheets, fill_down, note))
    except BadFile as error:
        raise BadFile(f"{error}; {_RECALCULATE}" if uncalculated else str(error)) from None
    if uncalculated:
        note(_RECALCULATE)
    return entries


def _has_uncalculated_formulas(stream: IO[bytes]) -> bool:
    """A script that writes XLSX leaves them so, and the reader can't tell them from empty cells."""
    with suppress(zipfile.BadZipFile, zlib.error, RuntimeError), zipfile.ZipFile(stream) as book:
        sheets = (book.read(name) for name in book.namelist() if name.startswith("xl/worksheets/"))
        return any(map(_UNCALCULATED.search, sheets))
    return False
