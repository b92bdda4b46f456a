"""The 1-of-100 protocol: each context must pick its own reply from those of its block of 100."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Annotated

import numpy as np
from msgspec import Meta, Struct
from numpy.typing import NDArray

from otklik.errors import BadFile, OtklikError
from otklik.files import read_json_lines
from otklik.ranker.bm25 import Bm25
from otklik.ranker.features import TURNS
from otklik.ranker.model import Model

BLOCK = 100
TIE = 1e-5  # equal texts can score a rounding error apart

Scorer = Callable[[Sequence[str], Sequence[str]], NDArray[np.floating]]


class Example(Struct):
    context: Annotated[list[str], Meta(min_length=1)]
    reply: str


class Comparison(Struct):
    """Accuracies in per cent."""

    examples: int
    model: float
    bm25: float  # the better of the next two
    bm25_one_turn: float
    bm25_three_turns: float
    ratio: float | None  # None when BM25 gets nothing right


def read_examples(path: Path) -> list[Example]:
    """Whole blocks only: a shorter last one would be easier."""
    try:
        with path.open("rb") as file:
            examples = [example for _, example in read_json_lines(file, Example)]
    except BadFile as error:
        raise OtklikError(f"{path}: {error}") from None
    if len(examples) < BLOCK:
        raise OtklikError(f"{path}: a ranking set needs at least {BLOCK} lines, and this has {len(examples)}")
    return examples[: len(examples) // BLOCK * BLOCK]


def accuracy(scorer: Scorer, examples: Sequence[Example], turns: int = TURNS) -> float:
    """How often, in per cent, the true reply scores highest. A tie among n counts 1/n."""
    right = 0.0
    for start in range(0, len(examples), BLOCK):
        block = examples[start : start + BLOCK]
        replies = [example.reply for example in block]
        for own, example in enumerate(block):
            scores = scorer(example.context[-turns:], replies)
            best = scores >= scores.max() - TIE
            right += best[own] / best.sum()
    return float(100 * right / len(examples))


def compare(model: Model, examples: Sequence[Example]) -> Comparison:
    bm25 = Bm25(example.reply for example in examples)
    own, one, three = accuracy(model.score, examples), accuracy(bm25.score, examples, 1), accuracy(bm25.score, examples)
    best = max(one, three)
    return Comparison(len(examples), own, best, one, three, own / best if best else None)
