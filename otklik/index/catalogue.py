"""What the index folder holds. Replacing this one file swaps a new index in."""

from contextlib import suppress
from pathlib import Path

import msgspec
from msgspec import Struct

from otklik.files import replacing
from otklik.index.segment import SegmentFile
from otklik.index.spans import Spans

FILE = "catalogue.json"


class BaseEntry(Struct, frozen=True):
    covered: Spans = []  # the ids that a search should consider
    removed: Spans = []  # ids that are still in the segments and must be skipped
    main: SegmentFile | None = None
    recent: SegmentFile | None = None
    stamp: str = ""  # whatever must be the same for the same ids to be searchable

    @property
    def segments(self) -> list[SegmentFile]:
        return [file for file in (self.main, self.recent) if file]


class Catalogue(Struct, frozen=True):
    stamp: str  # whatever must be the same for these vectors to be valid
    bases: dict[str, BaseEntry] = {}


def load(folder: Path, stamp: str) -> Catalogue:
    """The part of the index that is usable. It is a cache: anything missing, damaged or foreign counts as not built."""
    try:
        found = msgspec.json.decode((folder / FILE).read_bytes(), type=Catalogue)
    except (FileNotFoundError, msgspec.DecodeError):
        return Catalogue(stamp)
    whole = {name: base for name, base in found.bases.items() if all(file.is_whole(folder) for file in base.segments)}
    return Catalogue(stamp, whole if found.stamp == stamp else {})


def save(folder: Path, catalogue: Catalogue) -> None:
    with replacing(folder / FILE) as file:
        file.write(msgspec.json.encode(catalogue))
    in_use = {file.name for base in catalogue.bases.values() for file in base.segments}
    for path in folder.glob("*.faiss*"):
        if path.name not in in_use:
            with suppress(PermissionError):  # Windows keeps a mapped file; a later save will remove it
                path.unlink()
