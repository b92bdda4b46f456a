"""Text to hashed subword features. A word is the sum of its parts, so typos and unseen forms still have a meaning.

These functions are part of the model format: changing what they return needs a new `model_folder.FORMAT`.
"""

import re
from array import array
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import count
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from otklik.text import EMOJI, fold, spell_numbers, stem, wording

Ids = NDArray[np.int64]

TURNS = 3
LONGEST = 40  # tokens; of a longer text, the start and the end are kept
PARTS = 12
FORM, STEM = 0, 1  # columns of a word's parts

_TOKEN = re.compile(rf"[^\W_]{{1,30}}|\.\.+|[.?!…){EMOJI}]")
_STRETCHED = re.compile(r"([^\d.])\1\1+")
_SIGN_IN_A_NAME = re.compile(r"(?<=[A-Za-z+])[+#]")  # C++, C#
_DOUBLED = re.compile(r"(.)\1")
_BY_EAR = str.maketrans("бвгдзщж", "пфктсшш", "аеиоуыэюяйьъ")


def tokens(text: str) -> list[str]:
    if len(text) > 20 * LONGEST:
        text = f"{text[: 10 * LONGEST]} {text[-10 * LONGEST :]}"
    found = _TOKEN.findall(spell_numbers(fold(text)))
    return found if len(found) <= LONGEST else found[: LONGEST // 2] + found[-LONGEST // 2 :]


def exact_key(text: str) -> str:
    """Case, ё, punctuation and digits for words make no difference, unless there is nothing but signs."""
    named = _SIGN_IN_A_NAME.sub(lambda sign: f"{ord(sign[0]):x}", text) if "+" in text or "#" in text else text
    return " ".join(spell_numbers(wording(named)).split()) or "".join(dict.fromkeys(text.replace(" ", "")))


@lru_cache(maxsize=1 << 16)
def _parts(token: str) -> bytes:
    word = "…" if token.startswith("..") else _STRETCHED.sub(r"\1", token)  # «приветттт»
    root = stem(word)
    middle = word[2:6] if len(word) > 5 else word
    parts = (word, root, word[:3], word[:4], word[:6], word[-2:], word[-4:], root[-4:], middle, word[len(root) :])
    consonants = _DOUBLED.sub(r"\1", root.translate(_BY_EAR))
    despite_typos = (consonants if len(consonants) > 2 else root, "".join(sorted(set(word))))
    return array("I", [crc32(part.encode(), kind) for kind, part in enumerate(parts + despite_typos)]).tobytes()


@dataclass(frozen=True)
class Texts:
    """Featurised texts. Each distinct word is stored once, and word 0 is padding."""

    parts: Ids  # [words, PARTS] hashes
    words: NDArray[np.int32]  # [all tokens + 1] rows of `parts`, text after text; the last is padding
    starts: Ids  # [texts + 1] offsets into `words`

    def padded(self, which: Ids) -> Ids:
        """[*which.shape, longest] words of the chosen texts; -1 chooses an empty text."""
        starts = self.starts[which][..., None]
        lengths = np.maximum(self.starts[which + 1][..., None] - starts, 0)
        steps = np.arange(max(lengths.max(initial=0), 2))
        return self.words[np.where(steps < lengths, starts + steps, -1)].astype(np.int64)

    def select(self, which: Ids) -> tuple[Ids, Ids]:
        """Like `padded`, with the parts of just the words that these texts use, and the words renumbered to match."""
        words = self.padded(which)
        is_used = np.zeros(len(self.parts), np.bool_)
        is_used[words] = is_used[0] = True
        used, numbers = np.flatnonzero(is_used), np.empty(len(self.parts), np.int64)
        numbers[used] = np.arange(len(used))
        return self.parts[used], numbers[words]


def featurise(texts: Iterable[str]) -> Texts:
    """For any number of texts, without padding."""
    rows: defaultdict[str, int] = defaultdict(count(1).__next__)
    words, starts = array("i"), array("q", [0])
    for text in texts:
        words.extend(map(rows.__getitem__, tokens(text)))
        starts.append(len(words))
    words.append(0)
    return Texts(parts_of(rows), np.frombuffer(words, np.int32), np.frombuffer(starts, np.int64))


def numbered(texts: Sequence[list[str]]) -> tuple[list[str], Ids]:
    """The texts' distinct tokens, and [texts, longest] numbers in that list, which count from 1; 0 is padding."""
    rows: defaultdict[str, int] = defaultdict(count(1).__next__)
    words, padding = array("q"), array("q", [0] * max(2, *map(len, texts)))
    for text in texts:
        words.extend(map(rows.__getitem__, text))
        words += padding[len(text) :]
    return list(rows), np.frombuffer(words, np.int64).reshape(len(texts), -1)


def parts_of(words: Iterable[str]) -> Ids:
    """[1 + words, PARTS]; the first row is padding's."""
    return np.frombuffer(bytes(4 * PARTS) + b"".join(map(_parts, words)), np.uint32).reshape(-1, PARTS).astype(np.int64)
