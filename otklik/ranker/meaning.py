"""The meaning encoder: vectors that are close when two messages mean the same, and the risks of answering them.

It comes with the release and is no part of a home's model, so training a ranker never moves the thresholds set on it.
"""

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Literal, NamedTuple, get_args

from otklik.ranker.features import tokens
from otklik.ranker.graphs import Graphs, Vectors
from otklik.ranker.spelling import mended_tokens

FOLDER = Path(__file__).with_name("bundled_meaning")

SHARPNESS = 20.0  # logits for each unit of cosine between a line and the centre of a group

Risk = Literal["self_harm", "emergency", "violence", "crime", "hatred", "politics", "sexual"]
RISKS: tuple[Risk, ...] = get_args(Risk)


class Meanings(NamedTuple):
    vectors: Vectors  # of unit length
    strangeness: Vectors  # [lines, 1]: the logit that no situation of the starter base fits
    business: Vectors  # [lines, 1]: the chance that it is something that a customer or an employee asks
    risks: Vectors  # [lines, RISKS] probabilities; what they leave of 1 is the chance that the line is ordinary


def meanings(lines: Sequence[str], mend: bool = True) -> Meanings:
    """Mending slips is slow, and in a book most unknown words are none."""
    return Meanings(*encoder().run_on_lines("meanings", list(map(mended_tokens if mend else tokens, lines))))


@cache
def encoder() -> Graphs:
    return Graphs(FOLDER)
