"""Refit the subtitle miner's speaker-change model: `python -m recipe.speaker_change DATA`.

The network learns from the plays, films, jokes and books in DATA/train, where sentence boundaries are labelled for
free. The 16 timing weights come from five episodes in DATA/gold/subtitles; the other episodes are for measuring.
"""

import argparse
import json
import random
import re
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from safetensors.numpy import save_file
from sklearn.linear_model import LogisticRegression  # type: ignore[import-untyped]
from torch import Tensor, nn
from torch.nn import functional

from otklik.corpus_tools import formats
from otklik.corpus_tools.dialogue import Options
from otklik.corpus_tools.formats import timed_text
from otklik.corpus_tools.inputs import Finder, Input
from otklik.corpus_tools.subtitles import speaker_change
from otklik.corpus_tools.subtitles.cues import LONGEST_PAUSE_MS, utterances
from otklik.corpus_tools.subtitles.speaker_change import BUCKETS, ECHOES, SCALE, WEIGHTS, Weights
from otklik.text import words

SOURCES = ("plays", "films", "jokes", "books-1", "books-2", "books-3")
EPISODES = ("takagi-01", "takagi-02", "takagi-03", "takagi-04", "slime-ep1")
WIDTH = 32
EPOCHS = 2
BATCH = 1024
SAME, CHANGES, UNKNOWN = 0, 1, -1  # the speaker, compared with the utterance before

_SENTENCE_END = re.compile(r"(?<=[.!?…]) (?=[А-ЯЁA-Z])")


class Network(nn.Module):
    """The trainable twin of `speaker_change.word_logits`."""

    def __init__(self) -> None:
        super().__init__()
        self.embeddings = nn.EmbeddingBag(BUCKETS, WIDTH, mode="sum", sparse=True)
        nn.init.normal_(self.embeddings.weight, std=0.02)
        sizes = {"first": (3 * WIDTH + ECHOES, 128), "second": (128, 32), "last": (32, 1)}
        self.layers = nn.ModuleDict({name: nn.Linear(*size) for name, size in sizes.items()})

    def forward(self, features: Tensor, starts: Tensor, echoes: Tensor) -> Tensor:
        before, after = functional.dropout(self.embeddings(features, starts), 0.1).chunk(2)
        state = torch.cat([before, after, before * after, echoes], 1)
        return torch.ravel(self.layers["last"](self.layers["second"](self.layers["first"](state).relu()).relu()))


def as_cues(turn: str) -> list[str]:
    """Cut a turn as a subtitler would: a sentence to a cue, but short ones often share."""
    cues: list[str] = []
    for sentence in _SENTENCE_END.split(turn):
        if cues and len(cues[-1] + sentence) < 60 and random.random() < (0.6 if len(cues[-1]) < 12 else 0.3):
            cues[-1] += f" {sentence}"
        else:
            cues.append(sentence)
    return cues


def labelled_texts(source: Path) -> Iterator[tuple[str, int]]:
    for file in Finder(source.parent).find([source]):
        if not isinstance(file, Input):
            raise SystemExit(f"Cannot read {source}: {file}")
        with file.open() as stream:
            for dialogue in formats.read(file.suffix, stream, Options()):
                for index, turn in enumerate(dialogue):
                    cues = as_cues(turn.text)
                    labels = [CHANGES if index else UNKNOWN] + [SAME] * (len(cues) - 1)
                    if len(cues) > 6:  # the middle of a monologue is unlike anything in subtitles
                        cues[3:-3], labels[3:-2] = [], [UNKNOWN]
                    yield from zip(cues, labels, strict=True)


def fit_words(train: Path) -> dict[str, NDArray[Any]]:
    texts: list[str] = []
    labels: list[int] = []
    priors: list[float] = []
    for name in SOURCES:
        its_texts, its_labels = zip(*labelled_texts(train / f"{name}.zip"), strict=True)
        texts += its_texts
        labels += its_labels
        # Given each source's odds for free, the network needn't learn that whatever sounds like a joke is a change.
        priors += [np.log(its_labels.count(CHANGES) / its_labels.count(SAME))] * len(its_labels)
    features, starts, echoes = speaker_change.encode(texts)
    targets, offsets = torch.tensor(labels).float(), torch.tensor(priors).float()
    known = np.flatnonzero(np.array(labels) != UNKNOWN)
    order = np.concatenate([np.random.default_rng(epoch).permutation(known) for epoch in range(EPOCHS)])

    network = Network()
    sparse = torch.optim.Adagrad(network.embeddings.parameters(), 0.04, initial_accumulator_value=1e-6)
    dense = torch.optim.Adam(network.layers.parameters())
    for done in range(0, len(order), BATCH):
        dense.param_groups[0]["lr"] = 3e-3 * (1 - done / len(order))
        batch = order[done : done + BATCH]
        both = np.concatenate([batch - 1, batch])
        sizes = starts[both + 1] - starts[both]
        packed = np.cumsum(sizes) - sizes
        chosen = features[np.repeat(starts[both] - packed, sizes) + np.arange(sizes.sum())]
        logits = network(torch.tensor(chosen).long(), torch.tensor(packed), torch.tensor(echoes[batch]))
        network.zero_grad()
        torch.autograd.backward(functional.binary_cross_entropy_with_logits(logits + offsets[batch], targets[batch]))
        # torch warns unless it is told whether to check.
        with torch.sparse.check_sparse_tensor_invariants(False):  # type: ignore[no-untyped-call]
            sparse.step()
        dense.step()
    embeddings = (network.embeddings.weight.detach() * SCALE).round().clip(-127, 127).to(torch.int8)
    return {name: each.numpy() for name, each in {"embeddings": embeddings, **network.layers.state_dict()}.items()}


def labelled_timing(episode: Path, weights: Weights) -> Iterator[tuple[NDArray[np.float64], bool]]:
    lines = [json.loads(line) for line in episode.with_suffix(".turns.jsonl").read_text("utf-8").splitlines()]
    letters = ["".join(words(line["text"])) for line in lines]
    speakers = [line["speaker"] for line, each in zip(lines, letters, strict=True) for _ in each]
    script = "".join(letters)
    with episode.open("rb") as stream:
        said = utterances(timed_text.cues(stream))
    at = 0
    for (first, second), row in zip(pairwise(said), speaker_change.timing_features(said, weights), strict=True):
        before, after = "".join(words(first.text)), "".join(words(second.text))
        found = script.find(before + after, max(0, at - 300), at + 1500)
        at = found if found >= 0 else at
        if second.start - first.end <= LONGEST_PAUSE_MS and first.number != second.number:
            yield row, found >= 0 and speakers[found + len(before) - 1] != speakers[found + len(before)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    data = parser.parse_args().data
    random.seed(0)
    torch.manual_seed(0)
    weights = fit_words(data / "train")
    episodes = [data / "gold" / "subtitles" / f"{name}.srt" for name in EPISODES]
    rows, labels = zip(*(each for path in episodes for each in labelled_timing(path, weights)), strict=True)
    timing = LogisticRegression(fit_intercept=False).fit(rows, labels).coef_[0]
    save_file({**weights, "timing": np.ascontiguousarray(timing)}, WEIGHTS)
    WEIGHTS.chmod(0o644)  # safetensors leaves it readable by its owner alone
    print("Timing weights:", timing.round(2))


if __name__ == "__main__":
    main()
