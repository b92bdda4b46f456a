"""A new network's starting point: subword vectors fitted to pretrained word vectors."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional as F

from otklik.errors import BadFile, OtklikError
from otklik.files import read_lines
from otklik.ranker.features import FORM, PARTS, featurise, tokens

MOST_WORDS = 300_000  # of a file, which lists the commonest first


@dataclass(frozen=True)
class WordVectors:
    words: Sequence[str]  # each a single token
    vectors: NDArray[np.float32]
    counts: NDArray[np.integer]  # in the text that they were trained on


def read_word_vectors(path: Path) -> WordVectors:
    """The text format of word2vec, GloVe and fastText. It gives no counts, so they are guessed from the order."""
    found: dict[str, NDArray[np.float32]] = {}
    try:
        with path.open("rb") as file:
            for word, vector in islice(_rows(read_lines(file)), MOST_WORDS):
                if len(token := tokens(word.partition("_")[0])) == 1 and vector.any():  # RusVectores has «кот_NOUN»
                    found.setdefault(token[0], vector)
        if len(found) < 2:
            raise BadFile("it has no word vectors")
    except BadFile as error:
        raise OtklikError(f"{path}: {error}; expected a word and its numbers on each line") from None
    return WordVectors(list(found), np.array(list(found.values())), 10**9 // np.arange(10, 10 + len(found)))


def _rows(lines: Iterator[str]) -> Iterator[tuple[str, NDArray[np.float32]]]:
    size = 0
    for number, line in enumerate(lines, 1):
        fields = line.split()
        if not fields or (not size and len(fields) == 2 and "".join(fields).isdigit()):  # word2vec's header
            continue
        size = size or len(fields) - 1
        try:
            vector = np.array(fields[-size:], np.float32)
        except ValueError:
            vector = np.empty(0, np.float32)
        if not size or len(vector) != size or not np.isfinite(vector).all():
            raise BadFile(f"line {number} doesn't end in {size or 'any'} numbers")
        yield " ".join(fields[:-size]), vector


def fitted_table(buckets: int, dimensions: int, pretrained: WordVectors, own_counts: NDArray[np.integer]) -> Tensor:
    """Rows whose sums come closest to the pretrained vectors, by weighted least squares on each part in turn.

    `own_counts` are the training text's counts of word forms, by their hashes.
    """
    texts = featurise(pretrained.words)
    parts = texts.parts[texts.words[texts.starts[:-1]]]
    counts = own_counts[parts[:, FORM] % len(own_counts)] + 3e6 * pretrained.counts / pretrained.counts.sum()
    weights = torch.from_numpy(np.sqrt(counts).clip(0, 30)).float()
    targets = 0.3 * dimensions**0.5 * main_components(torch.from_numpy(pretrained.vectors), weights, dimensions)

    rows = torch.from_numpy(parts % buckets)
    table = torch.zeros(buckets, dimensions)
    mass = 2 + torch.bincount(rows.flatten(), weights.repeat_interleave(PARTS), buckets)[:, None]
    for part in list(range(PARTS)) * 3:
        errors = (targets - F.embedding_bag(rows, table, mode="sum")) * weights[:, None]
        table.index_add_(0, rows[:, part], errors / mass[rows[:, part]])
    return table + 0.02 * torch.randn_like(table)


def main_components(vectors: Tensor, weights: Tensor, dimensions: int) -> Tensor:
    """Unit vectors along the strongest axes, half whitened so that frequency doesn't drown meaning."""
    vectors = F.normalize(vectors)
    vectors -= weights @ vectors / weights.sum()
    energies, axes = torch.linalg.eigh((vectors * weights[:, None]).T @ vectors)
    components = F.normalize(vectors @ axes[:, -dimensions:] / energies[-dimensions:].clamp(min=1e-3) ** 0.25)
    return F.pad(components, (0, dimensions - components.shape[1]))
