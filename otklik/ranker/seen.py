"""A sample of the pairs that a model was trained on, to notice when it is tested on them.

It keeps the smallest hashes, so for any pair whose hash is as small it can say exactly whether the pair was seen.
"""

from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from otklik.text import words

KEPT = 20_000
EMPTY = (1 << 31) - 1
SHORTEST = 50  # characters in a pair; shorter ones recur by chance


def pair_hashes(dialogue: Sequence[str]) -> Iterator[int]:
    texts = (f"{prompt} {reply}" for prompt, reply in pairwise(dialogue))
    return (crc32("".join(words(text)).encode()) >> 1 for text in texts if len(text) >= SHORTEST)


def smallest(hashes: Iterable[int]) -> NDArray[np.int32]:
    return np.pad(kept := np.unique(np.fromiter(hashes, np.int32))[:KEPT], (0, KEPT - len(kept)), constant_values=EMPTY)


def share_seen(sample: NDArray[np.generic], pairs: Iterable[Sequence[str]]) -> float:
    """An estimate, from the pairs that the sample can speak for."""
    seen = set(sample.tolist())
    largest = max(seen)
    checked = [each in seen for pair in pairs for each in pair_hashes(pair) if each <= largest]
    return sum(checked) / len(checked) if checked else 0.0
