"""What the model is compared with. Each is made from the replies that it will score, and takes a context as a query."""

import math
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from otklik.ranker.transformer import transformer_encoder
from otklik.text import stem, wording, words

K1, B = 1.5, 0.75

Scorer = Callable[[Sequence[str], Sequence[str]], NDArray[np.floating]]
"""From a context and replies to a score for each."""


def stems(text: str) -> Counter[str]:
    return Counter(map(stem, words(text)))


def bm25_weight(count: int, length: float, spread: int, documents: int) -> float:
    """Of a term in a document whose length is given as a share of the mean."""
    rarity = math.log(1 + (documents - spread + 0.5) / (spread + 0.5))
    return rarity * count * (K1 + 1) / (count + K1 * (1 - B + B * length))


def bm25(replies: Sequence[str]) -> Scorer:
    """Okapi BM25 on stems."""
    counts = {reply: stems(reply) for reply in replies}
    spread = Counter(term for reply in replies for term in counts[reply])
    mean_length = sum(counts[reply].total() for reply in replies) / len(replies)
    weights = {
        reply: {
            term: bm25_weight(n, terms.total() / mean_length, spread[term], len(replies)) for term, n in terms.items()
        }
        for reply, terms in counts.items()
    }
    return _sparse(weights, lambda query: dict.fromkeys(stems(query), 1.0))


def character_grams(text: str) -> Counter[str]:
    """Three to five letters, within words."""
    return Counter(gram for word in wording(text).split() for gram in _grams_of_word(word))


def character_tfidf(replies: Sequence[str]) -> Scorer:
    spread = Counter(gram for reply in replies for gram in character_grams(reply))

    def vector(text: str) -> dict[str, float]:
        counts = character_grams(text).items()
        weights = {
            gram: (1 + math.log(n)) * (1 + math.log((1 + len(replies)) / (1 + spread[gram]))) for gram, n in counts
        }
        length = math.hypot(*weights.values())
        return {gram: weight / length for gram, weight in weights.items()}

    return _sparse({reply: vector(reply) for reply in replies}, vector)


def sentence_transformer(name: str, texts: Iterable[str]) -> Scorer:
    """`texts` are all the replies, and all the contexts with their turns joined by spaces."""
    distinct = list(dict.fromkeys(texts))
    vectors = dict(zip(distinct, transformer_encoder(name)(distinct), strict=True))
    return lambda context, replies: np.array([vectors[reply] for reply in replies]) @ vectors[" ".join(context)]


def _sparse(documents: dict[str, dict[str, float]], query_of: Callable[[str], dict[str, float]]) -> Scorer:
    def score(context: Sequence[str], replies: Sequence[str]) -> NDArray[np.float64]:
        query, chosen = query_of(" ".join(context)), map(documents.__getitem__, replies)
        return np.array([math.fsum(each[term] * query[term] for term in query.keys() & each.keys()) for each in chosen])

    return score


@lru_cache(maxsize=1 << 16)
def _grams_of_word(word: str) -> list[str]:
    spaced = f" {word[:30]} "
    return [spaced[start : start + size] for size in (3, 4, 5) for start in range(len(spaced) - size + 1)]
