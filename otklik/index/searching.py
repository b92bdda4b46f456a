"""Searching several bases at once."""

from collections.abc import Collection
from pathlib import Path

import numpy as np

from otklik.index import spans
from otklik.index.catalogue import BaseEntry
from otklik.index.segment import Ids, Segment, Vectors

WIDEST = 2048  # results; a GPU index returns no more


class Searcher:
    def __init__(self, folder: Path, bases: Collection[BaseEntry]) -> None:
        self._segments = [Segment(folder / file.name) for base in bases for file in base.segments if file.vectors]
        self._removed = spans.edges(spans.union(span for base in bases for span in base.removed))

    @property
    def size(self) -> int:
        return sum(segment.size for segment in self._segments)

    def search(self, queries: Vectors, k: int) -> list[dict[int, float]]:
        """For each query, up to k ids with their inner products, best first."""
        if not self._segments:
            return [{} for _ in queries]
        found = [self._search(segment, queries, k) for segment in self._segments]
        scores, ids = (np.hstack(part) for part in zip(*found, strict=True))
        best = np.argsort(np.where(ids < 0, np.inf, -scores), axis=1, kind="stable")[:, :k]
        rows = np.arange(len(queries))[:, None]
        return [
            {id: score for id, score in zip(*row, strict=True) if id >= 0}
            for row in zip(ids[rows, best].tolist(), scores[rows, best].tolist(), strict=True)
        ]

    def _search(self, segment: Segment, queries: Vectors, k: int) -> tuple[Vectors, Ids]:
        """Removed ids are filtered afterwards, because a GPU index silently ignores a selector."""
        width = k
        while True:
            scores, ids = segment.search(queries, width)
            if not len(self._removed):
                return scores, ids
            dead = spans.within(ids, self._removed)
            if width >= min(WIDEST, segment.size) or (~dead).sum(axis=1).min() >= k:
                return scores, np.where(dead, -1, ids)
            width = min(4 * width, WIDEST)
