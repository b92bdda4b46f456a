"""Mending a slip in a message: a word that no dictionary has becomes the commonest one a letter away, or two."""

from functools import cache, lru_cache
from pathlib import Path

from otklik.ranker.features import tokens
from otklik.text import load_analyzer

COMMON_WORDS = Path(__file__).with_name("common_words.txt")  # the commonest first; `recipe/common_words.py` makes it
_TWO_WORDS = 50  # how much commoner both must be than the one word that they might be a slip for
_LETTERS = "абвгдежзийклмнопрстуфхцчшщъыьэюя"


def mended_tokens(text: str) -> list[str]:
    return " ".join(map(mended, tokens(text))).split()


@lru_cache(maxsize=1 << 16)
def mended(word: str) -> str:
    if not 3 <= len(word) <= 20 or not "а" <= word[0] <= "я" or load_analyzer().word_is_known(word):
        return word
    if word in (ranks := _ranks()):
        return word
    near = set()
    for at in range(len(word) + 1):
        head, tail, rest = word[:at], word[at:], word[at + 1 :]
        near |= {head + rest, head + rest[:1] + tail[:1] + rest[1:]}
        near.update([head + letter + end for letter in _LETTERS for end in (tail, rest)])
    costs = {each: ranks[each] for each in near if each in ranks}
    for at in range(2, len(word) - 1):  # «гдеты»
        if (cost := _TWO_WORDS * (1 + max(rank(word[:at]), rank(word[at:])))) < len(ranks):
            costs[f"{word[:at]} {word[at:]}"] = cost
    return min(costs, key=costs.__getitem__, default=word)


def rank(word: str) -> int:
    """0 for the commonest word."""
    return _ranks().get(word, len(_ranks()))


@cache
def _ranks() -> dict[str, int]:
    return {word: place for place, word in enumerate(COMMON_WORDS.read_text("utf-8").split())}
