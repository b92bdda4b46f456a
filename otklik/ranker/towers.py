"""The dual encoder: a vector for a context and one for a reply, whose inner product says how well they fit.

Shapes: U distinct words, N texts, B contexts, L tokens, D dimensions of a word.
"""

import math
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from otklik.ranker.features import LONGEST, TURNS
from otklik.ranker.highway import highway_stack
from otklik.ranker.words import Words, weighted_sums

_PLACES = [min(int(2 * math.log2(place + 1)), 9) for place in range(LONGEST + 1)]  # finer near an end


class Pooled(NamedTuple):
    """Each is [N, D]. First and last tokens tell a question from a statement and «да» from «нет»."""

    context_bag: Tensor
    context_topic: Tensor
    reply_bag: Tensor
    reply_topic: Tensor
    first: Tensor
    last: Tensor


class Towers(nn.Module):
    places: Tensor

    def __init__(self, dimensions: int, width: int, layers: int, outputs: int) -> None:
        super().__init__()
        # A word's weight in each sum depends on the word and on how far it is from each end: what is said last
        # matters most in a context, and what is said first in a reply.
        self.word_weights = nn.Linear(dimensions + 1, 4)
        self.place_weights = nn.Parameter(torch.zeros(2, 10, 4))
        self.register_buffer("places", torch.tensor(_PLACES))
        self.context_tower = highway_stack((TURNS + 2) * dimensions, width, layers, outputs)
        self.reply_tower = highway_stack(3 * dimensions, width, layers, outputs)
        # Both towers add one projection of their words, so that texts on one topic start out close. Without it the
        # towers lose a third of their accuracy.
        self.topic = nn.Linear(dimensions, outputs, bias=False)
        self.turn_weights = nn.Parameter(torch.tensor([[0.3], [0.5], [1.0]]))
        self.log_sharpness = nn.Parameter(torch.tensor([2.5]))
        with torch.no_grad():
            nn.init.orthogonal_(self.topic.weight)
            self.word_weights.weight.zero_()
            self.word_weights.weight[1::2, -1], self.word_weights.bias[1::2] = 4, -3  # rare words set the topic

    def pool(self, words: Words, texts: Tensor) -> Pooled:
        present = (texts > 0).long()
        from_start, lengths = present.cumsum(1), present.sum(1, keepdim=True).clamp(min=1)
        start_weights, end_weights = (4 * self.place_weights[:, self.places]).unbind(0)
        weights = F.embedding(texts, self.word_weights(torch.cat([words.vectors, words.rarity[:, None]], 1)).float())
        weights = (
            weights + F.embedding(from_start - present, start_weights) + F.embedding(lengths - from_start, end_weights)
        )
        sums = weighted_sums(texts, words.vectors, F.softplus(weights) * lengths[..., None].float().rsqrt())
        ends = (F.embedding(each, words.vectors) for each in (texts[:, 0], texts.gather(1, lengths - 1)[:, 0]))
        return Pooled(*sums, *ends)

    def contexts(self, bags: Tensor, topics: Tensor, first: Tensor, last: Tensor) -> Tensor:
        """The turns' sums [B, TURNS, D] and the ends of the last turn -> [B, outputs], of unit length."""
        return self._tower(self.context_tower, [bags.flatten(1), first, last], (topics * self.turn_weights).sum(1))

    def lone_turns(self, text: Pooled) -> Tensor:
        """`contexts` for contexts of one turn."""
        inputs = [*[torch.zeros_like(text.first)] * (TURNS - 1), text.context_bag, text.first, text.last]
        return self._tower(self.context_tower, inputs, text.context_topic * self.turn_weights[-1])

    def replies(self, text: Pooled) -> Tensor:
        return self._tower(self.reply_tower, [text.reply_bag, text.first, text.last], text.reply_topic)

    def logits(self, cosines: Tensor) -> Tensor:
        return cosines.float() * self.log_sharpness.exp()

    def _tower(self, tower: nn.Module, inputs: list[Tensor], topic: Tensor) -> Tensor:
        return F.normalize(tower(torch.cat(inputs, 1)).float() + self.topic(topic).float())
