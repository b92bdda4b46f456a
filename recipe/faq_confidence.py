"""Refit how sure the bot is of a taught answer: `python -m recipe.faq_confidence`. Run it after `recipe.meaning`.

It asks the three FAQs in benchmarks/faqs their own questions and lines of the training chats, with one to three
questions taught for each topic, with and without the answers' words, and with some topics left untaught.
"""

import json
from collections.abc import Iterator
from itertools import product
from pathlib import Path
from random import Random

import numpy as np
from sklearn.linear_model import LogisticRegression

from otklik.bot.faq.confidence import WEIGHTS
from otklik.bot.faq.taught import Taught, questions_in
from otklik.bot.faq.topics import Topic
from otklik.bot.measuring.faq import read_tests
from recipe.corpus import CHATS

FAQS = Path(__file__).parents[1] / "benchmarks" / "faqs"


def cases(random: Random) -> Iterator[tuple[dict[str, float], bool]]:
    chat = [line[2:] for path in sorted(CHATS.glob("*.txt")) for line in path.read_text("utf-8").splitlines() if line]
    for folder, questions, worded, share in product(sorted(FAQS.glob("*/")), (1, 2, 3), (True, False), (0.4, 0.7, 1)):
        by_answer: dict[str, list[str]] = {}
        for question, answer in read_tests(folder / "faq.csv"):
            by_answer.setdefault(answer, []).append(question)
        answers = random.sample(list(by_answer), round(share * len(by_answer)))
        taught = Taught([Topic(answer if worded else "-", by_answer[answer][:questions]) for answer in answers])
        for message, answer in read_tests(folder / "asked.csv") + [(line, "") for line in random.sample(chat, 100)]:
            guesses = taught.guesses(asked := questions_in(message)[0])
            yield from zip(
                taught.signs(guesses, asked), (answers[each.topic] == answer for each in guesses), strict=True
            )


def main() -> None:
    signs, right = zip(*cases(Random(0)), strict=True)
    fitted = LogisticRegression(C=10, fit_intercept=False, max_iter=1000).fit(
        np.array([[*each.values()] for each in signs]), right
    )
    WEIGHTS.write_text(json.dumps(dict(zip(signs[0], fitted.coef_[0].round(2).tolist(), strict=True)), indent=2) + "\n")


if __name__ == "__main__":
    main()
