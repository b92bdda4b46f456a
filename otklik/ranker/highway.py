"""Highway layers: each unit learns how much to transform its input and how much to carry through."""

import torch
from torch import Tensor, nn


class Highway(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.transform = nn.Linear(width, width)
        self.gate = nn.Linear(width, width)
        nn.init.constant_(self.gate.bias, -1.5)  # start by mostly carrying

    def forward(self, x: Tensor) -> Tensor:
        return x + torch.sigmoid(self.gate(x)) * (torch.relu(self.transform(x)) - x)


def highway_stack(inputs: int, width: int, layers: int, outputs: int) -> nn.Sequential:
    return nn.Sequential(nn.Linear(inputs, width), *(Highway(width) for _ in range(layers)), nn.Linear(width, outputs))
