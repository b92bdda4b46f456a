"""Accuracy, size and speed of any architecture as it is in torch, without exporting it."""

import time
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch

from otklik.ranker.architecture import Architecture, Tensors
from otklik.ranker.evaluation import BLOCK, Example, top_1, whole_blocks
from otklik.ranker.shard import batches_of
from otklik.ranker.trainer import mixed_precision


class Measured(NamedTuple):
    accuracy: float  # 1-of-100, in per cent
    parameters: int  # without the subword table
    milliseconds: float  # to score a block's replies for one context, when all its contexts go together


@torch.no_grad()
def measure(network: Architecture, examples: Sequence[Example]) -> Measured:
    device, batches = network.subwords.table.device, batches_of(whole_blocks(examples), BLOCK)
    start = time.perf_counter()
    with mixed_precision(device):
        blocks = [network.eval().scores(Tensors.of(batch, device)).cpu().numpy() for batch in batches]
    seconds = time.perf_counter() - start
    scores = np.array([np.roll(row, -own) for block in blocks for own, row in enumerate(block)])
    parameters = sum(each.numel() for each in network.parameters())
    return Measured(top_1(scores), parameters, 1000 * seconds / len(scores))
