"""Inverted lists: how many a base needs, fitting their centres, and filing vectors under them."""

import math
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext
from typing import Any

import faiss
from faiss.contrib.ivf_tools import add_preassigned

from otklik.index import gpu
from otklik.index.segment import Batch, Ids, Vectors
from otklik.workers import cores, run_in_order

MOST_LISTS = 4096  # every vector is compared with every centre, which at this number is a fifth of indexing it
SAMPLES_PER_LIST = 32
_ITERATIONS = 6  # more find no better neighbours

# A message lies far from every stored pair, so its best are spread over many lists.
SCANNED_PER_ROOT = 75  # vectors that a search scans, for each unit of the square root of the base's size
MOST_SCANNED = 150_000  # 20 MB, and the scan runs at the speed of memory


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


def added(index: Any, batches: Iterable[Batch], on_gpu: bool) -> Iterator[Ids]:
    """Add each batch to an index in memory, and yield its ids.

    Finding each vector's list is the slow part, so a card does it, or else several threads with a batch each. FAISS's
    own threads would keep waiting for whichever of them the encoding workers had pushed off its core.
    """
    centres = gpu.copy_of(faiss.downcast_index(index.quantizer)) if on_gpu else index.quantizer

    def with_lists(batch: Batch) -> tuple[Ids, Vectors, Ids]:
        with gpu.lock if on_gpu else nullcontext():
            return *batch, centres.search(batch[1], 1)[1].ravel()

    with _plain_threads(max(1, cores() // 2)) as finders, _plain_threads(1) as adder:
        for ids, vectors, nearest in run_in_order(finders, with_lists, batches):
            adder.submit(add_preassigned, index, vectors, nearest, ids).result()
            yield ids


def _plain_threads(count: int) -> ThreadPoolExecutor:
    """In these, FAISS starts no threads of its own."""
    return ThreadPoolExecutor(count, initializer=faiss.omp_set_num_threads, initargs=(1,))
