"""One immutable FAISS file: exact when small, inverted lists of 8-bit vectors when large. Both can move to a GPU."""

import math
import os
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import nullcontext
from pathlib import Path
from typing import IO, Any
from uuid import uuid4

import faiss
import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from otklik.files import replacing
from otklik.index import gpu, spans
from otklik.index.spans import Spans

Vectors = NDArray[np.float32]
Ids = NDArray[np.int64]
Batch = tuple[Ids, Vectors]

LARGEST_EXACT = 20_000  # vectors; scanning more takes longer than probing an inverted file
PROBES = 80
_SAMPLES_PER_LIST = 40
_CHUNK = 1 << 15


class SegmentFile(Struct, frozen=True):
    name: str
    bytes: int
    vectors: int
    trained_on: int  # how many vectors its lists were fitted to; 0 for an exact segment

    def is_whole(self, folder: Path) -> bool:
        return (folder / self.name).is_file() and (folder / self.name).stat().st_size == self.bytes


class Segment:
    """A segment opened for searching."""

    def __init__(self, path: Path) -> None:
        mapped = not gpu.available() and (
            os.name != "nt" or str(path).isascii()
        )  # FAISS can't open other Windows paths
        self._index = faiss.read_index(str(path), faiss.IO_FLAG_MMAP_IFC) if mapped else gpu.to_gpu(_read(path))
        self._turn = gpu.lock if gpu.available() else nullcontext()
        self.size: int = self._index.ntotal

    def search(self, queries: Vectors, k: int) -> tuple[Vectors, Ids]:
        """[queries, k] inner products and ids, best first; missing results have the id -1."""
        with self._turn:
            scores, ids = self._index.search(queries, k)
        return scores, ids


def build(folder: Path, batches: Iterable[Batch]) -> SegmentFile | None:
    """Choose the kind by size. Vectors wait on disk until the size is known, so only the index is in memory."""
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryFile(dir=folder) as spool:
        count, row = 0, None
        for ids, vectors in batches:
            row = np.dtype([("id", np.int64), ("vector", np.float32, vectors.shape[1])])
            records = np.empty(len(ids), row)
            records["id"], records["vector"] = ids, vectors
            spool.write(records.data)
            count += len(ids)
        if row is None or not count:
            return None
        dimensions = row["vector"].shape[0]
        if count <= LARGEST_EXACT:
            index = faiss.index_factory(dimensions, "IDMap,Flat", faiss.METRIC_INNER_PRODUCT)
        else:
            index = _train(dimensions, count, _replay(spool, row))
        for ids, vectors in _replay(spool, row):
            index.add_with_ids(vectors, ids)
    if count <= LARGEST_EXACT:
        return _write(folder, index, trained_on=0)
    return _write(folder, gpu.to_cpu(index), trained_on=count)


def extend(folder: Path, file: SegmentFile, batches: Iterable[Batch], removed: Spans) -> SegmentFile:
    """A new segment: this one's vectors, less the removed, plus the batches. Nothing is encoded or trained again."""
    index = _read(folder / file.name)  # into memory: adding to a mapped index aborts the process
    for start, stop in removed:
        index.remove_ids(faiss.IDSelectorRange(start, stop))
    for ids, vectors in batches:
        index.add_with_ids(vectors, ids)
    return _write(folder, index, file.trained_on)


def contents(folder: Path, file: SegmentFile, removed: Spans) -> Batch:
    """What an exact segment holds, less the removed."""
    index = _read(folder / file.name)
    ids = faiss.vector_to_array(index.id_map)
    kept = ~spans.within(ids, spans.edges(removed))
    return ids[kept], index.index.reconstruct_n(0, file.vectors)[kept]


def _replay(spool: IO[bytes], row: np.dtype[np.void]) -> Iterator[Batch]:
    spool.seek(0)
    while block := spool.read(_CHUNK * row.itemsize):
        records = np.frombuffer(block, row)
        yield np.ascontiguousarray(records["id"]), np.ascontiguousarray(records["vector"])


def _train(dimensions: int, count: int, batches: Iterable[Batch]) -> Any:
    lists = min(2 ** round(math.log2(3 * math.sqrt(count))), count // _SAMPLES_PER_LIST)
    stride = max(1, count // (lists * _SAMPLES_PER_LIST))
    index: Any = faiss.index_factory(dimensions, f"IVF{lists},SQ8", faiss.METRIC_INNER_PRODUCT)
    index.by_residual = False
    index.nprobe = PROBES
    index = gpu.to_gpu(index)
    index.train(np.concatenate([vectors[::stride].copy() for _, vectors in batches]))
    return index


def _read(path: Path) -> Any:
    with path.open("rb") as file:
        return faiss.read_index(faiss.PyCallbackIOReader(file.read))  # type: ignore[attr-defined]


def _write(folder: Path, index: Any, trained_on: int) -> SegmentFile:
    path = folder / f"{uuid4().hex}.faiss"
    with replacing(path) as file:
        faiss.write_index(index, faiss.PyCallbackIOWriter(file.write))  # type: ignore[attr-defined]
    return SegmentFile(path.name, path.stat().st_size, index.ntotal, trained_on)
