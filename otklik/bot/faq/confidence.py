"""The chance that a guess is right. `python -m recipe.faq_confidence` fits the weights."""

import json
import math
from functools import cache
from pathlib import Path

from otklik.bot.faq.classifier import Guess
from otklik.bot.faq.coverage import bag, covered
from otklik.bot.understanding import Clause

WEIGHTS = Path(__file__).with_suffix(".json")


def signs(guess: Guess, rival_fit: float, asked: Clause, texts: list[str]) -> dict[str, float]:
    """`texts` are those that the topic was taught with."""
    message = bag(asked.text)
    explained, question = covered(message, bag(*texts)), covered(bag(texts[0]), message)
    return {
        "constant": 1,
        "fit": guess.fit,
        "lead": guess.fit - rival_fit,
        "meaning": guess.meaning,
        "spelling": guess.spelling,
        "nearer than small talk": guess.meaning - asked.nearness,
        "small talk": asked.match * (guess.meaning < asked.nearness),
        "few texts": 1 / len(texts),
        "words explained": explained.mean,
        "word unexplained": explained.worst,
        "question asked": question.mean,
    }


def confidence(given: dict[str, float]) -> float:
    return 1 / (1 + math.exp(-sum(weight * given[name] for name, weight in _weights().items())))


@cache
def _weights() -> dict[str, float]:
    weights: dict[str, float] = json.loads(WEIGHTS.read_bytes())
    return weights
