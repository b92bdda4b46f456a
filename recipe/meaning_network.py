"""The meaning encoder's network. Serving runs its ONNX export."""

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from otklik.ranker.export import Exportable, whole_numbers
from otklik.ranker.features import PARTS
from otklik.ranker.meaning import RISKS, SHARPNESS
from otklik.ranker.subwords import Subwords

SHAPE = {"buckets": 76_000, "dimensions": 192, "channels": 128, "width": 384}


class MeaningNetwork(Exportable):
    """A weighted bag of words, corrected by a convolution that sees each word with its neighbours («не люблю»)."""

    def __init__(self, buckets: int, dimensions: int, channels: int, width: int) -> None:
        super().__init__()
        self.subwords = Subwords(buckets, dimensions)
        self.word_weight = nn.Linear(dimensions, 1)
        self.neighbours = nn.Linear(dimensions, 3 * channels)
        self.hidden = nn.Sequential(nn.Linear(dimensions + channels, width), nn.ReLU(), nn.Dropout(0.1))
        self.correction = nn.Linear(width, dimensions)
        self.strangeness = nn.Linear(width, 1)
        self.business = nn.Linear(width, 1)
        self.risks = nn.Linear(width, 1 + len(RISKS))  # the first is for an ordinary message

    def forward(self, parts: Tensor, lines: Tensor) -> tuple[Tensor, Tensor, Tensor, Tensor]:
        """[lines, tokens] rows of `parts` -> `Meanings`, with logits for the chances."""
        return self._read(self.subwords(parts), lines)

    def _read(self, words: Tensor, lines: Tensor) -> tuple[Tensor, Tensor, Tensor, Tensor]:
        present = (lines > 0).float()[..., None]
        weighted = F.embedding(lines, words * F.softplus(self.word_weight(words)))
        bag = (weighted * present).sum(1) * present.sum(1).clamp(min=1).rsqrt()
        before, own, after = (F.embedding(lines, self.neighbours(words)) * present).chunk(3, 2)
        windows = own + F.pad(before, (0, 0, 1, 0))[:, :-1] + F.pad(after, (0, 0, 0, 1))[:, 1:]
        hidden = self.hidden(torch.cat([bag, (windows.relu() * present).amax(1)], 1))
        return (
            F.normalize(bag + self.correction(hidden)),
            self.strangeness(hidden).float() + 0.85 * SHARPNESS,
            self.business(hidden),
            self.risks(hidden),
        )

    def meanings(self, words: Tensor, lines: Tensor) -> tuple[Tensor, Tensor, Tensor, Tensor]:
        vectors, strangeness, business, risks = self._read(words, lines)
        return vectors, strangeness, business.sigmoid(), risks.softmax(1)[:, 1:]

    def entries(self) -> dict[str, tuple[str, dict[str, Tensor]]]:
        words = torch.ones(17, self.word_weight.in_features)
        return {
            "words": ("subwords", {"parts": whole_numbers(17, PARTS)}),
            "meanings": ("meanings", {"words": words, "lines": whole_numbers(5, 7)}),
        }
