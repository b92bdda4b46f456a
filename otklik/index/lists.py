"""Inverted lists: how many a base needs, fitting their centres, and filing vectors under them."""

import math
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from typing import Any

import faiss
from faiss.contrib.ivf_tools import add_preassigned

from otklik.index import gpu
from otklik.index.segment import Batch, Vectors
from otklik.workers import cores

MOST_LISTS = 4096  # every vector is compared with every centre, which at this number is a fifth of indexing it
SAMPLES_PER_LIST = 32
_ITERATIONS = 6  # more find no better neighbours

# A message lies far from every stored pair, so its best are spread over many lists.
SCANNED_PER_ROOT = 75  # vectors that a search scans, for each unit of the square root of the base's size
MOST_SCANNED = 300_000


def lists_for(vectors: int) -> int:
    return min(MOST_LISTS, 1 << round(math.log2(3 * math.sqrt(vectors))))


def probes_for(vectors: int, lists: int) -> int:
    scanned = min(SCANNED_PER_ROOT * math.sqrt(vectors), MOST_SCANNED)
    return min(lists, gpu.MOST_PROBES, math.ceil(lists * scanned / vectors))


def trained(sample: Vectors, lists: int, on_gpu: bool) -> Any:
    """An empty index whose centres and 8-bit ranges suit the sample."""
    dimensions = sample.shape[1]
    index: Any = faiss.index_factory(dimensions, f"IVF{min(lists, len(sample))},SQ8", faiss.METRIC_INNER_PRODUCT)
    index.by_residual = False
    index.cp.niter, index.cp.min_points_per_centroid = _ITERATIONS, 1
    index.clustering_index = card = gpu.copy_of(faiss.IndexFlatIP(dimensions)) if on_gpu else None
    with gpu.lock if card else nullcontext():
        index.train(sample)
    index.clustering_index = None
    return index


class Filer:
    """Adds to an index in memory. The search for each vector's list is the slow part, so it is what a card does."""

    def __init__(self, index: Any, on_gpu: bool) -> None:
        self._index, self._turn = index, gpu.lock if on_gpu else nullcontext()
        self._centres = gpu.copy_of(faiss.downcast_index(index.quantizer)) if on_gpu else index.quantizer

    def add(self, batch: Batch) -> None:
        ids, vectors = batch
        with self._turn, _threads(max(1, cores() // 3)):  # the other cores are encoding the next batches
            add_preassigned(self._index, vectors, self._centres.search(vectors, 1)[1].ravel(), ids)


@contextmanager
def _threads(count: int) -> Iterator[None]:
    before = faiss.omp_get_max_threads()
    faiss.omp_set_num_threads(min(count, before))
    try:
        yield
    finally:
        faiss.omp_set_num_threads(before)
