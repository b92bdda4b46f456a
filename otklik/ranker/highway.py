"""Highway layers: each unit learns how much to transform its input and how much to carry through."""

import torch
from torch import Tensor, nn


class Highway(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.transform_and_gate = nn.Linear(width, 2 * width)
        nn.init.constant_(self.transform_and_gate.bias[width:], -1.5)  # start by mostly carrying

    def forward(self, x: Tensor) -> Tensor:
        both, width = self.transform_and_gate(x), self.transform_and_gate.in_features
        transformed, gate = both[..., :width], both[..., width:]  # `chunk` would be exported as a slow sequence
        carried: Tensor = x + torch.sigmoid(gate) * (transformed.relu() - x)
        return carried


def highway_stack(inputs: int, width: int, layers: int, outputs: int) -> nn.Sequential:
    return nn.Sequential(nn.Linear(inputs, width), *(Highway(width) for _ in range(layers)), nn.Linear(width, outputs))
