"""A model beside its baselines on one ranking set."""

from collections.abc import Sequence
from random import Random

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray
from safetensors import safe_open

from otklik.ranker import baselines
from otklik.ranker.evaluation import (
    Estimate,
    Example,
    Figures,
    Scores,
    estimate,
    figures,
    rank_chances,
    rivals,
    score_all,
    top_1,
    whole_blocks,
)
from otklik.ranker.features import TURNS
from otklik.ranker.model import Model
from otklik.ranker.model_folder import WEIGHTS
from otklik.ranker.seen import share_seen
from otklik.ranker.typos import with_typos

MODEL, TOWERS, ONE_TURN, TYPOS = "model", "towers alone", "model, one turn", "model, typos"
BM25, TFIDF = "BM25", "character TF-IDF"
TYPO_SHARE = 0.2  # of the context's words
MISTAKES = 10


class Mistake(Struct):
    context: list[str]
    true_reply: str
    chosen_reply: str
    margin: float  # logits


class Comparison(Struct):
    """Accuracies in per cent."""

    examples: int
    model: float
    bm25: float  # the better of the next two
    bm25_one_turn: float
    bm25_three_turns: float
    ratio: float | None  # None when BM25 gets nothing right
    scorer_gain: Estimate  # over the towers alone, on the same examples
    seen_in_training: float  # an estimate
    systems: dict[str, Figures]
    mistakes: list[Mistake]  # the worst


def compare(model: Model, given: Sequence[Example], encoders: Sequence[str] = (), quick: bool = False) -> Comparison:
    """Each baseline gets the better of one and three turns. `quick` keeps to the model, its towers and BM25."""
    examples = whole_blocks(given)
    replies = [example.reply for example in examples]
    stages = score_all(model.score_stages, examples)
    scores = {MODEL: stages.sum(1), TOWERS: stages[:, 0]}
    scorers = {BM25: baselines.bm25(replies)}
    if not quick:
        random = Random(0)
        misspelt = [
            Example([with_typos(turn, TYPO_SHARE, random) for turn in each.context], each.reply) for each in examples
        ]
        scores |= {ONE_TURN: score_all(model.score, examples, 1), TYPOS: score_all(model.score, misspelt)}
        scorers[TFIDF] = baselines.character_tfidf(replies)
    contexts = [" ".join(example.context[-turns:]) for example in examples for turns in (1, TURNS)]
    scorers |= {name: baselines.sentence_transformer(name, replies + contexts) for name in encoders}
    by_turns = {name: [score_all(scorer, examples, turns) for turns in (1, TURNS)] for name, scorer in scorers.items()}
    scores |= {name: max(both, key=top_1) for name, both in by_turns.items()}

    own, best = top_1(scores[MODEL]), top_1(scores[BM25])
    one, three = map(top_1, by_turns[BM25])
    gain = estimate(rank_chances(scores[MODEL])[:, 0] - rank_chances(scores[TOWERS])[:, 0])
    seen = share_seen(_trained_on(model), ([each.context[-1], each.reply] for each in examples))
    systems = {name: figures(each) for name, each in scores.items()}
    ratio = own / best if best else None
    return Comparison(
        len(examples), own, best, one, three, ratio, gain, 100 * seen, systems, _worst(scores[MODEL], examples)
    )


def _trained_on(model: Model) -> NDArray[np.int32]:
    with safe_open(model.folder / WEIGHTS, "numpy") as weights:
        return np.asarray(weights.get_tensor("seen"))


def _worst(scores: Scores, examples: Sequence[Example]) -> list[Mistake]:
    margins, blocks = scores.max(1) - scores[:, 0], list(rivals(examples))
    return [
        Mistake(examples[row].context, examples[row].reply, blocks[row][1][scores[row].argmax()], float(margins[row]))
        for row in np.argsort(-margins)[:MISTAKES].tolist()
        if margins[row] > 0
    ]
