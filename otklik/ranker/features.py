"""Text to hashed subword features. A word is the sum of its parts, so typos and unseen forms still have a meaning.

These functions are part of the model format: changing what they return needs a new `model_folder.FORMAT`.
"""

import re
import threading
from array import array
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import count
from zlib import crc32

import numpy as np
import Stemmer
from numpy.typing import NDArray

from otklik.text import fold

Ids = NDArray[np.int64]

TURNS = 3
LONGEST = 40  # tokens; of a longer text, the start and the end are kept
PARTS = 10
FORM, STEM = 0, 1  # columns of a word's parts

_TOKEN = re.compile(r"[^\W_]{1,30}|\.\.+|[?!…)]|[\U0001f300-\U0001faff\u2600-\u27bf]")
_STRETCHED = re.compile(r"([^\d.])\1\1+")
_stemmer = Stemmer.Stemmer("russian", 0)
_stemmer_lock = threading.Lock()  # a Stemmer is not thread-safe


@lru_cache(maxsize=1 << 16)
def stem(word: str) -> str:
    with _stemmer_lock:
        return str(_stemmer.stemWord(word))


def tokens(text: str) -> list[str]:
    if len(text) > 20 * LONGEST:
        text = f"{text[: 10 * LONGEST]} {text[-10 * LONGEST :]}"
    found = _TOKEN.findall(fold(text))
    return found if len(found) <= LONGEST else found[: LONGEST // 2] + found[-LONGEST // 2 :]


@lru_cache(maxsize=1 << 17)
def _parts(token: str) -> bytes:
    word = "…" if token[0] == "." else _STRETCHED.sub(r"\1", token)  # «приветттт»
    root = stem(word)
    middle = word[2:6] if len(word) > 5 else word
    parts = (word, root, word[:3], word[:4], word[:6], word[-2:], word[-4:], root[-4:], middle, word[len(root) :])
    return array("I", [crc32(part.encode(), kind) for kind, part in enumerate(parts)]).tobytes()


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
        used = np.zeros(len(self.parts), np.bool_)
        used[words] = used[0] = True
        return self.parts[used], (np.cumsum(used) - 1)[words]


def featurise(texts: Iterable[str]) -> Texts:
    rows: defaultdict[str, int] = defaultdict(count(1).__next__)
    words, starts = array("i"), array("q", [0])
    for text in texts:
        words.extend(map(rows.__getitem__, tokens(text)))
        starts.append(len(words))
    words.append(0)
    parts = np.frombuffer(bytes(4 * PARTS) + b"".join(map(_parts, rows)), np.uint32).reshape(-1, PARTS)
    return Texts(parts.astype(np.int64), np.frombuffer(words, np.int32), np.frombuffer(starts, np.int64))


def featurise_contexts(contexts: Sequence[Sequence[str]], replies: Sequence[str] = ()) -> tuple[Ids, Ids, Ids]:
    """Parts [words, PARTS], the contexts' last turns [contexts, TURNS, length] and the replies [replies, length]."""
    turns = [turn for context in contexts for turn in ([""] * TURNS + list(context[-TURNS:]))[-TURNS:]]
    texts = featurise([*turns, *replies])
    context_words = texts.padded(np.arange(len(turns)).reshape(-1, TURNS))
    reply_words = texts.padded(np.arange(len(turns), len(turns) + len(replies))) if replies else context_words[:0, 0]
    return texts.parts, context_words, reply_words
