"""Text normalisation shared by mining, ranking and choosing a reply."""

import re
import threading
import unicodedata
from functools import cache, lru_cache
from typing import Any

import Stemmer

EMOJI = "\U0001f300-\U0001faff\u2600-\u27bf"  # for a character class

_INVISIBLE = re.compile("[\x00-\x08\x0e-\x1b\x7f-\x84\x86-\x9f\xad\u200b\u200e\u200f\u2060\ufeff\ud800-\udfff]")
_UNSTORABLE = re.compile("[\x00-\x08\x0e-\x1f\x7f\ud800-\udfff]")
_WORD = re.compile(r"[^\W_]+")
_NUMBER = re.compile(r"[0-9](?<![0-9]{2})[0-9]{0,2}(?![0-9])")
_UNITS = (
    ",один,два,три,четыре,пять,шесть,семь,восемь,девять,десять,одиннадцать,двенадцать,тринадцать,четырнадцать,"
    "пятнадцать,шестнадцать,семнадцать,восемнадцать,девятнадцать"
).split(",")
_TENS = ",,двадцать,тридцать,сорок,пятьдесят,шестьдесят,семьдесят,восемьдесят,девяносто".split(",")
_HUNDREDS = ",сто,двести,триста,четыреста,пятьсот,шестьсот,семьсот,восемьсот,девятьсот".split(",")
_stemmer = Stemmer.Stemmer("russian", 0)
_stemmer_lock = threading.Lock()  # a Stemmer is not thread-safe


def clean(text: str) -> str:
    """One line with single spaces, without control characters, stress marks or anything a database refuses."""
    line = " ".join(text.split())
    if line.isprintable() and "\u0301" not in line:  # nearly always, and it spares the slow pattern
        return unicodedata.normalize("NFC", line)
    return " ".join(unicodedata.normalize("NFC", _INVISIBLE.sub("", line)).replace("\u0301", "").split())


def clean_lines(text: str) -> str:
    """Word for word, with its line breaks, less only what a database refuses."""
    return _UNSTORABLE.sub("", text.replace("\r\n", "\n").replace("\r", "\n")).strip()


def fold(text: str) -> str:
    return text.lower().replace("ё", "е")


def in_case_of(model: str, word: str) -> str:
    return word.upper() if model.isupper() else word.capitalize() if model[:1].isupper() else word


def words(text: str) -> list[str]:
    return _WORD.findall(fold(text))


def spell_numbers(text: str) -> str:
    """Numbers under a thousand as words, so that «25» and «двадцать пять» are one thing."""
    return _NUMBER.sub(lambda digits: _in_words(int(digits[0])), text)


def _in_words(number: int) -> str:
    hundreds, rest = divmod(number, 100)
    tens, units = divmod(rest, 10) if rest >= 20 else (0, rest)
    return f" {_HUNDREDS[hundreds]} {_TENS[tens]} {_UNITS[units]} " if number else " ноль "


@cache
def load_analyzer() -> Any:
    from pymorphy3 import MorphAnalyzer

    return MorphAnalyzer(result_type=None)  # plain tuples are quicker to make


@lru_cache(maxsize=1 << 16)
def stem(word: str) -> str:
    with _stemmer_lock:
        return str(_stemmer.stemWord(word))


@lru_cache(maxsize=4096)  # a chat's earlier turns are compared again with each new message
def wording(text: str) -> str:
    """Equal for two lines that differ only in case, ё, spacing and punctuation."""
    return " ".join(words(text))
