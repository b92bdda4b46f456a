"""Adagrad for a big embedding table: one accumulator for each row, and only the batch's rows are touched."""

import torch
from torch import Tensor, nn


class RowAdagrad(nn.Module):
    squares: Tensor

    def __init__(self, rows: int, initial_square: float) -> None:
        super().__init__()
        self.register_buffer("squares", torch.full((rows,), initial_square))

    @torch.no_grad()
    def step(self, table: Tensor, rate: float) -> None:
        assert table.grad is not None
        gradient = table.grad.coalesce()
        rows, values = gradient.indices()[0], gradient.values()
        self.squares[rows] += values.square().mean(1)
        table.index_add_(0, rows, values * (-rate * self.squares[rows].rsqrt())[:, None])
