"""Training text, featurised once, with whole sources held out and the rest dealt into batches."""

import hashlib
from array import array
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from otklik.errors import OtklikError
from otklik.ranker.evaluation import Example
from otklik.ranker.features import TURNS, Ids, featurise

FEWEST_PAIRS = 200
HELD_OUT_SHARE = 0.1
MOST_HELD_OUT = 6000  # pairs
RUN = 64  # pairs from one source in a batch, so that a name alone doesn't give the answer away
LAST_TURN_ONLY = 0.25  # share of training contexts cut to one turn, as at the start of a chat


@dataclass(frozen=True)
class TrainingSource:
    name: str
    pairs: int
    dialogues: Iterable[Sequence[str]]
    kind: str = ""  # a batch keeps to one kind: telling a joke from a novel is too easy to teach anything
    may_hold_out: bool = True


class Examples:
    """A pair is known by the number of its reply's turn; its context is the turns just before."""

    def __init__(self, sources: Sequence[TrainingSource]) -> None:
        self.held_out_from = _choose_held_out(sources)
        self.held_out: list[Example] = []
        self._positions, self._sources, self._is_held_out = array("i"), array("i"), array("b")
        self.texts = featurise(self._turns(sources))
        self.positions, self.sources = np.asarray(self._positions), np.asarray(self._sources)
        self.kinds = np.unique([source.kind for source in sources], return_inverse=True)[1][self.sources]
        is_held_out = np.asarray(self._is_held_out, np.bool_)
        self.training = np.flatnonzero((self.positions > 0) & ~is_held_out)
        validation = np.flatnonzero((self.positions > 0) & is_held_out)
        if not len(validation) or not len(self.training):
            raise OtklikError("training needs more than one dialogue, so that some can be held out: mine more text")
        order = np.random.default_rng(0).permutation(len(validation))[:MOST_HELD_OUT]
        self.validation, self.held_out = validation[order], [self.held_out[index] for index in order]

    def digest(self) -> str:
        arrays = (self.texts.parts, self.texts.words, self.texts.starts, self.training, self.sources)
        return hashlib.sha256(b"".join(hashlib.sha256(a.data).digest() for a in arrays)).hexdigest()

    def epoch(self, size: int, random: np.random.Generator) -> list[Ids]:
        """Every training pair once, in batches of at most `size`."""
        pairs = random.permutation(self.training)
        pairs = pairs[np.argsort(self.sources[pairs], kind="stable")]
        run_keys = random.random(len(pairs) // RUN + 1).repeat(RUN)[: len(pairs)]
        batches = np.array_split(pairs[np.lexsort((run_keys, self.kinds[pairs]))], self.steps(size))
        return [batches[index] for index in random.permutation(len(batches))]

    def steps(self, size: int) -> int:
        return -(-len(self.training) // size)

    def batch(self, pairs: Ids, random: np.random.Generator | None = None) -> tuple[Ids, Ids, Ids]:
        """Parts, contexts and replies. Given a generator, some contexts lose their earlier turns."""
        depth: NDArray[np.integer] = self.positions[pairs]
        if random:
            depth = np.where(random.random(len(pairs)) < LAST_TURN_ONLY, 1, depth)
        back = np.arange(TURNS, -1, -1)
        parts, words = self.texts.select(np.where(back <= depth[:, None], pairs[:, None] - back, -1))
        return parts, words[:, :TURNS], words[:, TURNS]

    def _turns(self, sources: Sequence[TrainingSource]) -> Iterator[str]:
        for number, source in enumerate(sources):
            pairs_seen = 0
            for dialogue in source.dialogues:
                pairs_seen += len(dialogue) - 1
                held_out = pairs_seen > self.held_out_from.get(number, source.pairs)
                if held_out:
                    self.held_out += [
                        Example(list(dialogue[max(0, turn - TURNS) : turn]), dialogue[turn])
                        for turn in range(1, len(dialogue))
                    ]
                self._positions.extend(range(len(dialogue)))
                self._sources.extend([number] * len(dialogue))
                self._is_held_out.extend([held_out] * len(dialogue))
                yield from dialogue


def _choose_held_out(sources: Sequence[TrainingSource]) -> dict[int, int]:
    """For each source that gives validation pairs, how many of its pairs come before them: 0 for a whole source.

    The choice follows the names and not the seed, so that successive runs hold out the same sources.
    """
    eligible = {number: source for number, source in enumerate(sources) if source.may_hold_out and source.pairs}
    total = sum(source.pairs for source in eligible.values())
    if total < FEWEST_PAIRS:
        raise OtklikError(f"training needs at least {FEWEST_PAIRS} mined pairs and there are {total}: mine more text")
    wanted = min(int(total * HELD_OUT_SHARE), MOST_HELD_OUT)
    chosen, taken = {}, 0
    for number in sorted(eligible, key=lambda number: crc32(eligible[number].name.encode())):
        if taken < wanted and eligible[number].pairs <= min(total / 3, max(4 * wanted, total / 50)):
            chosen[number] = 0
            taken += eligible[number].pairs
    if taken < wanted / 2:  # one or two big files: their last dialogues stand in for whole sources
        largest = max(eligible, key=lambda number: eligible[number].pairs)
        chosen[largest] = max(0, eligible[largest].pairs - (wanted - taken))
    return chosen
