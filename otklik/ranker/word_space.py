"""What a model has learned about words: their neighbours, and analogies."""

from collections.abc import Sequence

import numpy as np

from otklik.errors import OtklikError
from otklik.ranker.features import tokens
from otklik.ranker.graphs import Vectors
from otklik.ranker.model import Model
from otklik.ranker.spelling import COMMON_WORDS
from otklik.text import fold, load_analyzer, stem

SEARCHED = 30_000  # of the commonest words


def neighbours(model: Model, plus: Sequence[str], minus: Sequence[str], count: int) -> list[tuple[str, float]]:
    """The words nearest to the sum, with their cosines: one form of each, and none of those given."""
    given = [*plus, *minus]
    if empty := [word for word in given if not tokens(word)]:
        raise OtklikError(f"{empty[0]!r} is not a word")
    vocabulary = COMMON_WORDS.read_text("utf-8").split()[:SEARCHED]
    vectors = model.encode_words([*given, *vocabulary])
    vectors = _unit(vectors - vectors.mean(0))
    cosines = vectors[len(given) :] @ _unit(vectors[: len(plus)].sum(0) - vectors[len(plus) : len(given)].sum(0))
    found: list[tuple[str, float]] = []
    used = {key for word in given for key in _keys(fold(word))}
    for row in np.argsort(-cosines).tolist():
        if len(found) == count:
            break
        if used.isdisjoint(keys := _keys(vocabulary[row])):
            used |= keys
            found.append((vocabulary[row], float(cosines[row])))
    return found


def _keys(word: str) -> set[str]:
    return {stem(word), load_analyzer().normal_forms(word)[0]}


def _unit(vectors: Vectors) -> Vectors:
    unit: Vectors = vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-9)
    return unit
