"""How likely it is that a new person starts speaking between two utterances.

Two logistic regressions, fitted by `recipe/speaker_change.py`: one reads the words, and the other adds the timing.
"""

import math
import re
from collections.abc import Sequence
from functools import cache
from itertools import pairwise
from pathlib import Path
from zlib import crc32

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import load_file

from otklik.corpus_tools.subtitles.cues import Cue
from otklik.text import fold

WEIGHTS = Path(__file__).with_name("speaker_change.safetensors")
BUCKETS = 1 << 18
SCALE = 32  # a word feature's weight is stored in a byte, in steps of 1/32

_TOKEN = re.compile(r"[^\W_]+|\.\.+|[?!…,]")
_PERSONS = {
    "я": re.compile(r"\b(?:я|меня|мне|мной|мо[йяеию])\b"),
    "ты": re.compile(r"\b(?:ты|теб[яе]|тобой|тво[йяеию]|вы|ва[смш]\w*|\w+шь(?:ся)?)\b"),
}


def word_features(before: str, after: str) -> list[int]:
    first, second = (
        ["…" if token[0] == "." else token for token in _TOKEN.findall(fold(text))] or [""]
        for text in (before[-150:], after[:150])
    )
    marks = [tokens[-1] if tokens[-1] in "?!…" else "." for tokens in (first, second)]
    persons = [
        "".join(person for person, pattern in _PERSONS.items() if pattern.search(" ".join(each)))
        for each in (first, second)
    ]
    sizes = [min(len(tokens), 32).bit_length() for tokens in (first, second)]
    shared = len({token[:4] for token in first if len(token) > 3} & {token[:4] for token in second if len(token) > 3})
    opening = second[0]
    features = [
        ("marks", *marks),
        ("sizes", *marks, *sizes),
        ("persons", *persons, *marks),
        ("shared", min(shared, 2), *marks, sizes[1]),
        ("shared persons", min(shared, 1), *persons),
        ("opens", opening),
        ("opens after", opening, *marks),
        ("opens short", opening, sizes[1]),
        ("opens persons", opening, persons[0]),
        ("opens two", *second[:2]),
        ("opens three", *second[:3]),
        ("opens ending", opening[-2:], marks[0]),
        ("both open", first[0], opening),
        ("same opening", first[0] == opening, first == second, *marks),
        ("asked", first[0], marks[0]),
        ("asked two", *first[:2], marks[0]),
        ("asked ending", first[0][-3:], marks[0]),
        ("closes", *first[-2:]),
        ("ends", *second[-2:]),
        *(("before", token[:6]) for token in dict.fromkeys(first[-12:])),
        *(("after", token[:6]) for token in dict.fromkeys(second[:12])),
    ]
    return [crc32(" ".join(map(str, feature)).encode()) % BUCKETS for feature in features]


def timing_features(utterances: Sequence[Cue], word_weights: NDArray[np.float32]) -> NDArray[np.float64]:
    """[boundaries, features]"""
    logits = [word_weights[word_features(first.text, second.text)].sum() for first, second in pairwise(utterances)]
    rows = []
    for at, (first, second) in enumerate(pairwise(utterances)):
        gap = (second.start - first.end) / 1000
        rows.append(
            [
                1,
                logits[at],
                logits[at - 1] if at else 0,
                logits[at + 1] if at + 1 < len(logits) else 0,
                gap < 0,
                0 <= gap < 0.05,
                math.log1p(max(gap, 0)),
                first.italic and second.italic,
                first.italic != second.italic,
                first.text.endswith("?"),
                first.text.endswith(("…", "...")),
                first.text[-1].isalnum() or second.text[-1].isalnum(),  # signs and songs have no punctuation
                math.log(len(first.text)) - 3,
                math.log(len(second.text)) - 3,
            ]
        )
    return np.array(rows, np.float64)


def chances(utterances: Sequence[Cue]) -> list[float]:
    """For each boundary."""
    if len(utterances) < 2:
        return []
    words, timing = _weights()
    return list(1 / (1 + np.exp(-timing_features(utterances, words) @ timing)))


@cache
def _weights() -> tuple[NDArray[np.float32], NDArray[np.float64]]:
    stored = load_file(WEIGHTS)
    return stored["words"].astype(np.float32) / SCALE, stored["timing"]
