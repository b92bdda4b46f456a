"""The dual encoder and its joint scorer. This is the only copy: serving runs its ONNX export.

Shapes: U distinct words, B contexts, N replies, K candidates for each context, L tokens, D dimensions.
"""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from otklik.ranker.features import STEM, TURNS
from otklik.ranker.highway import highway_stack
from otklik.ranker.model_folder import Shape

WORD_DROPOUT = 0.1  # of uncommon words, so that the network doesn't learn names by heart
UNCOMMON = 0.6  # rarity: rarer than one word in 400
DROPOUT = 0.1
MATCH_FEATURES = 8 * TURNS + 3


class Words(NamedTuple):
    vectors: Tensor  # [U, D]
    weights: Tensor  # [U, 2]: in a tower's input, and in the topic that bypasses the towers
    rarity: Tensor  # [U]: about 0.3 for «и», 1.3 for a word never seen
    stems: Tensor  # [U] hashes


class Pooled(NamedTuple):
    bag: Tensor
    topic: Tensor
    first: Tensor
    last: Tensor


class Network(nn.Module):
    rarity: Tensor

    def __init__(self, shape: Shape) -> None:
        super().__init__()
        self.shape = shape
        size, width = shape.dimensions, shape.tower_width
        self.subwords: nn.Module = nn.EmbeddingBag(shape.buckets, size, mode="sum", sparse=True)
        self.register_buffer("rarity", torch.ones(shape.rarity_buckets))
        self.word_weights = nn.Linear(size + 1, 2)
        self.dropout = nn.Dropout(DROPOUT)
        self.context_tower = highway_stack((TURNS + 2) * size, width, shape.layers, size)
        self.reply_tower = highway_stack(3 * size, width, shape.layers, size)
        # Both towers add one projection of their words, so that texts on one topic start out close. Without it the
        # towers lose a third of their accuracy.
        self.topic = nn.Linear(size, size, bias=False)
        self.turn_weights = nn.Parameter(torch.tensor([[0.3], [0.5], [1.0]]))
        self.log_sharpness = nn.Parameter(torch.tensor([2.5]))
        self.scorer = highway_stack(size + MATCH_FEATURES, shape.scorer_width, shape.layers, 1)
        self.match_weights = nn.Linear(MATCH_FEATURES, 1, bias=False)
        with torch.no_grad():
            nn.init.normal_(self.table, std=0.1)
            nn.init.orthogonal_(self.topic.weight)
            self.match_weights.weight.zero_()
            self.word_weights.weight.zero_()
            self.word_weights.weight[1, -1], self.word_weights.bias[1] = 4, -3  # rare words set the topic

    @property
    def table(self) -> Tensor:
        return self.subwords.get_parameter("weight")

    def words(self, parts: Tensor) -> Words:
        stems = parts[:, STEM]
        rarity = self.rarity[stems % self.shape.rarity_buckets]
        kept = stems != 0  # word 0 is padding
        if self.training:
            kept &= (rarity < UNCOMMON) | (torch.rand_like(rarity) > WORD_DROPOUT)
        vectors = self.subwords(parts % self.shape.buckets) * kept[:, None]
        weights = F.softplus(self.word_weights(torch.cat([vectors, rarity[:, None]], 1)).float())
        return Words(vectors, weights, rarity, stems)

    def encode_contexts(self, words: Words, contexts: Tensor) -> Tensor:
        """[B, TURNS, L] -> [B, D], of unit length."""
        turns = Pooled(*(torch.unflatten(part, 0, (-1, TURNS)) for part in _pool(words, contexts.flatten(0, 1))))
        topic = (turns.topic * self.turn_weights).sum(1)
        return self._tower(self.context_tower, [turns.bag.flatten(1), turns.first[:, -1], turns.last[:, -1]], topic)

    def encode_replies(self, words: Words, replies: Tensor) -> Tensor:
        """[N, L] -> [N, D], of unit length."""
        text = _pool(words, replies)
        return self._tower(self.reply_tower, [text.bag, text.first, text.last], text.topic)

    def encode_lone_turns(self, words: Words, texts: Tensor) -> Tensor:
        """`encode_contexts` for contexts of one turn, [N, L], without pooling the two empty ones."""
        text = _pool(words, texts)
        silence = [torch.zeros_like(text.bag)] * (TURNS - 1)
        inputs = [*silence, text.bag, text.first, text.last]
        return self._tower(self.context_tower, inputs, text.topic * self.turn_weights[-1])

    def logits(self, cosines: Tensor) -> Tensor:
        """The towers' own scores."""
        return cosines * self.log_sharpness.exp()

    def corrections(self, words: Words, contexts: Tensor, candidates: Tensor, products: Tensor) -> Tensor:
        """What the joint scorer adds to the towers' logits, [B, K].

        It sees the candidates' words [B, K, L] beside the context's, and the towers' elementwise products [B, K, D].
        """
        with torch.no_grad():
            matches = torch.cat([_word_matches(words, contexts, candidates), 3 * products.sum(-1, keepdim=True)], -1)
            joint = torch.cat([40 * products, matches], -1)  # scaled to about unit size
        logits: Tensor = self.scorer(joint).float() + 3 * self.match_weights(matches).float()
        return logits[..., 0]

    def _tower(self, tower: nn.Module, inputs: list[Tensor], topic: Tensor) -> Tensor:
        return F.normalize(tower(self.dropout(torch.cat(inputs, 1))).float() + self.topic(topic).float())


