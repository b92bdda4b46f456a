"""How much of one text another accounts for, word by word. «Есть доставка в Казань?» is close to «Есть доставка?» as a
whole, yet nothing there answers to «Казань».
"""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from otklik.ranker.graphs import Vectors
from otklik.ranker.meaning import meanings
from otklik.ranker.spelling import mended_tokens, rank

_MOST_WORDS = 200
_KEPT = 20_000  # words' vectors

_vectors: dict[str, Vectors] = {}


class Bag(NamedTuple):
    vectors: Vectors
    weights: Vectors  # they add up to 1, and a rare word has more


class Covered(NamedTuple):
    mean: float
    worst: float  # the most weight that one word loses


@lru_cache(maxsize=1024)
def bag(*texts: str) -> Bag:
    words = list(dict.fromkeys(word for text in texts for word in mended_tokens(text) if word.isalnum()))[
        :_MOST_WORDS
    ] or ["?"]
    known = {word: vector for word in words if (vector := _vectors.get(word)) is not None}
    if new := [word for word in words if word not in known]:
        known.update(zip(new, meanings(new).vectors, strict=True))
        if len(_vectors) > _KEPT:
            _vectors.clear()
        _vectors.update(known)
    weights = np.array([math.log(2 + rank(word) / 30) for word in words], np.float32)
    return Bag(np.array([known[word] for word in words]), weights / weights.sum())


def covered(text: Bag, by: Bag) -> Covered:
    lost = text.weights * (1 - (text.vectors @ by.vectors.T).max(1))
    return Covered(1 - float(lost.sum()), float(lost.max()))
