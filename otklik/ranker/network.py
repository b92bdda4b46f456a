"""Otklik's own network: the towers and the scorer over one subword table. Serving runs its ONNX export."""

from pathlib import Path
from typing import Self

import msgspec
import numpy as np
import torch
from msgspec import Struct
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional as F

from otklik.ranker import seen
from otklik.ranker.architecture import Architecture, Tensors
from otklik.ranker.examples import Stage
from otklik.ranker.export import Exportable, Facts, export, load_weights, whole_numbers
from otklik.ranker.features import PARTS, STEM, TURNS
from otklik.ranker.model_folder import Card, read_card
from otklik.ranker.scorer import Scorer
from otklik.ranker.style import STYLES
from otklik.ranker.subwords import Subwords
from otklik.ranker.towers import Pooled, Towers
from otklik.ranker.words import Words

RIVALS = 7  # wrong replies that the scorer sees beside the true one
RESCORED = 24  # the towers' favourites, in validation
ECHO_WEIGHT = 0.05  # in the scorer's loss
_NEVER = -1e4  # a logit
_EXACT_IN_A_FLOAT = 1 << 24


class Shape(Struct, frozen=True):
    buckets: int = 120_000  # rows of the subword table
    rarity_buckets: int = 1 << 18
    dimensions: int = 128
    outputs: int = 128
    tower_width: int = 256
    scorer_width: int = 128
    layers: int = 2


