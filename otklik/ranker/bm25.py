"""The baseline: Okapi BM25 on stems, with the context as the query and the replies as documents."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from otklik.ranker.features import stem
from otklik.text import words

K1, B = 1.5, 0.75


class Bm25:
    def __init__(self, replies: Iterable[str]) -> None:
        replies = list(replies)
        counts = {reply: Counter(map(stem, words(reply))) for reply in replies}
        spread = Counter(term for reply in replies for term in counts[reply])
        rarity = {term: math.log(1 + (len(replies) - n + 0.5) / (n + 0.5)) for term, n in spread.items()}
        mean_length = sum(counts[reply].total() for reply in replies) / len(replies)
        self._weights = {
            reply: {
                term: rarity[term] * n * (K1 + 1) / (n + K1 * (1 - B + B * terms.total() / mean_length))
                for term, n in terms.items()
            }
            for reply, terms in counts.items()
        }

    def score(self, context: Sequence[str], replies: Sequence[str]) -> NDArray[np.float64]:
        """The replies must be among those that it was made with."""
        query = set(map(stem, words(" ".join(context))))
        documents = map(self._weights.__getitem__, replies)
        return np.array([math.fsum(weights[term] for term in query & weights.keys()) for weights in documents])
