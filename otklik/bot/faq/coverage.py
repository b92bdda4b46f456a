"""How much of one text another accounts for, word by word. «Есть доставка в Казань?» is close to «Есть доставка?» as a
whole, yet nothing there answers to «Казань».
"""

import math
from collections.abc import Iterable, Sequence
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
    words = _words(*texts)
    weights = np.array([math.log(2 + rank(word) / 30) for word in words], np.float32)
    return Bag(np.array(_word_vectors(words)), weights / weights.sum())


def encode_ahead(groups: Iterable[Sequence[str]]) -> None:
    """For the bags of these groups of texts. One call of the encoder for all of them is quicker than one for each."""
    _word_vectors([word for texts in groups for word in _words(*texts)])


def covered(text: Bag, by: Bag) -> Covered:
    lost = text.weights * (1 - (text.vectors @ by.vectors.T).max(1))
    return Covered(1 - float(lost.sum()), float(lost.max()))


@lru_cache(maxsize=1024)
def _words(*texts: str) -> list[str]:
    words = dict.fromkeys(word for text in texts for word in mended_tokens(text) if word.isalnum())
    return list(words)[:_MOST_WORDS] or ["?"]


def _word_vectors(words: list[str]) -> list[Vectors]:
    known = {word: vector for word in words if (vector := _vectors.get(word)) is not None}
    if new := [word for word in dict.fromkeys(words) if word not in known]:
        known.update(zip(new, meanings(new).vectors, strict=True))
        if len(_vectors) > _KEPT:
            _vectors.clear()
        _vectors.update(known)
    return [known[word] for word in words]
