"""Likeness of spelling: TF-IDF on pieces of words. It notices the rare word that a learned vector blurs."""

from array import array
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Self
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from otklik.ranker.features import Ids, tokens
from otklik.ranker.graphs import Vectors
from otklik.text import stem


@dataclass(frozen=True)
class Letters:
    """An inverted index: the texts that have piece `pieces[i]` are `texts[starts[i] : starts[i + 1]]`."""

    pieces: NDArray[np.uint32]  # sorted hashes
    starts: Ids
    texts: NDArray[np.int32]
    lengths: Vectors  # of each text's vector

    @classmethod
    def of(cls, texts: Sequence[str]) -> Self:
        each = list(map(_pieces, texts))
        pieces, owners = np.concatenate(each), np.arange(len(texts), dtype=np.int32).repeat(list(map(len, each)))
        order = np.argsort(pieces, kind="stable")
        distinct, spread = np.unique(pieces, return_counts=True)
        squares = np.bincount(owners[order], _squared_rarity(spread, len(texts)).repeat(spread), len(texts))
        return cls(distinct, np.r_[0, spread.cumsum()], owners[order], np.sqrt(squares + 1e-9).astype(np.float32))

    def cosines(self, text: str) -> Vectors:
        """With each of the texts."""
        wanted, count = _pieces(text), len(self.lengths)
        at = np.minimum(np.searchsorted(self.pieces, wanted), len(self.pieces) - 1)
        spread = (self.starts[at + 1] - self.starts[at]) * (self.pieces[at] == wanted)
        squares = _squared_rarity(spread, count)
        runs = zip(self.starts[at].tolist(), spread.tolist(), strict=True)
        holders = np.concatenate([self.texts[start : start + length] for start, length in runs])
        shared = np.bincount(holders, squares.repeat(spread), count)
        cosines: Vectors = (shared / (self.lengths * np.sqrt(squares.sum() + 1e-9))).astype(np.float32)
        return cosines

    def among(self, start: int, stop: int) -> Vectors:
        """The cosines of these texts with each other."""
        spread = np.diff(self.starts)
        inside = np.flatnonzero((self.texts >= start) & (self.texts < stop))
        pieces = np.searchsorted(self.starts, inside, side="right") - 1
        shared = np.bincount(pieces)[pieces] > 1
        used, columns = np.unique(pieces[shared], return_inverse=True)
        rarity = np.sqrt(_squared_rarity(spread[used], len(self.lengths)))
        matrix = np.zeros((stop - start, len(used)), np.float32)
        matrix[self.texts[inside[shared]] - start, columns] = rarity[columns]
        matrix /= self.lengths[start:stop, None]
        cosines = matrix @ matrix.T
        np.fill_diagonal(cosines, 1)
        return cosines


def _squared_rarity(spread: Ids, texts: int) -> NDArray[np.float64]:
    squares: NDArray[np.float64] = (1 + np.log((1 + texts) / (1 + spread))) ** 2
    return squares


def _pieces(text: str) -> NDArray[np.uint32]:
    found = tokens(text)
    words = list(filter(str.isalnum, found)) or found or [""]
    return np.unique(np.frombuffer(b"".join(map(_of_word, words)), np.uint32))


@lru_cache(maxsize=1 << 16)
def _of_word(word: str) -> bytes:
    spaced = f" {word} "
    pieces = [spaced[start : start + size] for size in (3, 4) for start in range(len(spaced) - size + 1)]
    return array("I", [crc32(piece.encode()) for piece in (f"={stem(word)}", *pieces)]).tobytes()
