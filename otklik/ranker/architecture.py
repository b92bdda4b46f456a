"""What the training loop asks of a network."""

from typing import ClassVar, NamedTuple, Self

import torch
from torch import Tensor, nn

from otklik.ranker.examples import Stage
from otklik.ranker.shard import Batch
from otklik.ranker.subwords import Subwords


class Tensors(NamedTuple):
    """A `Batch` on a device."""

    parts: Tensor
    texts: Tensor
    styles: Tensor
    contexts: Tensor
    replies: Tensor
    dialogues: Tensor

    @classmethod
    def of(cls, batch: Batch, device: torch.device) -> Self:
        return cls(*(torch.from_numpy(array).to(device) for array in batch))


class Architecture(nn.Module):
    stages: ClassVar[tuple[Stage, ...]] = ("towers",)
    usual_batch: ClassVar[int]
    dense_pace: ClassVar[float] = 1  # scales the learning rate of all but the subword table
    validation_block: ClassVar[int]  # pairs that are ranked against each other while it trains
    subwords: Subwords

    def forward(self, batch: Tensors, stage: Stage) -> Tensor:
        """The loss."""
        raise NotImplementedError

    def scores(self, batch: Tensors) -> Tensor:
        """[contexts, replies]: higher fits better."""
        raise NotImplementedError
