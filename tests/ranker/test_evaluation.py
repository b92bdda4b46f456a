import math

import numpy as np
import pytest

from otklik.ranker.baselines import bm25, character_tfidf
from otklik.ranker.evaluation import Example, accuracy, figures
from otklik.ranker.seen import pair_hashes, share_seen, smallest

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
    assert bm25(replies)(["Где кошка?"], replies).tolist() == pytest.approx([expected, 0, 0])


def test_character_tfidf_sees_through_a_typo():
    replies = ["Велосипед сломался.", "Погода хорошая."]
    near, far = character_tfidf(replies)(["виласипед"], replies)
    assert near > far == 0
    assert character_tfidf(replies)(replies[:1], replies)[0] == pytest.approx(1)


def test_recall_and_mrr_follow_the_true_replys_place():
    places = np.tile([0, 4, 9, 49], 50)
    scores = np.c_[-places + 0.5, np.tile(-np.arange(99), (len(places), 1))]
    found = figures(scores)
    assert [each.value for each in (found.recall_at_1, found.recall_at_5, found.recall_at_10)] == [25, 50, 75]
    assert found.mrr.value == pytest.approx(100 * (1 + 1 / 5 + 1 / 10 + 1 / 50) / 4)
    assert (found.recall_at_1.low, found.recall_at_1.high) == pytest.approx((19, 31), abs=1.5)  # 25 ± 1.96 errors


def test_a_sample_of_the_training_pairs_estimates_the_overlap():
    pairs = [[f"Что лежит в ящике под номером {n}, скажи?", "Там лежат старые письма."] for n in range(120_000)]
    sample = smallest(each for pair in pairs[:100_000] for each in pair_hashes(pair))
    assert share_seen(sample, pairs[97_000:109_000]) == pytest.approx(0.25, abs=0.04)
    assert share_seen(sample, pairs[100_000:]) < 0.01
