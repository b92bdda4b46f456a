"""Reading users' text files and writing our own without leaving half of one behind."""

import codecs
import glob
import io
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import islice
from pathlib import Path
from typing import IO, TypeVar

import msgspec
import yaml

from otklik.errors import BadFile

T = TypeVar("T")

ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "cp1251", "koi8_r", "cp866"]
LONGEST_LINE = 4_000_000
LARGEST_WHOLE_FILE = 64 << 20
DEEPEST_YAML = 20
YAML_LOADER = getattr(yaml, "CBaseLoader", yaml.BaseLoader)  # it makes only strings, so «да» and 42 stay text


def _encoding(sample: bytes) -> str:
    with suppress(UnicodeDecodeError):  # the detector takes short UTF-8 with emoji for cp866
        if "\0" not in codecs.getincrementaldecoder("utf_8")().decode(sample):
            return "utf_8"
    from charset_normalizer import from_bytes

    if (match := from_bytes(sample, cp_isolation=ENCODINGS, preemptive_behaviour=False).best()) is None:
        raise BadFile("not text in UTF-8, UTF-16, cp1251, KOI8-R or cp866")
    return match.encoding


def open_text(stream: IO[bytes], sample_bytes: int = 1 << 20) -> io.TextIOWrapper:
    """A file in any common Russian encoding. The stream is closed along with it."""
    encoding = _encoding(stream.read(sample_bytes))
    stream.seek(0)
    return io.TextIOWrapper(stream, encoding, errors="replace")


def read_head(stream: IO[bytes]) -> str:
    """The start of the text, leaving the stream as it was."""
    text = open_text(stream, 1 << 16)
    head = text.read(1 << 14).removeprefix("\ufeff")
    text.detach()
    stream.seek(0)
    return head


def read_lines(stream: IO[bytes]) -> Iterator[str]:
    text = open_text(stream)
    while line := text.readline(LONGEST_LINE + 1):
        if len(line) > LONGEST_LINE:
            raise BadFile(f"a line is longer than {LONGEST_LINE:,} characters")
        yield line.removeprefix("\ufeff")


def read_whole(stream: IO[bytes], limit: int = LARGEST_WHOLE_FILE) -> bytes:
    """For formats whose parsers can't stream."""
    data = b"".join(islice(iter(lambda: stream.read(1 << 20), b""), (limit >> 20) + 1))
    if len(data) > limit:
        raise BadFile(f"larger than {limit >> 20} MB, the limit for this format")
    return data


def read_text(stream: IO[bytes]) -> str:
    data = read_whole(stream)
    return open_text(io.BytesIO(data), len(data)).read().removeprefix("\ufeff")


def read_json_lines(stream: IO[bytes], shape: type[T]) -> Iterator[tuple[int, T]]:
    """Each record with its line number."""
    decoder = msgspec.json.Decoder(shape)
    for number, line in enumerate(read_lines(stream), 1):
        if line.strip():
            try:
                yield number, decoder.decode(line)
            except (msgspec.DecodeError, RecursionError) as error:
                raise BadFile(f"line {number}: {error}") from None


def yaml_events(text: str) -> Iterator[tuple[int, yaml.Event]]:
    """Each with how deep it is."""
    depth = 0
    try:
        for event in yaml.parse(text, YAML_LOADER):
            depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
            if depth > DEEPEST_YAML:
                raise BadFile(f"nested over {DEEPEST_YAML} levels deep")
            yield depth, event
    except yaml.YAMLError as error:
        raise BadFile(f"broken YAML: {' '.join(str(error).split())}") from None


@contextmanager
def replacing(path: Path) -> Iterator[IO[bytes]]:
    """Write a file that takes the place of `path` only when it is complete and on disk. One writer at a time."""
    path.parent.mkdir(parents=True, exist_ok=True)
    for left_by_a_kill in path.parent.glob(f"{glob.escape(path.name)}.[0-9]*.part"):
        left_by_a_kill.unlink(missing_ok=True)
    draft = path.with_name(f"{path.name}.{os.getpid()}.part")
    try:
        with draft.open("wb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
