"""Text normalisation shared by mining, ranking and choosing a reply."""

import re
import unicodedata
from functools import lru_cache

_INVISIBLE = re.compile("[\x00-\x08\x0e-\x1b\x7f-\x84\x86-\x9f\xad\u200b\u200e\u200f\u2060\ufeff\ud800-\udfff]")
_WORD = re.compile(r"[^\W_]+")


def clean(text: str) -> str:
    """One line with single spaces, without control characters, stress marks or anything a database refuses."""
    line = " ".join(text.split())
    if line.isprintable() and "\u0301" not in line:  # nearly always, and it spares the slow pattern
        return unicodedata.normalize("NFC", line)
    return " ".join(unicodedata.normalize("NFC", _INVISIBLE.sub("", line)).replace("\u0301", "").split())


def fold(text: str) -> str:
    return text.lower().replace("ё", "е")


def words(text: str) -> list[str]:
    return _WORD.findall(fold(text))


@lru_cache(maxsize=4096)  # a chat's earlier turns are compared again with each new message
def wording(text: str) -> str:
    """Equal for two lines that differ only in case, ё, spacing and punctuation."""
    return " ".join(words(text))
