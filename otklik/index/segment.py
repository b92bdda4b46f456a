"""One immutable FAISS file: exact, or inverted lists of 8-bit vectors. Both can be mapped, and can move to a GPU."""

import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any
from uuid import uuid4

import faiss
import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from otklik.errors import OtklikError
from otklik.files import replacing
from otklik.index import spans
from otklik.index.spans import Spans

Vectors = NDArray[np.float32]
Ids = NDArray[np.int64]
Batch = tuple[Ids, Vectors]


class Segment(Struct, frozen=True):
    name: str
    bytes: int
    vectors: int
    ids: Spans  # what it answers for; not every id has a vector
    trained_on: int  # the size of the base that its lists were fitted to; 0 for an exact segment

    def is_whole(self, folder: Path) -> bool:
        return (folder / self.name).is_file() and (folder / self.name).stat().st_size == self.bytes


class Damaged(OtklikError):
    def __init__(self, path: Path) -> None:
        super().__init__(f"{path} is damaged; delete it, and it will be rebuilt")
        self.path = path


def write(folder: Path, index: Any, ids: Spans, trained_on: int) -> Segment:
    path = folder / f"{uuid4().hex}.faiss"
    with replacing(path) as file:
        faiss.write_index(index, faiss.PyCallbackIOWriter(file.write))  # type: ignore[attr-defined]
    return Segment(path.name, path.stat().st_size, index.ntotal, ids, trained_on)


def read(folder: Path, segment: Segment, mapped: bool = False) -> Any:
    """Processes share a mapped index, but changing one aborts the process."""
    path = folder / segment.name
    try:
        if mapped and (os.name != "nt" or str(path).isascii()):  # FAISS can't open other Windows paths
            return faiss.read_index(str(path), faiss.IO_FLAG_MMAP_IFC)
        with path.open("rb") as file:
            return faiss.read_index(faiss.PyCallbackIOReader(file.read))  # type: ignore[attr-defined]
    except (RuntimeError, FileNotFoundError):
        raise Damaged(path) from None


def read_through(folder: Path, segments: list[Segment]) -> None:
    """Into the system's cache. Left to searches, a cold file comes in a piece at a time, for minutes."""
    block = bytearray(1 << 18)
    for each in segments:
        with suppress(OSError), (folder / each.name).open("rb", buffering=0) as file:
            while file.readinto(block):
                pass


def read_only_of(folder: Path, segment: Segment, wanted: Spans) -> tuple[Any, Spans]:
    """Its index in memory, with just the wanted ids, and those ids."""
    index = read(folder, segment)
    if gone := spans.difference(segment.ids, wanted):
        index.remove_ids(np.concatenate([np.arange(*span) for span in gone]))
    return index, spans.difference(segment.ids, gone)


def exact(folder: Path, old: Segment | None, batches: Iterable[Batch], ids: Spans) -> list[Segment]:
    """A segment for `ids`, from the old one's vectors and the batches; none if they hold no vector."""
    index = read_only_of(folder, old, ids)[0] if old else None
    for new_ids, vectors in batches:
        index = index or faiss.index_factory(vectors.shape[1], "IDMap,Flat", faiss.METRIC_INNER_PRODUCT)
        index.add_with_ids(vectors, new_ids)
    return [write(folder, index, ids, trained_on=0)] if index else []
