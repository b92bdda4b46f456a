"""Paths and URLs to the files that they stand for: folders are walked, URLs fetched and archives opened."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import count
from pathlib import Path, PurePosixPath
from typing import IO

from otklik.corpus_tools import archives, downloading
from otklik.corpus_tools.archives import Allowance
from otklik.corpus_tools.formats import formats
from otklik.errors import BadFile, is_disk_full
from otklik.progress import Progress, silent


@dataclass(frozen=True, slots=True)
class Input:
    origin: str  # an absolute path with links resolved, or a URL
    member: str  # its name inside the archive at `origin`; empty for a loose file
    name: str  # what replies and exports call it; it leaves out the owner's folders
    holder: Path  # the file that has its bytes: itself, an unpacked copy, or a zip archive
    entry: str  # its name in that zip archive
    size: int
    chat: str | None = None  # which one to read, if it is an export of several

    @property
    def suffix(self) -> str:
        return PurePosixPath(self.name).suffix.lower()

    def __str__(self) -> str:
        return "/".join(filter(None, (self.origin, self.member)))

    def inside(self, name: str, holder: Path, entry: str, size: int) -> "Input":
        member = "/".join(filter(None, (self.member, printable(name))))
        return Input(self.origin, member, f"{self.name}/{printable(name)}", holder, entry, size)

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        with _named_errors():
            archive = self.entry and archives.cached_zip(self.holder, self.holder.stat().st_mtime_ns)
            with archives.open_entry(archive, self.entry) if archive else self.holder.open("rb") as stream:
                yield stream


@dataclass(frozen=True, slots=True)
class Problem:
    file: str
    cause: str
    failed: bool = True  # False for a file that was only passed over


def printable(name: str) -> str:
    """File names can hold control characters and bytes that are not text."""
    return "".join(character if character.isprintable() else ascii(character)[1:-1] for character in name)


def origin(given: str | Path) -> str:
    if downloading.is_url(str(given)):
        return printable(downloading.without_login(str(given)))
    return printable(os.path.realpath(given))


class Finder:
    """What can't be read where it lies is downloaded or unpacked into `scratch`."""

    def __init__(self, scratch: Path, progress: Progress = silent) -> None:
        self._copies, self._progress = (scratch / f"input-{number}" for number in count()), progress

    def find(self, given: Iterable[str | Path]) -> Iterator[Input | Problem]:
        seen: set[str] = set()
        for each in given:
            is_folder = os.path.isdir(each)  # noqa: PTH112 (Path.is_dir raises on a name as long as some URLs)
            for found in _walk(Path(each)) if is_folder else [each]:
                if isinstance(found, Problem):
                    yield found
                elif (place := origin(found)) not in seen:
                    seen.add(place)
                    try:
                        file = self._fetch(found, place)
                        yield from list(self._expand(file, Allowance(file.size), 0, asked_for=not is_folder))
                    except BadFile as error:
                        yield Problem(place if downloading.is_url(place) else printable(str(found)), str(error))

    def _fetch(self, given: str | Path, place: str) -> Input:
        with _named_errors():
            if downloading.is_url(place):
                name = downloading.download(str(given), path := next(self._copies), _is_known, self._progress)
            else:
                name = (path := Path(os.path.realpath(given))).name
            size = path.stat().st_size
        if not path.is_file():
            raise BadFile("not a regular file")
        return Input(place, "", printable(name), path, "", size)

    def _expand(self, file: Input, allowance: Allowance, depth: int, asked_for: bool) -> Iterator[Input | Problem]:
        if file.suffix in formats():
            yield file
        elif not _is_known(file.name):
            yield Problem(str(file), "not a format that can be mined; `otklik mine --help` lists them", asked_for)
        elif depth == archives.DEEPEST:
            yield Problem(str(file), f"archives nested over {archives.DEEPEST} deep")
        else:
            members = [member for member in self._members(file, allowance) if not _is_hidden(member.member)]
            if not members:
                yield Problem(str(file), "the archive is empty")
            for member in members:
                try:
                    yield from list(self._expand(member, allowance, depth + 1, asked_for=False))
                except BadFile as error:
                    allowance.spend(0)  # a bomb fails the whole archive; any other cause, just this member
                    yield Problem(str(member), str(error))

    def _members(self, archive: Input, allowance: Allowance) -> Iterator[Input]:
        with _named_errors():
            if archive.entry:
                with archive.open() as stream:
                    allowance.copy(stream, copy := next(self._copies))
                archive = replace(archive, holder=copy, entry="")
            if archive.suffix == ".zip":
                entries = archives.cached_zip(archive.holder, archive.holder.stat().st_mtime_ns).infolist()
                for name, size in sorted(
                    {each.filename: each.file_size for each in entries if not each.is_dir()}.items()
                ):
                    allowance.spend(size)
                    yield archive.inside(name, archive.holder, name, size)
                return
            for name, stream in archives.streamed_members(archive.holder, PurePosixPath(archive.name).name, allowance):
                copy = next(self._copies)
                if _is_known(name):
                    allowance.copy(stream, copy)
                yield archive.inside(name, copy, "", copy.stat().st_size if _is_known(name) else 0)


def _is_known(name: str) -> bool:
    return name.lower().endswith((*formats(), *archives.SUFFIXES))


def _is_hidden(name: str) -> bool:
    return any((part.startswith(".") and part != "..") or part == "__MACOSX" for part in PurePosixPath(name).parts)


def _walk(folder: Path) -> Iterator[Path | Problem]:
    errors: list[OSError] = []
    for parent, folders, files in os.walk(folder, onerror=errors.append):
        folders[:] = sorted(name for name in folders if not _is_hidden(name))
        yield from (Path(parent, name) for name in sorted(files) if not _is_hidden(name))
    yield from (Problem(printable(str(error.filename)), str(error.strerror)) for error in errors)


@contextmanager
def _named_errors() -> Iterator[None]:
    try:
        yield
    except archives.ERRORS as error:
        if is_disk_full(error):
            raise
        raise BadFile((isinstance(error, OSError) and error.strerror) or str(error)) from None
