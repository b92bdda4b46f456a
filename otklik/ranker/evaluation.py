"""The 1-of-100 protocol: each context must pick its own reply from those of its block of 100."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Annotated

import numpy as np
from msgspec import Meta, Struct
from numpy.typing import NDArray

from otklik.errors import BadFile, OtklikError
from otklik.files import read_json_lines
from otklik.ranker.baselines import Scorer
from otklik.ranker.features import TURNS

BLOCK = 100
TIE = 1e-5  # equal texts can score a rounding error apart
RESAMPLES = 1000

Scores = NDArray[np.floating]
"""[examples, BLOCK]: each context's scores for the replies of its block, turned so that its own comes first."""


class Example(Struct):
    context: Annotated[list[str], Meta(min_length=1)]
    reply: str


class Estimate(Struct):
    """In per cent, with a 95% bootstrap interval."""

    value: float
    low: float
    high: float


class Figures(Struct):
    recall_at_1: Estimate
    recall_at_5: Estimate
    recall_at_10: Estimate
    mrr: Estimate
    curve: list[float]  # recall at 1 to 20


def read_examples(path: Path, fewest: int = BLOCK) -> list[Example]:
    try:
        with path.open("rb") as file:
            examples = [example for _, example in read_json_lines(file, Example)]
    except BadFile as error:
        raise OtklikError(f"{path}: {error}") from None
    if len(examples) < fewest:
        raise OtklikError(f"{path}: a ranking set needs at least {fewest} lines, and this has {len(examples)}")
    return examples


def whole_blocks(examples: Sequence[Example]) -> Sequence[Example]:
    """A shorter last block would be easier."""
    return examples[: len(examples) // BLOCK * BLOCK] or examples


def rivals(examples: Sequence[Example]) -> Iterator[tuple[Example, list[str]]]:
    """Each example with the replies of its block, its own first."""
    for start in range(0, len(examples), BLOCK):
        replies = [example.reply for example in examples[start : start + BLOCK]]
        yield from ((each, replies[own:] + replies[:own]) for own, each in enumerate(examples[start : start + BLOCK]))


def score_all(scorer: Scorer, examples: Sequence[Example], turns: int = TURNS) -> Scores:
    return np.array([scorer(example.context[-turns:], replies) for example, replies in rivals(whole_blocks(examples))])


def accuracy(scorer: Scorer, examples: Sequence[Example], turns: int = TURNS) -> float:
    return top_1(score_all(scorer, examples, turns))


def top_1(scores: Scores) -> float:
    """How often, in per cent, the true reply scores highest. A tie among n counts 1/n."""
    return float(100 * rank_chances(scores)[:, 0].mean())


def rank_chances(scores: Scores) -> NDArray[np.float64]:
    """[examples, BLOCK]: the chance that the true reply takes each place, when ties are broken at random."""
    above, level = ((scores > scores[:, :1] + margin).sum(1, keepdims=True) for margin in (TIE, -TIE))
    places = np.arange(BLOCK)
    chances: NDArray[np.float64] = ((places >= above) & (places < level)) / np.maximum(level - above, 1)
    return chances


def figures(scores: Scores) -> Figures:
    chances = rank_chances(scores)
    within = chances.cumsum(1)
    reciprocal = chances @ (1 / np.arange(1, BLOCK + 1))
    at_1, at_5, at_10, mrr = map(estimate, (within[:, 0], within[:, 4], within[:, 9], reciprocal))
    return Figures(at_1, at_5, at_10, mrr, (100 * within[:, :20].mean(0)).round(2).tolist())


def estimate(values: NDArray[np.float64]) -> Estimate:
    """Of the mean, by resampling the examples."""
    random = np.random.default_rng(0)
    means = [values[random.integers(len(values), size=len(values))].mean() for _ in range(RESAMPLES)]
    return Estimate(*(100 * np.array([values.mean(), *np.percentile(means, [2.5, 97.5])])).tolist())
