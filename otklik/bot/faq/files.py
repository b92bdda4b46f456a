"""Reading a FAQ file of any kind, and writing one."""

from collections.abc import Callable, Iterable
from pathlib import PurePath
from typing import IO

from otklik.bot.faq.entries import Entry
from otklik.bot.faq.from_table import table_entries
from otklik.bot.faq.from_yaml import yaml_entries
from otklik.bot.faq.topics import Topic
from otklik.errors import BadFile
from otklik.files import read_text
from otklik.tables import read_sheets, write_csv


def read_faq(name: str, stream: IO[bytes], fill_down: bool, note: Callable[[str], None]) -> list[Entry]:
    if PurePath(name).suffix.lower() in (".yaml", ".yml"):
        entries = list(yaml_entries(read_text(stream)))
    else:
        entries = list(table_entries(read_sheets(stream), fill_down, note))
    if not entries:
        raise BadFile("it has no questions and answers")
    return entries


def write_faq(topics: Iterable[Topic]) -> bytes:
    return write_csv(
        [("Вопрос", "Ответ"), *((question, topic.answer) for topic in topics for question in topic.questions)]
    )
