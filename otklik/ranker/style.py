"""How a line is typed, apart from its words: people keep to their habits and answer in kind. Part of the format."""

import math
import re
from array import array
from collections.abc import Iterable
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from otklik.text import EMOJI

_HABITS = [
    re.compile(pattern).search
    for pattern in (
        *(r"\)", r"\)\)", r" \)", f"[{EMOJI}]", "!", r"\?", r"!!|\?\?", ",", ";"),
        *(
            r"\.\.\.",
            "…",
            r"[!?]\.\.",
            " [-—–]+ ",
            '["«]',
            " [?!,.]",
            "[,.][а-яА-Я]",
            "[!?.] [а-я]",
            " (?<=[а-я] )[А-Я]",
        ),
        *("ё", "[A-Za-z]", "[0-9]", "[А-Я]{3}", r"-с\b"),
    )
]
STYLES = len(_HABITS) + 4
SCALE = 32  # what a habit that is present counts as; the last number is the length's logarithm


@lru_cache(maxsize=4096)
def _style(text: str) -> bytes:
    ends = (text[:1].islower(), text[-1:].isalnum(), text[-1:] == "." and text[-2:-1].isalnum())
    habits = [SCALE if present else 0 for present in (*ends, *(habit(text, 0, 400) for habit in _HABITS))]
    return array("B", [*habits, round(SCALE * math.log1p(min(len(text), 400)) / 3)]).tobytes()


def styles(texts: Iterable[str]) -> NDArray[np.uint8]:
    """[texts, STYLES]"""
    return np.frombuffer(b"".join(map(_style, texts)), np.uint8).reshape(-1, STYLES)
