"""Which topic a message asks about: kernel ridge regression on likeness of meaning and of spelling.

It is solved exactly, so there is nothing to tune or to wait for. Its cost is cubic, so a large FAQ is cut into blocks
of like topics, and a message is judged in the block of its nearest question.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, fields
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from otklik.bot.faq.letters import Letters
from otklik.ranker.features import Ids
from otklik.ranker.graphs import Vectors
from otklik.ranker.meaning import meanings
from otklik.ranker.transformer import transformer_encoder

VERSION = 1
"""Raise it when anything here or in `letters` changes, so that saved classifiers are fitted again."""

LARGEST_BLOCK = 1200  # texts
MOST_TEXTS = 200  # of one topic
RIDGE = 0.6
SPELLING_SHARE = 0.35
TRANSFORMER_SHARE = 0.7  # of the meaning, when there is one
RIVALS = 3


class Guess(NamedTuple):
    topic: int
    fit: float  # the regression's output: about 1 for a taught question
    meaning: float  # the cosine with the topic's nearest text
    spelling: float


@dataclass(frozen=True)
class Classifier:
    letters: Letters
    vectors: Vectors
    topics: Ids  # of each text; a topic's texts are together
    blocks: Ids  # where each starts, and the last ends
    weights: list[Vectors]  # for each block, [texts, its topics in the order of their texts]

    @classmethod
    def fit(cls, texts: Sequence[Sequence[str]], encoder: str = "") -> Self:
        """From each topic's texts."""
        flat = [text for each in texts for text in each[:MOST_TEXTS]]
        sizes = np.array([min(len(each), MOST_TEXTS) for each in texts])
        vectors, starts = encode(flat, encoder), sizes.cumsum() - sizes
        blocks = list(_blocks(np.arange(len(texts)), np.add.reduceat(vectors, starts) / sizes[:, None], sizes))
        order = np.concatenate(blocks)
        rows = np.concatenate([np.arange(starts[topic], starts[topic] + sizes[topic]) for topic in order])
        edges = np.cumsum([0, *(sizes[block].sum() for block in blocks)])
        fitted = cls(Letters.of([flat[row] for row in rows]), vectors[rows], order.repeat(sizes[order]), edges, [])
        for block, start, stop in zip(blocks, edges, edges[1:], strict=False):
            wanted = (fitted.topics[start:stop, None] == block).astype(np.float32)
            fitted.weights.append(np.linalg.solve(fitted._kernel_within(start, stop), wanted))
        return fitted

    def guess(self, text: str, vector: Vectors) -> list[Guess]:
        """The likeliest topics, the best first."""
        meaning, spelling = self.vectors @ vector, self.letters.cosines(text)
        likeness = _kernel(meaning, spelling)
        block = int(np.searchsorted(self.blocks, likeness.argmax(), side="right")) - 1
        rows = slice(*self.blocks[block : block + 2])
        return self._guesses(rows, likeness[rows] @ self.weights[block], meaning[rows], spelling[rows])

    def guess_each_left_out(self, near: Sequence[int]) -> Iterator[tuple[int, list[Guess]]]:
        """For each text, its topic and what `guess` would say without that text, which the regression gives exactly.

        Only in the blocks that have one of the topics `near`.
        """
        for weights, start, stop in zip(self.weights, self.blocks, self.blocks[1:], strict=False):
            if not np.isin(topics := self.topics[start:stop], near).any():
                continue
            own = np.eye(stop - start, dtype=np.float32)
            wanted = topics[:, None] == topics[np.r_[True, np.diff(topics) != 0]]
            fits = wanted - weights / np.linalg.inv(self._kernel_within(start, stop)).diagonal()[:, None]
            meaning = self.vectors[start:stop] @ self.vectors[start:stop].T * (1 - own)
            for topic, *row in zip(topics.tolist(), fits, meaning, self.letters.among(start, stop) - own, strict=True):
                yield topic, self._guesses(slice(start, stop), *row)

    def arrays(self) -> dict[str, NDArray[np.generic]]:
        weights = {f"weights {number}": each for number, each in enumerate(self.weights)}
        return vars(self.letters) | weights | {"vectors": self.vectors, "topics": self.topics, "blocks": self.blocks}

    @classmethod
    def from_arrays(cls, arrays: dict[str, NDArray[Any]]) -> Self:
        letters = Letters(*(arrays[each.name] for each in fields(Letters)))
        weights = [arrays[f"weights {number}"] for number in range(len(arrays["blocks"]) - 1)]
        return cls(letters, arrays["vectors"], arrays["topics"], arrays["blocks"], weights)

    def _kernel_within(self, start: int, stop: int) -> Vectors:
        vectors, ridge = self.vectors[start:stop], RIDGE * np.eye(stop - start, dtype=np.float32)
        return _kernel(vectors @ vectors.T, self.letters.among(start, stop)) + ridge

    def _guesses(self, rows: slice, fits: Vectors, meaning: Vectors, spelling: Vectors) -> list[Guess]:
        topics = self.topics[rows]
        edges = [0, *(np.flatnonzero(topics[1:] != topics[:-1]) + 1).tolist(), len(topics)]
        best = [(at, slice(edges[at], edges[at + 1])) for at in np.argsort(-fits)[:RIVALS].tolist()]
        return [
            Guess(int(topics[own.start]), float(fits[at]), float(meaning[own].max()), float(spelling[own].max()))
            for at, own in best
        ]


def encode(texts: Sequence[str], encoder: str, own: Vectors | None = None) -> Vectors:
    """`own` are the bundled encoder's vectors for these texts, if they are at hand."""
    own = meanings(texts).vectors if own is None else own
    if not encoder:
        return own
    theirs = transformer_encoder(encoder)(texts)
    return np.hstack([(1 - TRANSFORMER_SHARE) ** 0.5 * own, TRANSFORMER_SHARE**0.5 * theirs])


def _kernel(meaning: Vectors, spelling: Vectors) -> Vectors:
    return (1 - SPELLING_SHARE) * meaning * (1 + meaning) / 2 + SPELLING_SHARE * spelling


def _blocks(topics: Ids, centres: Vectors, sizes: Ids) -> Iterator[Ids]:
    """Halved along their main axis until they are small enough."""
    if sizes[topics].sum() <= LARGEST_BLOCK:
        yield topics
        return
    centred = centres[topics] - centres[topics].mean(0)
    axis = np.linalg.eigh(centred.T @ centred)[1][:, -1]
    for half in np.array_split(topics[np.argsort(centred @ axis)], 2):
        yield from _blocks(half, centres, sizes)
