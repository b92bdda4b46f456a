"""The big table of subword vectors: as it is trained, with its own optimiser, and as it is stored and served."""

import torch
from torch import Tensor, distributed, nn
from torch.nn import functional as F

LEVELS = 16  # of a stored number


class Subwords(nn.Module):
    """A word's vector is the sum of its parts' rows. The table is no parameter: `update` moves just a batch's rows."""

    table: Tensor
    squares: Tensor

    def __init__(self, buckets: int, dimensions: int) -> None:
        super().__init__()
        self.register_buffer("table", 0.1 * torch.randn(buckets, dimensions))
        self.register_buffer("squares", torch.full((buckets,), 1e-6))
        self._used: list[tuple[Tensor, Tensor]] = []

    def forward(self, parts: Tensor) -> Tensor:
        rows = parts % len(self.table)
        vectors = F.embedding_bag(rows, self.table, mode="sum")
        if self.training and torch.is_grad_enabled():
            self._used.append((rows, vectors.requires_grad_()))
        return vectors

    @torch.no_grad()
    def update(self, rate: float) -> None:
        """Adagrad with one accumulator for each row, on the gradients of every process."""
        used, self._used = [(rows, each.grad) for rows, each in self._used if each.grad is not None], []
        if not used:
            return
        parts, gradients = (_from_all_processes(torch.cat(each)) for each in zip(*used, strict=True))
        ordered, order = parts.flatten().sort(stable=True)
        rows, counts = torch.unique_consecutive(ordered, return_counts=True)
        summed = F.embedding_bag(order // parts.shape[1], gradients, counts.cumsum(0) - counts, mode="sum")
        self.squares[rows] += torch.linalg.vector_norm(summed, dim=1).square() / summed.shape[1]
        self.table.index_add_(0, rows, summed.mul_(-rate * self.squares[rows, None].rsqrt()))


class PackedSubwords(nn.Module):
    """Two numbers in each byte, and a scale for each row."""

    codes: Tensor
    scales: Tensor

    def __init__(self, table: Tensor) -> None:
        super().__init__()
        middle = (LEVELS - 1) / 2
        # Sixteen even steps lose least of a bell-shaped row when each is a third of its deviation.
        scales = (0.335 * table.square().mean(1, keepdim=True).sqrt()).clamp(min=1e-4).half().float()
        high, low = (table / scales + middle).round().clamp(0, LEVELS - 1).chunk(2, 1)
        self.register_buffer("codes", (LEVELS * high + low).to(torch.uint8))
        self.register_buffer("scales", scales)

    def forward(self, parts: Tensor) -> Tensor:
        rows = parts % self.codes.shape[0]
        scales, codes = F.embedding(rows, self.scales).transpose(1, 2), F.embedding(rows, self.codes).float()
        high = scales @ (codes * (1 / LEVELS)).floor()
        numbers = torch.cat([high, scales @ codes - LEVELS * high], 2)
        return (numbers - (LEVELS - 1) / 2 * scales.sum(2, keepdim=True))[:, 0]

    def unpacked(self) -> Tensor:
        return self.forward(torch.arange(len(self.codes))[:, None])


def _from_all_processes(own: Tensor) -> Tensor:
    """Gloo and NCCL gather only tensors of one size, so shorter ones get rows of zeros, which change nothing."""
    if not distributed.is_initialized():
        return own
    longest = torch.tensor(len(own), device=own.device)
    distributed.all_reduce(longest, distributed.ReduceOp.MAX)
    padded = F.pad(own, (0, 0, 0, int(longest) - len(own)))
    gathered = [torch.empty_like(padded) for _ in range(distributed.get_world_size())]
    distributed.all_gather(gathered, padded)
    return torch.cat(gathered)