def _pool(words: Words, texts: Tensor) -> Pooled:
    """[N, L] -> four of [N, D]. First and last tokens tell a question from a statement and «да» from «нет»."""
    lengths = (texts > 0).sum(1, keepdim=True).clamp(min=1)
    weights = F.embedding(texts, words.weights) * lengths[..., None].float().rsqrt()  # [N, L, 2]
    if torch.onnx.is_in_onnx_export():  # where a bag of embeddings would become a slow loop
        bag, topic = (weights.transpose(1, 2) @ F.embedding(texts, words.vectors)).unbind(1)
    else:
        bag, topic = (
            F.embedding_bag(texts, words.vectors, mode="sum", per_sample_weights=each, padding_idx=0)
            for each in weights.unbind(2)
        )
    first, last = texts[:, 0], texts.gather(1, lengths - 1)[:, 0]
    return Pooled(bag, topic, F.embedding(first, words.vectors), F.embedding(last, words.vectors))


def _word_matches(words: Words, contexts: Tensor, candidates: Tensor) -> Tensor:
    """[B, K, 8 * TURNS + 2]: how each candidate's words repeat or resemble those of each turn, and both lengths."""
    batch, count, length = candidates.shape
    turn_words, reply_words = contexts.flatten(1), candidates.flatten(1)

    def best_in_each_turn(pairwise: Tensor) -> Tensor:  # [B, TURNS * L, K * L] -> [B, TURNS, K, L]
        return pairwise.reshape(batch, TURNS, -1, count * length).amax(2).reshape(batch, TURNS, count, length).float()

    unit = F.normalize(words.vectors)
    cosine = best_in_each_turn(F.embedding(turn_words, unit) @ F.embedding(reply_words, unit).transpose(1, 2))
    stems = (words.stems % (1 << 31)).int()
    shared = best_in_each_turn((stems[turn_words][:, :, None] == stems[reply_words][:, None]).to(torch.uint8))
    similar = torch.relu(cosine - 0.3) * (1 - shared)

    present = (candidates > 0).float()[:, None]  # [B, 1, K, L]
    rarity = words.rarity[candidates][:, None] * present
    topical = words.weights[:, 1][candidates][:, None] * present
    size = present.sum(-1).clamp(min=1)
    rare_shared, rare_similar = shared * rarity * rarity * rarity, similar * rarity * rarity
    by_turn = [
        rare_shared.sum(-1),
        rare_shared.amax(-1),
        (shared * present).sum(-1) / size,
        (shared * topical).sum(-1) / size.sqrt(),
        rare_similar.sum(-1) / size.sqrt(),
        rare_similar.amax(-1),
        (rare_similar * similar).amax(-1),
        (cosine * rarity).sum(-1) / size,
    ]
    last_turn_size = (contexts[:, -1:] > 0).sum(-1, keepdim=True).clamp(min=1).float().expand_as(size)
    return torch.cat([*by_turn, size.log() / 2, last_turn_size.log() / 2], 1).transpose(1, 2)
