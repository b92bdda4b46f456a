"""Paths to the files that they stand for: folders are walked and zip archives listed."""

import os
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path, PurePosixPath
from typing import IO

from otklik.corpus_tools.formats import readers
from otklik.errors import BadFile

# Text packs about 4 to 1 and karaoke subtitles 60 to 1; a bomb packs 1,000 to 1.
BOMB_RATIO = 200
BOMB_SIZE = 16 << 20

_READ_ERRORS = (OSError, EOFError, zipfile.BadZipFile, zlib.error, NotImplementedError, UnicodeError)


@dataclass(frozen=True, slots=True)
class Input:
    path: Path  # absolute, with links resolved
    member: str = ""  # its name inside the archive at `path`
    size: int = 0

    @property
    def suffix(self) -> str:
        return PurePosixPath(self.member or self.path.name).suffix.lower()

    @property
    def name(self) -> str:
        """What replies and exports call it. It leaves out the owner's folders."""
        return printable("/".join(filter(None, (self.path.name, self.member))))

    def __str__(self) -> str:
        return printable("/".join(filter(None, (str(self.path), self.member))))

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        try:
            with self._open_member() if self.member else self.path.open("rb") as stream:
                yield stream
        except _READ_ERRORS as error:
            raise BadFile(_cause(error)) from None

    def _open_member(self) -> IO[bytes]:
        archive = _archive(self.path, self.path.stat().st_mtime_ns)
        entry = archive.getinfo(self.member)
        if entry.flag_bits & 1:
            raise BadFile("protected by a password")
        if entry.file_size > max(BOMB_SIZE, BOMB_RATIO * entry.compress_size):
            raise BadFile(f"unpacks to over {BOMB_RATIO} times its size, like an archive bomb")
        return archive.open(entry)


@dataclass(frozen=True, slots=True)
class Problem:
    file: str
    cause: str
    failed: bool = True  # False for a file that was only passed over


def printable(name: str) -> str:
    """File names can hold control characters and bytes that are not text."""
    return "".join(character if character.isprintable() else ascii(character)[1:-1] for character in name)


def find_inputs(paths: Iterable[Path]) -> Iterator[Input | Problem]:
    seen: set[Path] = set()
    for given in paths:
        is_folder = given.is_dir()
        for path in _walk(given) if is_folder else [given]:
            if isinstance(path, Problem):
                yield path
            elif (real := path.resolve() if os.path.exists(path) else path) not in seen:  # noqa: PTH110 (never raises)
                seen.add(real)
                yield from _inspect(real, asked_for=not is_folder)


def _walk(folder: Path) -> Iterator[Path | Problem]:
    errors: list[OSError] = []
    for parent, folders, files in os.walk(folder, onerror=errors.append):
        folders[:] = sorted(name for name in folders if not _is_hidden(name))
        yield from (Path(parent, name) for name in sorted(files) if not _is_hidden(name))
    yield from (Problem(printable(str(error.filename)), _cause(error)) for error in errors)


def _inspect(path: Path, asked_for: bool) -> Iterator[Input | Problem]:
    try:
        status = path.stat()
        if not path.is_file():
            raise OSError("not a regular file")
        found = [Input(path, size=status.st_size)]
        if found[0].suffix == ".zip":
            entries = _archive(path, status.st_mtime_ns).infolist()
            found = [
                Input(path, entry.filename, entry.file_size)
                for entry in sorted(entries, key=lambda entry: entry.filename)
                if not entry.is_dir() and not any(map(_is_hidden, PurePosixPath(entry.filename).parts))
            ]
    except _READ_ERRORS as error:
        yield Problem(printable(str(path)), _cause(error))
        return
    if not found:
        yield Problem(printable(str(path)), "the archive is empty")
    for file in found:
        if file.suffix in readers():
            yield file
        else:
            cause = f"not a format that can be mined ({' '.join(sorted(readers()))}, loose or in a zip)"
            yield Problem(str(file), cause, failed=asked_for and not file.member)


def _is_hidden(name: str) -> bool:
    return (name.startswith(".") and name != "..") or name == "__MACOSX"


@lru_cache(maxsize=1)
def _archive(path: Path, modified: int) -> zipfile.ZipFile:
    """Kept open, or an archive of n files would have its directory read n times."""
    try:  # names that the archive doesn't mark as UTF-8: macOS writes that all the same, Russian Windows cp866
        return zipfile.ZipFile(path, metadata_encoding="utf-8")
    except UnicodeDecodeError:
        return zipfile.ZipFile(path, metadata_encoding="cp866")


def _cause(error: Exception) -> str:
    return (isinstance(error, OSError) and error.strerror) or str(error)