class Network(Architecture, Exportable):
    stages, usual_batch, validation_block = ("towers", "scorer"), 1024, 100
    rarity: Tensor
    seen: Tensor

    def __init__(self, shape: Shape) -> None:
        super().__init__()
        self.shape = shape
        self.subwords = Subwords(shape.buckets, shape.dimensions)
        self.register_buffer("rarity", torch.ones(shape.rarity_buckets))
        self.register_buffer("seen", torch.from_numpy(seen.smallest([])))
        self.towers = Towers(shape.dimensions, shape.tower_width, shape.layers, shape.outputs)
        self.scorer = Scorer(shape.dimensions, shape.scorer_width, shape.layers)

    @classmethod
    def load(cls, folder: Path) -> Self:
        network = cls(msgspec.convert(read_card(folder).shape, Shape))
        load_weights(network, folder)
        return network

    def save(self, folder: Path, training: Facts) -> Card:
        return export(self, msgspec.structs.asdict(self.shape), folder, training)

    def set_rarity(self, stem_counts: NDArray[np.int64]) -> None:
        self.rarity.copy_(torch.from_numpy(np.log1p(stem_counts.sum() / (stem_counts + 20)) / 10))

    def words(self, parts: Tensor) -> Words:
        stems = parts[:, STEM]
        rarity = self.rarity[stems % self.shape.rarity_buckets]
        return Words(self.subwords(parts) * (stems != 0)[:, None], rarity, (stems % _EXACT_IN_A_FLOAT).float())

    # Training

    def forward(self, batch: Tensors, stage: Stage) -> Tensor:
        if stage == "scorer":
            return self._scorer_loss(batch)
        _, contexts, replies = self._encode(batch)
        logits = self.towers.logits(contexts @ replies[batch.replies].T).masked_fill(_no_rivals(batch), _NEVER)
        return F.cross_entropy(logits, torch.arange(len(logits), device=logits.device))

    def scores(self, batch: Tensors) -> Tensor:
        words, contexts, replies = self._encode(batch)
        cosines = (contexts @ replies[batch.replies].T).float()
        top, favourites = cosines.topk(min(RESCORED, len(cosines)))
        corrections = self._corrections(words, batch, batch.replies[favourites], top)
        return self.towers.logits(cosines).scatter_add(1, favourites, corrections - _NEVER / 100)

    def _scorer_loss(self, batch: Tensors) -> Tensor:
        """It picks the true reply from the towers' favourites, as it will from those of the index.

        Rivals are drawn in proportion to the towers' probabilities. That cancels the towers' own logits from the
        softmax, so the scorer learns a correction that is simply added to them. It also learns to put the true reply
        above an echo of any turn of the context.
        """
        with torch.no_grad():
            words, contexts, replies = self._encode(batch)
            logits = self.towers.logits(contexts @ replies[batch.replies].T)
            chances = logits.masked_fill(_no_rivals(batch), _NEVER).fill_diagonal_(_NEVER).softmax(1)
            rivals = batch.replies[torch.multinomial(chances + 1e-12, RIVALS, replacement=True)]
            echoes = batch.contexts.gather(1, torch.multinomial((batch.contexts > 0).float(), 1))
            candidates = torch.cat([batch.replies[:, None], rivals, echoes], 1)
            cosines = (contexts[:, None] * replies[candidates]).sum(2)
        corrections = self._corrections(words, batch, candidates, cosines)
        totals = self.towers.logits(cosines).detach() + corrections
        echo = F.softplus(totals[:, -1] - totals[:, 0]).mean()
        return F.cross_entropy(corrections[:, :-1], 0 * batch.replies) + ECHO_WEIGHT * echo

    def _encode(self, batch: Tensors) -> tuple[Words, Tensor, Tensor]:
        """The words, each context's vector, and each text's vector as a reply."""
        words = self.words(batch.parts)
        text = self.towers.pool(words, batch.texts)
        sums = (F.embedding(batch.contexts, each) for each in (text.context_bag, text.context_topic))
        ends = (F.embedding(batch.contexts[:, -1], each) for each in (text.first, text.last))
        return words, self.towers.contexts(*sums, *ends), self.towers.replies(text)

    def _corrections(self, words: Words, batch: Tensors, candidates: Tensor, cosines: Tensor) -> Tensor:
        """For each context's candidates, which are rows of its texts. Contexts go in groups of like padding."""
        lengths = (batch.texts > 0).sum(1)
        order, results = lengths[batch.contexts].amax(1).argsort(), []
        for group in torch.split(order, 64):
            turns, own = batch.contexts[group], candidates[group]
            texts = (batch.texts[rows, : max(2, int(lengths[rows].max()))] for rows in (turns, own))
            results.append(self.scorer(words, *texts, batch.styles[torch.cat([turns, own], 1)], cosines[group]))
        return torch.cat(results)[order.argsort()]

    # Serving

    def entries(self) -> dict[str, tuple[str, dict[str, Tensor]]]:
        words, contexts = (
            {"words": torch.ones(17, self.shape.dimensions + 2)},
            {"contexts": whole_numbers(5, TURNS, 13)},
        )
        lines, candidates = {"lines": whole_numbers(7, 11)}, {"candidates": whole_numbers(5, 7, 11)}
        styles = torch.ones(5, TURNS + 7, STYLES, dtype=torch.uint8)
        rest = {"styles": styles, "vectors": torch.ones(5, self.shape.outputs)}
        return {
            "words": ("serve_words", {"parts": whole_numbers(17, PARTS)}),
            "contexts": ("serve_contexts", words | contexts),
            "lines": ("serve_lines", words | lines),
            "scores": ("serve_scores", words | contexts | candidates | rest),
        }

    def serve_words(self, parts: Tensor) -> Tensor:
        return self.words(parts).rows()

    def serve_contexts(self, rows: Tensor, contexts: Tensor) -> Tensor:
        pooled = self.towers.pool(Words.of_rows(rows), contexts.flatten(0, 1))
        turns = Pooled(*(torch.unflatten(each, 0, (-1, TURNS)) for each in pooled))
        return self.towers.contexts(turns.context_bag, turns.context_topic, turns.first[:, -1], turns.last[:, -1])

    def serve_lines(self, rows: Tensor, lines: Tensor) -> tuple[Tensor, Tensor]:
        text = self.towers.pool(Words.of_rows(rows), lines)
        return self.towers.lone_turns(text), self.towers.replies(text)

    def serve_scores(
        self, rows: Tensor, contexts: Tensor, candidates: Tensor, styles: Tensor, vectors: Tensor
    ) -> Tensor:
        words = Words.of_rows(rows)
        replies = self.towers.replies(self.towers.pool(words, candidates.flatten(0, 1)))
        cosines = (vectors[:, None] * replies.reshape(*candidates.shape[:2], -1)).sum(2)
        return torch.stack([self.towers.logits(cosines), self.scorer(words, contexts, candidates, styles, cosines)], 1)


def _no_rivals(batch: Tensors) -> Tensor:
    """[B, B]: replies that are no fair rivals of a context's own, being the same words or from the same dialogue."""
    places = torch.arange(1, batch.texts.shape[1] + 1, device=batch.texts.device)
    wordings = (batch.parts[batch.texts[batch.replies], 0] * places).sum(1)
    alike = (wordings[:, None] == wordings) | (batch.dialogues[:, None] == batch.dialogues)
    return alike.fill_diagonal_(False)
