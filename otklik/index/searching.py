"""Searching several bases at once."""

from collections.abc import Callable, Collection
from functools import partial
from itertools import product
from pathlib import Path
from threading import Thread
from typing import Any

import numpy as np

from otklik.index import gpu, lists, segment, spans
from otklik.index.catalogue import BaseEntry
from otklik.index.segment import Ids, Segment, Vectors

Found = tuple[Vectors, Ids]
"""[queries, k] inner products and ids, best first; a missing result has the id -1."""

WIDEST = 2048  # results that are looked through for ids that are not removed
WORTH_READING_AHEAD = 200 << 20  # bytes
_BY_QUERY = 3  # how FAISS shares a batch between threads; by default, `search_preassigned` uses one

_Search = Callable[[Vectors, int], list[Found]]


class Searcher:
    """Maps the segments, or copies them to the card. Safe to share between threads."""

    def __init__(
        self, folder: Path, bases: Collection[BaseEntry], on_gpu: bool = False, earlier: "Searcher | None" = None
    ) -> None:
        """What an `earlier` searcher has open stays so: after a small change, a large base isn't loaded again."""
        self.size = sum(each.vectors for base in bases for each in base.segments)
        self._removed = spans.edges(spans.union(span for base in bases for span in base.removed))
        self._searches: dict[tuple[str, ...], _Search] = {}
        for base, exact in product(bases, (False, True)):
            if alike := [each for each in base.segments if each.vectors and exact == (not each.trained_on)]:
                names = tuple(each.name for each in alike)
                self._searches[names] = (earlier and earlier._searches.get(names)) or _opened(folder, alike, on_gpu)

    def search(self, queries: Vectors, k: int) -> list[dict[int, float]]:
        """For each query, up to k ids with their inner products, best first."""
        if not self._searches:
            return [{} for _ in queries]
        scores, ids = self._best(queries, width := k)
        # Removed ids are filtered afterwards, because a GPU index silently ignores a selector.
        while len(self._removed):
            dead = spans.within(ids, self._removed)
            if width >= min(WIDEST, self.size) or (~dead).sum(axis=1).min() >= k:
                ids[dead] = -1
                break
            scores, ids = self._best(queries, width := min(4 * width, WIDEST))
        return [
            dict([(id, score) for id, score in zip(*row, strict=True) if id >= 0][:k])
            for row in zip(ids.tolist(), scores.tolist(), strict=True)
        ]

    def _best(self, queries: Vectors, k: int) -> Found:
        found = [each for search in self._searches.values() for each in search(queries, k)]
        if len(found) == 1:
            return found[0]
        scores, ids = (np.hstack(part) for part in zip(*found, strict=True))
        best = np.arange(len(queries))[:, None], np.argsort(-scores, axis=1, kind="stable")[:, :k]
        return scores[best], ids[best]


def _opened(folder: Path, alike: list[Segment], on_gpu: bool) -> _Search:
    indexes = [segment.read(folder, each, mapped=True) for each in alike]
    for index in indexes if alike[0].trained_on else ():
        index.nprobe = lists.probes_for(sum(each.vectors for each in alike), index.nlist)
        index.parallel_mode = _BY_QUERY
    if not on_gpu and sum(each.bytes for each in alike) > WORTH_READING_AHEAD:
        Thread(target=segment.read_through, args=(folder, alike), name="otklik-read-ahead", daemon=True).start()
    on_cpu = partial(_in_shared_lists if len(indexes) > 1 else _in_each, indexes)
    return partial(_on_card, list(map(gpu.copy_of, indexes)), on_cpu) if on_gpu else on_cpu


def _in_each(indexes: list[Any], queries: Vectors, k: int) -> list[Found]:
    return [index.search(queries, k) for index in indexes]


def _on_card(indexes: list[Any], on_cpu: _Search, queries: Vectors, k: int) -> list[Found]:
    if k > gpu.WIDEST:
        return on_cpu(queries, k)
    with gpu.lock:
        return _in_each(indexes, queries, k)


def _in_shared_lists(indexes: list[Any], queries: Vectors, k: int) -> list[Found]:
    """The nearest centres are found once for all the segments."""
    products, nearest = indexes[0].quantizer.search(queries, indexes[0].nprobe)
    return [index.search_preassigned(queries, k, nearest, products) for index in indexes]
