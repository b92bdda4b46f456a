"""Which text a model is judged on instead of trained on: whole sources, wherever there are enough of them."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from random import Random
from zlib import crc32

from otklik.errors import OtklikError
from otklik.ranker.evaluation import Example
from otklik.ranker.features import TURNS

FEWEST_PAIRS = 200
HELD_OUT_SHARE = 0.1
MOST_HELD_OUT = 6000  # pairs


@dataclass(frozen=True)
class TrainingSource:
    name: str
    pairs: int
    dialogues: Iterable[Sequence[str]]
    kind: str = ""  # a batch keeps to one kind: telling a joke from a novel is too easy to teach anything
    repeats: int = 1  # in each epoch
    may_hold_out: bool = True


class Split:
    def __init__(self, sources: Sequence[TrainingSource]) -> None:
        self._sources, self._held_out_from = sources, _choose_held_out(sources)
        self._random, self._sample, self._seen = Random(0), list[Example](), 0

    def training(self) -> Iterator[tuple[int, Sequence[str]]]:
        """Each dialogue that isn't held out, with its source's number. It can be read once."""
        for number, source in enumerate(self._sources):
            pairs_seen = 0
            for dialogue in source.dialogues:
                pairs_seen += len(dialogue) - 1
                if pairs_seen > self._held_out_from.get(number, source.pairs):
                    self._hold_out(dialogue)
                else:
                    yield number, dialogue

    def held_out(self) -> list[Example]:
        """A shuffled sample, once `training` has been read."""
        return Random(0).sample(self._sample, len(self._sample))

    def _hold_out(self, dialogue: Sequence[str]) -> None:
        for turn in range(1, len(dialogue)):
            self._seen += 1
            place = len(self._sample) if self._seen <= MOST_HELD_OUT else self._random.randrange(self._seen)
            if place < MOST_HELD_OUT:
                self._sample[place : place + 1] = [Example(list(dialogue[max(0, turn - TURNS) : turn]), dialogue[turn])]


def _choose_held_out(sources: Sequence[TrainingSource]) -> dict[int, int]:
    """For each source that gives validation pairs, how many of its pairs come before them: 0 for a whole source.

    The choice follows the names and not the seed, so that successive runs hold out the same sources.
    """
    eligible = {number: source for number, source in enumerate(sources) if source.may_hold_out and source.pairs}
    total = sum(source.pairs for source in eligible.values())
    if total < FEWEST_PAIRS:
        raise OtklikError(
            f"holding sources out needs at least {FEWEST_PAIRS} mined pairs and there are {total}: mine more text"
        )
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
