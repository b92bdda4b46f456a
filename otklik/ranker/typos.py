"""Slips of the finger and of spelling: noise for training, and for measuring what they cost."""

import re
from random import Random

_WORD = re.compile(r"[а-яёА-ЯЁ]{3,}")
_ROWS = ("йцукенгшщзхъ", "фывапролджэ", "ячсмитьбю")
_BESIDE = {key: row[max(0, at - 1) : at] + row[at + 1 : at + 2] for row in _ROWS for at, key in enumerate(row)}
_SOUNDS_LIKE = dict(zip("оаеиязсдтшщыэбпгквф", "аоиеесзтдщшиепбкгфв", strict=True))
_ANY_WORD = re.compile(r"\w+")


def misspelt(word: str, random: Random) -> str:
    """One letter dropped, doubled, swapped with the next, or replaced by a key beside it or a letter of like sound."""
    at = random.randrange(len(word) - 1)
    head, letter, tail = word[:at], word[at], word[at + 1 :]
    beside = random.choice(_BESIDE.get(letter.lower(), "е"))
    alike = _SOUNDS_LIKE.get(letter, beside)
    slips = [tail, letter * 2 + tail, tail[0] + letter + tail[1:], beside + tail, alike + tail]
    return head + random.choice([slip for slip in slips if slip != letter + tail])


def with_typos(text: str, share: float, random: Random) -> str:
    """A typo in about this share of all its words. They fall on Russian words of three letters or more."""
    if not (eligible := len(_WORD.findall(text))):
        return text
    chance = share * len(_ANY_WORD.findall(text)) / eligible
    return _WORD.sub(lambda word: misspelt(word[0], random) if random.random() < chance else word[0], text)
