"""`Model.encode_lines` in torch, for a GPU: the same network and weights, given lines that others have featurised."""

from pathlib import Path

import numpy as np
import torch

from otklik.ranker.features import Texts
from otklik.ranker.graphs import Vectors
from otklik.ranker.network import Network


class TorchEncoder:
    def __init__(self, folder: Path, device: str = "cuda") -> None:
        self._network, self._device = Network.load(folder).eval().to(device), device

    @torch.no_grad()
    def encode_lines(self, lines: Texts) -> tuple[Vectors, Vectors]:
        parts, words = (
            torch.from_numpy(each).to(self._device)
            for each in (lines.parts, lines.padded(np.arange(len(lines.starts) - 1)))
        )
        as_context, as_reply = self._network.serve_lines(self._network.serve_words(parts), words)
        return as_context.cpu().numpy(), as_reply.cpu().numpy()
