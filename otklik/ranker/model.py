"""A trained ranker at work: vectors for the index, and scores for its candidates."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from otklik.ranker.features import TURNS, Ids, tokens
from otklik.ranker.graphs import BATCH, Graphs, Vectors
from otklik.ranker.model_folder import BUNDLED
from otklik.ranker.spelling import mended_tokens
from otklik.ranker.style import styles
from otklik.workers import batched


class Model:
    """Safe to share between threads. Each call uses one core."""

    def __init__(self, folder: Path = BUNDLED) -> None:
        self._graphs = Graphs(folder)
        self.folder, self.card = folder, self._graphs.card

    def encode_contexts(self, contexts: Sequence[Sequence[str]]) -> Vectors:
        """[contexts, dimensions] unit vectors; each context is its turns, oldest first."""
        vectors = np.empty((len(contexts), self.card.shape["outputs"]), np.float32)
        for chosen in _alike_in_length([context[-TURNS:] for context in contexts], 32):
            words, turns = self._graphs.look_up(
                [mended_tokens(turn) for each in chosen for turn in _last_turns(contexts[each])]
            )
            [vectors[chosen]] = self._graphs.run(
                "contexts", words=words, contexts=turns.reshape(len(chosen), TURNS, -1)
            )
        return vectors

    def encode_lines(self, lines: Sequence[str]) -> tuple[Vectors, Vectors]:
        """Each line's unit vector as a context of one turn, and as a reply. Slips stay: mending them is slow."""
        as_context, as_reply = self._graphs.run_on_lines("lines", list(map(tokens, lines)))
        return as_context, as_reply

    def score(self, context: Sequence[str], replies: Sequence[str]) -> Vectors:
        """A logit for each reply, from the towers and the joint scorer. Higher fits better."""
        logits: Vectors = self.score_stages(context, replies).sum(0)
        return logits

    def score_stages(self, context: Sequence[str], replies: Sequence[str]) -> Vectors:
        """[2, replies]: the towers' logits, and what the scorer adds."""
        parts = list(batched(replies, BATCH))
        scores = self.score_many([context] * len(parts), parts, self.encode_contexts([context]).repeat(len(parts), 0))
        return np.hstack([np.empty((2, 0), np.float32), *scores])

    def score_many(
        self, contexts: Sequence[Sequence[str]], candidates: Sequence[Sequence[str]], vectors: Vectors
    ) -> list[Vectors]:
        """`score_stages` for each context and its own candidates, given the contexts' vectors."""
        scores: dict[int, Vectors] = {}
        count = max(map(len, candidates), default=1)
        for chosen in _alike_in_length(candidates, max(1, BATCH // 2 // count)):
            texts = [
                text
                for each in chosen
                for text in (*_last_turns(contexts[each]), *candidates[each], *[""] * (count - len(candidates[each])))
            ]
            words, numbers = self._graphs.look_up(list(map(mended_tokens, texts)))
            shape = len(chosen), TURNS + count, -1
            numbers, typed = numbers.reshape(shape), styles(texts).reshape(shape)
            turns, replies = _unpadded(numbers[:, :TURNS]), _unpadded(numbers[:, TURNS:])
            [rows] = self._graphs.run(
                "scores", words=words, contexts=turns, candidates=replies, styles=typed, vectors=vectors[chosen]
            )
            scores |= {each: row[:, : len(candidates[each])] for each, row in zip(chosen, rows, strict=True)}
        return [scores[each] for each in range(len(contexts))]

    def encode_words(self, words: Sequence[str]) -> Vectors:
        """The vectors that the towers start from."""
        rows, numbers = self._graphs.look_up(list(map(tokens, words)))
        vectors: Vectors = rows[numbers, : self.card.shape["dimensions"]].sum(1)
        return vectors


def _last_turns(context: Sequence[str]) -> list[str]:
    return ([""] * TURNS + list(context[-TURNS:]))[-TURNS:]


def _unpadded(words: Ids) -> Ids:
    return words[..., : max(2, int(words.any((0, 1)).sum()))]


def _alike_in_length(groups: Sequence[Sequence[str]], size: int) -> Iterator[list[int]]:
    """The groups' numbers in batches that need little padding."""
    return batched(sorted(range(len(groups)), key=lambda each: max(map(len, groups[each]), default=0)), size)
