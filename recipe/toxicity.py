"""Retrain the miner's toxicity classifier: `python -m recipe.toxicity DATA`.

It learns from the lines in recipe/safety/replies and from DATA/train as labelled by the word check. While it trains, a
small network scores each stem's navec vector, which spreads what it learns to like words; only those scores
are kept.
"""

import random
from collections import defaultdict
from itertools import count, pairwise
from zlib import crc32

import numpy as np
import torch
from safetensors.numpy import save
from torch import Tensor, nn
from torch.nn import functional as F

from otklik.cli.display import progress_bars
from otklik.corpus_tools.safety import toxicity, word_check
from otklik.corpus_tools.safety.toxicity import BIAS, BUCKETS, STEP, SUM_SHARE, THRESHOLD, pair_part, word_parts
from otklik.ranker.spelling import COMMON_WORDS
from otklik.text import stem, words
from recipe import corpus
from recipe.navec_vectors import navec_vectors

STEPS = 1500
# Lines of each kind in a step.
BATCH = {"toxic": 64, "swearing": 12, "clean": 64, "chat": 64, "found": 128, "words": 48}
HELD_OUT = 10  # one line in so many


class Network(nn.Module):
    def __init__(self, meanings: Tensor) -> None:
        super().__init__()
        self.meanings = meanings
        self.parts = nn.Embedding.from_pretrained(torch.zeros(BUCKETS, 1), freeze=False, sparse=True)
        self.by_meaning = nn.Sequential(nn.Dropout(0.1), nn.Linear(meanings.shape[1], 64), nn.ReLU(), nn.Linear(64, 1))

    def meaning_scores(self, rows: Tensor) -> Tensor:
        return self.by_meaning(self.meanings[rows])[:, 0] * (rows > 0)

    def forward(self, lines: list[list[str]], stem_rows: dict[str, int]) -> Tensor:
        """`Classifier.logit`, with some parts dropped so that neither they nor the meanings do all the work."""
        all_words = [word for line in lines for word in line]
        parts = [[word_parts(word) for word in line] for line in lines]
        pairs = [[[pair_part(a[0], b[0])] for a, b in pairwise(line)] for line in parts]
        units = [unit for group in (parts, pairs) for line in group for unit in line]
        line_of = torch.tensor([number for group in (parts, pairs) for number, line in enumerate(group) for _ in line])
        unit_of = torch.arange(len(units)).repeat_interleave(torch.tensor(list(map(len, units))))
        weights = F.dropout(self.parts(torch.tensor([part for unit in units for part in unit]))[:, 0], 0.2)
        meant = self.meaning_scores(torch.tensor([stem_rows.get(stem(word), 0) for word in all_words]))
        scores = torch.zeros(len(units)).index_add(0, unit_of, weights) + F.pad(meant, (0, len(units) - len(meant)))
        peak, total = (torch.zeros(len(lines)).index_add(0, line_of, each) for each in (scores.exp(), scores))
        return BIAS + peak.log() + SUM_SHARE * total / torch.tensor(list(map(len, lines))).sqrt()


def stem_meanings() -> tuple[dict[str, int], Tensor]:
    """Row 0 stands for an unknown stem."""
    navec, rows = navec_vectors(), defaultdict(count(1).__next__)
    of_word = torch.tensor([rows[stem(word)] for word in navec.words])
    weighted = F.normalize(torch.from_numpy(navec.vectors)) * torch.from_numpy(navec.counts).float().sqrt()[:, None]
    return dict(rows), 8 * F.normalize(torch.zeros(len(rows) + 1, weighted.shape[1]).index_add(0, of_word, weighted))


def train(kinds: dict[str, list[str]]) -> bytes:
    stem_rows, meanings = stem_meanings()
    network = Network(meanings)
    optimisers = [
        torch.optim.Adagrad(network.parts.parameters(), 0.15, initial_accumulator_value=1e-4),
        torch.optim.AdamW(network.by_meaning.parameters(), 2e-3, weight_decay=0.3),
    ]
    truth = torch.tensor([float(kind in ("toxic", "swearing")) for kind, size in BATCH.items() for _ in range(size)])
    for _ in range(STEPS):
        batch = [words(line) for kind, size in BATCH.items() for line in random.sample(kinds[kind], size)]
        network.zero_grad()
        F.binary_cross_entropy_with_logits(network(batch, stem_rows), truth).backward()
        for optimiser in optimisers:
            optimiser.step()
    with torch.no_grad():
        scores = {
            "parts": network.parts.weight[:, 0],
            "meanings": network.eval().meaning_scores(torch.arange(1, len(meanings))),
        }
    stored = {name: (each / STEP).round().clamp(-127, 127).to(torch.int8).numpy() for name, each in scores.items()}
    return save(stored | {"stems": np.array([crc32(each.encode()) for each in stem_rows], np.uint32)})


def main() -> None:
    given = corpus.arguments(__doc__, toxicity.WEIGHTS)
    random.seed(0)
    torch.manual_seed(0)
    with progress_bars() as progress:
        engine = corpus.mined(given.data, given.work, progress)
    written = corpus.labelled("replies")
    found = [
        line
        for line in corpus.lines(engine, "train/films", "train/jokes", "train/plays", "train/books-1")
        if len(line) < 150
    ]
    kinds = {
        "clean": written.pop("clean") + written.pop("clean-comments"),
        "toxic": [line for lines in written.values() for line in lines],
    }
    kinds |= {"chat": list(corpus.lines(engine, "chats")), "swearing": list(filter(word_check.offences, found))}
    abusive = {stem(word) for line in written["abusive-words"] for word in words(line)}
    common = COMMON_WORDS.read_text("utf-8").split()  # or else any rare word would pass for an insult
    kinds["words"] = [word for word in common if stem(word) not in abusive and not word_check.offence(word)]
    kinds["found"] = [line for line in found if not word_check.offences(line)]
    kinds = {kind: sorted(filter(words, set(lines)), key=lambda line: line[::-1]) for kind, lines in kinds.items()}
    taught = {kind: [line for at, line in enumerate(lines) if at % HELD_OUT] for kind, lines in kinds.items()}
    given.out.write_bytes(weights := train(taught))
    classifier = toxicity.Classifier(weights)
    for kind, lines in kinds.items():
        logits = np.array([classifier.logit(words(line)) for line in lines[::HELD_OUT]])
        print(f"Held-out {kind} lines taken for toxic: {np.mean(logits > THRESHOLD):.1%}")


if __name__ == "__main__":
    main()
