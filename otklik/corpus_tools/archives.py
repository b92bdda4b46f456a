"""Opening zip, tar and gzip archives under limits that no real one reaches and every bomb does."""

import gzip
import io
import lzma
import tarfile
import zipfile
import zlib
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from typing import IO, cast

from otklik.errors import BadFile
from otklik.files import read_text, read_whole

# Text packs about 4 to 1 and karaoke subtitles 60 to 1; a bomb packs 1,000 to 1.
BOMB_RATIO = 200
BOMB_SIZE = 16 << 20
DEEPEST = 3  # archives inside archives
LARGEST_BOOK = 256 << 20  # an EPUB or DOCX, pictures included

TAR = (".tar", ".tar.gz", ".tgz", ".tar.bz2", ".tar.xz")
SUFFIXES = (".zip", ".gz", *TAR)
ERRORS = (
    OSError,
    EOFError,
    zipfile.BadZipFile,
    tarfile.TarError,
    zlib.error,
    lzma.LZMAError,
    NotImplementedError,
    UnicodeError,
)


class Allowance:
    """How much one archive may unpack to, with all the archives inside it."""

    def __init__(self, packed_size: int) -> None:
        self._left = max(BOMB_SIZE, BOMB_RATIO * packed_size)

    def spend(self, size: int) -> None:
        self._left -= size
        if self._left < 0:
            raise BadFile(f"unpacks to over {BOMB_RATIO} times its size, like an archive bomb")

    def copy(self, source: IO[bytes], target: Path) -> None:
        with target.open("wb") as file:
            while block := source.read(1 << 20):
                self.spend(len(block))
                file.write(block)


def open_zip(file: Path | IO[bytes]) -> zipfile.ZipFile:
    try:  # names that the archive doesn't mark as UTF-8: macOS writes that all the same, Russian Windows cp866
        return zipfile.ZipFile(file, metadata_encoding="utf-8")
    except UnicodeDecodeError:
        return zipfile.ZipFile(file, metadata_encoding="cp866")


@lru_cache(maxsize=2)
def cached_zip(path: Path, modified: int) -> zipfile.ZipFile:
    """Kept open, or an archive of n files would have its directory read n times."""
    return open_zip(path)


def open_entry(archive: zipfile.ZipFile, name: str) -> IO[bytes]:
    try:
        entry = archive.getinfo(name)
    except KeyError:
        raise BadFile(f"it lacks {name!r}") from None
    if entry.flag_bits & 1:
        raise BadFile("protected by a password")
    Allowance(entry.compress_size).spend(entry.file_size)
    return archive.open(entry)


def streamed_members(path: Path, name: str, allowance: Allowance) -> Iterator[tuple[str, IO[bytes]]]:
    """Of a tar or gzip file, which can only be read from start to end. A member's name is never used as a path."""
    if not name.lower().endswith(TAR):
        with gzip.open(path) as stream:
            yield name[: -len(".gz")], cast(IO[bytes], stream)
        return
    with tarfile.open(path, "r|*") as archive:
        for entry in archive:
            allowance.spend(512 + entry.size // 2)  # it is unpacked to get past it, even if nobody reads it
            if entry.isfile() and (member := archive.extractfile(entry)):
                yield entry.name.removeprefix("./"), member


class Package:
    """A format that is a zip archive inside."""

    def __init__(self, stream: IO[bytes]) -> None:
        data = io.BytesIO(read_whole(stream, LARGEST_BOOK))  # a stream from another archive seeks slowly
        self._archive, self._allowance = open_zip(data), Allowance(len(data.getbuffer()))

    def text(self, name: str) -> str:
        with open_entry(self._archive, name) as stream:
            self._allowance.spend(self._archive.getinfo(name).file_size)
            return read_text(stream)
