import math

import numpy as np
import pytest

from otklik.ranker.bm25 import Bm25
from otklik.ranker.evaluation import Example, accuracy

EXAMPLES = [Example(["было", str(n)], str(n)) for n in range(200)]


def test_accuracy_counts_a_tie_among_n_as_one_nth():
    assert accuracy(lambda context, replies: np.array([r == context[-1] for r in replies], float), EXAMPLES) == 100
    assert accuracy(lambda context, replies: np.zeros(len(replies)), EXAMPLES) == pytest.approx(1)
    same_last_digit = lambda context, replies: np.array([r[-1] == context[-1][-1] for r in replies], float)  # noqa: E731
    assert accuracy(same_last_digit, EXAMPLES) == pytest.approx(10)


def test_bm25_matches_stems_and_the_formula():
    replies = ["Кошки спят.", "Собака лает громко и долго.", "Дождь."]
    rarity, length = math.log(1 + 2.5 / 1.5), 2 / (8 / 3)
    expected = rarity * 2.5 / (1 + 1.5 * (0.25 + 0.75 * length))
    assert Bm25(replies).score(["Где кошка?"], replies).tolist() == pytest.approx([expected, 0, 0])
