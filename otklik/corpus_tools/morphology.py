"""The questions that mining asks of pymorphy3. It is slow, so every answer is cached."""

from functools import cache, lru_cache
from typing import Any

_PERSONAL = frozenset({"Name", "Surn", "Patr"})


@cache
def _analyzer() -> Any:
    from pymorphy3 import MorphAnalyzer

    return MorphAnalyzer()


@lru_cache(maxsize=200_000)
def _grammemes(word: str) -> frozenset[str]:
    """Of the likeliest reading, with "Unkn" added for a word that the dictionary lacks."""
    reading = _analyzer().parse(word)[0]
    return frozenset(reading.tag.grammemes if reading.is_known else reading.tag.grammemes | {"Unkn"})


def is_personal_name(word: str) -> bool:
    return not _PERSONAL.isdisjoint(grammemes := _grammemes(word)) and "Unkn" not in grammemes


def is_nominative(word: str) -> bool:
    return "nomn" in _grammemes(word)


def is_known(word: str) -> bool:
    return "Unkn" not in _grammemes(word)
