"""What the index folder holds. Replacing one file swaps a new index in."""

from contextlib import suppress
from pathlib import Path

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from otklik.files import replacing
from otklik.index import spans
from otklik.index.segment import Segment
from otklik.index.spans import Spans

FILE = "catalogue.json"
DRAFT = "draft.json"  # what a build has finished so far; nothing searches it


class BaseEntry(Struct, frozen=True):
    segments: list[Segment]  # the inverted ones share their lists' centres; at most one is exact
    removed: Spans = []  # ids that are still in the segments and must be skipped
    stamp: str = ""  # whatever must be the same for the same ids to be searchable
    contents: dict[int, str] = {}  # by the first id of each run: a digest of what the vectors were made from

    @property
    def covered(self) -> Spans:
        return spans.difference(ids_of(self.segments), self.removed)


class Catalogue(Struct, frozen=True):
    stamp: str  # whatever must be the same for these vectors to be valid
    bases: dict[str, BaseEntry] = {}


def ids_of(segments: list[Segment]) -> Spans:
    return spans.union(span for each in segments for span in each.ids)


def load(folder: Path, stamp: str, file: str = FILE) -> Catalogue:
    """The part of the index that is usable. It is a cache: anything missing, damaged or foreign counts as not built."""
    try:
        found = msgspec.json.decode((folder / file).read_bytes(), type=Catalogue)
    except (FileNotFoundError, msgspec.DecodeError):
        return Catalogue(stamp)
    whole = {
        name: replace(base, segments=[each for each in base.segments if each.is_whole(folder)])
        for name, base in found.bases.items()
    }
    return Catalogue(stamp, whole if found.stamp == stamp else {})


def version(folder: Path) -> tuple[int, int] | None:
    """It changes whenever a catalogue is published."""
    try:
        status = (folder / FILE).stat()
    except FileNotFoundError:
        return None
    return status.st_ino, status.st_mtime_ns


def save(folder: Path, catalogue: Catalogue, file: str) -> None:
    with replacing(folder / file) as stream:
        stream.write(msgspec.json.encode(catalogue))


def publish(folder: Path, catalogue: Catalogue) -> None:
    """Swap it in, and delete every other file. Those who have an old one mapped can go on reading it."""
    save(folder, catalogue, FILE)
    in_use = {FILE, *(each.name for base in catalogue.bases.values() for each in base.segments)}
    for path in (*folder.glob("*.json*"), *folder.glob("*.faiss*")):
        if path.name not in in_use:
            with suppress(PermissionError):  # Windows keeps a mapped file; a later call will remove it
                path.unlink()
