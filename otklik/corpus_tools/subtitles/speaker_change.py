"""How likely it is that a new person starts speaking between two utterances.

A small network reads the words of both, and a logistic regression weighs its opinion against the timing.
`recipe/speaker_change.py` fits them.
"""

import math
import re
from array import array
from collections.abc import Iterable, Mapping, Sequence
from functools import cache, lru_cache
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple
from zlib import crc32

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import load_file

from otklik.corpus_tools.morphology import PERSONAL
from otklik.corpus_tools.subtitles.cues import Cue
from otklik.text import fold, load_analyzer

WEIGHTS = Path(__file__).with_name("speaker_change.safetensors")
BUCKETS = 1 << 15
SCALE = 128  # an embedding is stored in bytes, in steps of 1/128
ECHOES = 6

Weights = Mapping[str, NDArray[Any]]

_TOKEN = re.compile(r"[^\W_]+|[?!…,]")
_DOTS = re.compile(r"\.\.+")
_STAMMER = re.compile(r"\b(\w{1,2})-(?=\1)|~\w?")  # «н-нет» and «да~а» are common in subtitles, and rare in training
_NAME = re.compile(r"[а-яё], ([А-ЯЁ][а-яё]{2,})")
_SET_OFF = re.compile(r"(?:^|[,.!?…] )([А-ЯЁ][а-яё]{2,})(?:-\w+)?(?=[,.!?…])")
_PAST_TENSE = re.compile(r"\b(я|ты) (?:\w+ ){0,2}?\w+[аеиоуыя]л(?:(а|ась)|ся)?\b", re.I)


class Encoded(NamedTuple):
    features: NDArray[np.int32]  # of all the utterances, one after another
    starts: NDArray[np.int64]  # where each utterance's features start, and where the last one's end
    echoes: NDArray[np.float32]  # [utterances, ECHOES]: what each repeats of those before it


def chances(utterances: Sequence[Cue]) -> list[float]:
    """For each boundary."""
    if len(utterances) < 2:
        return []
    weights = _weights()
    return list(1 / (1 + np.exp(-timing_features(utterances, weights) @ weights["timing"])))


def encode(texts: Iterable[str]) -> Encoded:
    features, starts, echoes = array("i"), [0], array("f")
    last_words = [""]
    last_stems: set[str] = set()
    earlier_stems: set[str] = set()
    for text in texts:
        tokens = _TOKEN.findall(_STAMMER.sub("", _DOTS.sub("…", fold(text)))) or ["."]
        words = [token for token in tokens if token.isalnum()] or [""]
        stems = {word[:4] for word in words if len(word) > 3}
        features.extend(_features(tokens, words))
        starts.append(len(features))
        echoes.extend((min(len(stems & last_stems), 2), min(len(stems & earlier_stems), 2)))
        echoes.extend((words[0] == last_words[0], words[0] == last_words[-1]))
        echoes.extend((words == last_words, set(words) <= set(last_words)))
        last_words, last_stems, earlier_stems = words, stems, last_stems
    return Encoded(np.array(features), np.array(starts), np.array(echoes).reshape(-1, ECHOES))


def word_logits(texts: Iterable[str], weights: Weights) -> NDArray[np.float32]:
    """The network's log-odds for each boundary."""
    features, starts, echoes = encode(texts)
    vectors = np.add.reduceat(weights["embeddings"][features], starts[:-1], dtype=np.float32) / SCALE
    state: NDArray[np.float32] = np.hstack([vectors[:-1], vectors[1:], vectors[:-1] * vectors[1:], echoes[1:]])
    for layer in ("first", "second"):
        state = np.maximum(state @ weights[f"{layer}.weight"].T + weights[f"{layer}.bias"], 0)
    return np.ravel(state @ weights["last.weight"].T + weights["last.bias"])


def timing_features(utterances: Sequence[Cue], weights: Weights) -> NDArray[np.float64]:
    """[boundaries, features]"""
    texts = [each.text for each in utterances]
    logits = word_logits(texts, weights)
    gaps = [(second.start - first.end) / 1000 for first, second in pairwise(utterances)]
    pauses = [math.log1p(min(max(gap, 0), 5)) for gap in [*gaps, 5]]
    names = {name for text in texts for name in _NAME.findall(text)}
    called = [names.intersection(_SET_OFF.findall(text)) for text in texts]
    genders = list(map(_gender, texts))
    rows = []
    for at, (first, second) in enumerate(pairwise(utterances)):
        rows.append(
            [
                1,
                logits[at],
                logits[at] * pauses[at],  # after a silence, the words say less about who speaks
                logits[at - 1] if at else 0,
                gaps[at] < 0,
                pauses[at + 1],
                gaps[at] < 0.3 and len(first.text + second.text) < 45,  # one speaker would have been given one cue
                math.log(len(first.text)) - 3,
                math.log(len(second.text)) - 3,
                first.italic and second.italic,
                _looks_written(first.text) or _looks_written(second.text),
                first.text.endswith("?"),
                ("!" in first.text) != ("!" in second.text),
                bool(called[at]) and first.text.count(" ") < 2,  # whoever calls someone usually goes on
                # Two speakers call different people, and disagree on who is the man and who the woman.
                bool(called[at] and called[at + 1]) * (1 if called[at] & called[at + 1] else -1),
                genders[at] * genders[at + 1],
            ]
        )
    return np.array(rows, np.float64)


def _features(tokens: list[str], words: list[str]) -> list[int]:
    marks = [token for token in tokens if token in "?!…"] or ["."]
    mark = tokens[-1] if tokens[-1] in "?!…" else "."
    shape = (
        f"size {min(len(words), 31).bit_length()} {mark}",
        f"marks {marks[0]} {mark}",
        f"opens {tokens[0]}",
        f"opens two {tokens[:2]}",
        f"opens as {_grammar(words[0])} {tokens[1:2] == [',']}",
        f"closes {words[-1]} {mark}",
        f"closes as {_grammar(words[-1])} {mark} {',' in tokens[-3:-1]}",
    )
    edges = {each for token in tokens[:10] + tokens[-10:] for each in (token[:6], _grammar(token))}
    return sorted(crc32(feature.encode()) % BUCKETS for feature in (*shape, *edges))


@lru_cache(maxsize=1 << 16)
def _grammar(word: str) -> str:
    tag = load_analyzer().tag(word[-30:])[0]
    if tag.grammemes & PERSONAL:
        return f"name {tag.case}"
    gender = tag.gender if tag.POS in ("VERB", "ADJS", "PRTS") else None  # only these give a person's gender away
    return f"{tag.POS} {tag.person} {tag.mood} {tag.tense} {tag.number} {gender} {tag.case == 'nomn'}"


def _gender(text: str) -> int:
    """1 for a woman speaking or a man spoken to, -1 for the opposite, 0 if the text doesn't say."""
    found = _PAST_TENSE.search(text)
    return 0 if not found else 1 if (found[1] in "яЯ") == bool(found[2]) else -1


def _looks_written(text: str) -> bool:
    """Signs, titles and songs come in quotation marks or without a full stop."""
    return text[0] in '«"' or text[-1].isalnum()


@cache
def _weights() -> Weights:
    return load_file(WEIGHTS)
