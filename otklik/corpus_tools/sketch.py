"""Telling that two files hold the same book or episode, whatever their formats, from a sample of their pairs."""

import heapq
from collections.abc import Iterable
from zlib import crc32

from otklik.text import fold

SIZE = 128
MOST_MORE = 1.03  # a file with more text than this many times the other's has something new, such as a chapter
_LEAST_SHARED = 0.8
_FEW = 50  # with fewer pairs than this, each one counts

_NOT_LETTERS = " .,;:!?…-–—«»\"“”„'()".encode("cp1251")


def pair_hash(prompt: str, reply: str) -> int:
    """Of the letters on either side of the change of speaker. Deleting from bytes is several times quicker."""
    return crc32(_letters(prompt[-60:])[-24:] + _letters(reply[:60])[:24])


def _letters(text: str) -> bytes:
    return fold(text).encode("cp1251", "replace").translate(None, _NOT_LETTERS)


def sample(hashes: Iterable[int]) -> list[int]:
    """The smallest hashes, so that two files choose the same pairs."""
    return heapq.nsmallest(SIZE, set(hashes))


def needed_in_common(sampled: int) -> int:
    return sampled if sampled < _FEW else round(sampled * _LEAST_SHARED)
