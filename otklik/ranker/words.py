"""A batch's distinct words, as the towers and the scorer both see them."""

from typing import NamedTuple, Self

import torch
from torch import Tensor
from torch.nn import functional as F


class Words(NamedTuple):
    vectors: Tensor  # [U, D]; word 0 is padding, and has zeros
    rarity: Tensor  # [U]: about 0.3 for «и», 1.3 for a word never seen
    stems: Tensor  # [U] hashes, as floats

    def rows(self) -> Tensor:
        """[U, D + 2], as serving keeps them between calls."""
        return torch.cat([self.vectors, self.rarity[:, None], self.stems[:, None]], 1)

    @classmethod
    def of_rows(cls, rows: Tensor) -> Self:
        return cls(rows[:, :-2], rows[:, -2], rows[:, -1])


def weighted_sums(texts: Tensor, vectors: Tensor, weights: Tensor) -> list[Tensor]:
    """[N, L] words and their weights [N, L, S] -> S sums [N, D]."""
    if torch.onnx.is_in_onnx_export():  # where a bag of embeddings would become a slow loop
        return list((weights.transpose(1, 2) @ F.embedding(texts, vectors)).unbind(1))
    lengths = (present := texts > 0).sum(1)
    words, starts = texts[present], lengths.cumsum(0) - lengths
    each_weight = weights[present].T.contiguous()
    return [F.embedding_bag(words, vectors, starts, mode="sum", per_sample_weights=each) for each in each_weight]
