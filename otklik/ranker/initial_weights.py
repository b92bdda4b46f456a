"""A new network's starting point: how rare each stem is, and subword vectors fitted to pretrained word vectors."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from numpy.typing import NDArray
from torch.nn import functional as F

from otklik.ranker.features import FORM, PARTS, STEM, Texts, featurise
from otklik.ranker.model_folder import Shape
from otklik.ranker.network import Network


@dataclass(frozen=True)
class WordVectors:
    words: Sequence[str]  # each a single token
    vectors: NDArray[np.float32]
    counts: NDArray[np.int64]  # in the text that they were trained on


def new_network(shape: Shape, texts: Texts, pretrained: WordVectors | None = None) -> Network:
    network = Network(shape)
    counts = np.bincount(texts.words, minlength=len(texts.parts))
    stem_counts = np.bincount(texts.parts[:, STEM] % shape.rarity_buckets, counts, shape.rarity_buckets)
    with torch.no_grad():
        network.rarity.copy_(torch.from_numpy(np.log1p(counts.sum() / (stem_counts + 20)) / 10))
        if pretrained:
            own_counts = dict(zip(texts.parts[:, FORM].tolist(), counts.tolist(), strict=True))
            network.table.mul_(0.2).add_(_fit_table(shape, pretrained, own_counts))
    return network


def _fit_table(shape: Shape, pretrained: WordVectors, own_counts: dict[int, int]) -> torch.Tensor:
    """Rows whose sums come closest to the pretrained vectors, by weighted least squares on each part in turn."""
    texts = featurise(pretrained.words)
    parts = texts.parts[texts.words[texts.starts[:-1]]]
    counts = np.array([own_counts.get(form, 0) for form in parts[:, FORM].tolist()])
    weights = torch.from_numpy(np.sqrt(counts + 3e6 * pretrained.counts / pretrained.counts.sum()).clip(0, 30)).float()
    targets = (
        0.3 * shape.dimensions**0.5 * _main_components(torch.from_numpy(pretrained.vectors), weights, shape.dimensions)
    )

    rows = torch.from_numpy(parts % shape.buckets)
    table = torch.zeros(shape.buckets, shape.dimensions)
    mass = 2 + torch.bincount(rows.flatten(), weights.repeat_interleave(PARTS), shape.buckets)[:, None]
    for part in list(range(PARTS)) * 6:
        errors = (targets - F.embedding_bag(rows, table, mode="sum")) * weights[:, None]
        table += torch.zeros_like(table).index_add_(0, rows[:, part], errors) / mass
    return table


def _main_components(vectors: torch.Tensor, weights: torch.Tensor, dimensions: int) -> torch.Tensor:
    """Unit vectors along the strongest axes, half whitened so that frequency doesn't drown meaning."""
    vectors = F.normalize(vectors)
    vectors -= weights @ vectors / weights.sum()
    energies, axes = torch.linalg.eigh((vectors * weights[:, None]).T @ vectors)
    return F.normalize(vectors @ axes[:, -dimensions:] / energies[-dimensions:] ** 0.25)
