"""A part of the training text that fits in memory, featurised, and the batches that are dealt from it."""

from array import array
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import load_file, save

from otklik.files import replacing
from otklik.ranker.evaluation import Example
from otklik.ranker.features import LONGEST, TURNS, Ids, Texts, featurise
from otklik.ranker.style import styles

CHUNK = 8  # neighbouring pairs go into one batch, so that most turns are pooled once for four uses
RUN = 8  # chunks from one source in a batch, so that a name alone doesn't give the answer away
LAST_TURN_ONLY = 0.25  # share of training contexts cut to one turn, as at the start of a chat


class Passage(NamedTuple):
    source: int
    kind: int
    turns: Sequence[str]


class Batch(NamedTuple):
    """T distinct texts, of which the first is empty, for B pairs."""

    parts: Ids  # [words, PARTS]
    texts: Ids  # [T, tokens] rows of `parts`
    styles: NDArray[np.uint8]  # [T, STYLES]; no columns in the towers' own shards
    contexts: Ids  # [B, TURNS] rows of `texts`
    replies: Ids  # [B] rows of `texts`
    dialogues: Ids  # [B], equal for pairs of one dialogue


@dataclass(frozen=True)
class Shard:
    """A pair is known by the number of its reply's turn; its context is the turns just before."""

    texts: Texts
    places: NDArray[np.int32]  # [turns, 3]: position in the dialogue, source, kind
    styles: NDArray[np.uint8]

    @classmethod
    def of(cls, passages: Iterable[Passage], with_styles: bool) -> Self:
        places, typed = array("i"), list[str]()

        def turns() -> Iterator[str]:
            for passage in passages:
                for position in range(len(passage.turns)):
                    places.extend((position, passage.source, passage.kind))
                typed.extend(passage.turns if with_styles else ())
                yield from passage.turns

        texts = featurise(turns())
        no_styles = np.empty((len(places) // 3, 0), np.uint8)
        return cls(texts, np.array(places, np.int32).reshape(-1, 3), styles(typed) if with_styles else no_styles)

    @classmethod
    def load(cls, path: Path) -> Self:
        arrays = load_file(path)
        return cls(Texts(arrays["parts"], arrays["words"], arrays["starts"]), arrays["places"], arrays["styles"])

    def save(self, path: Path) -> None:
        with replacing(path) as file:
            file.write(save(vars(self.texts) | {"places": self.places, "styles": self.styles}))

    @property
    def pairs(self) -> Ids:
        return np.flatnonzero(self.places[:, 0])

    def deal(self, batches: int, random: np.random.Generator, scattered: bool) -> list[Ids]:
        """Every pair once. Scattered pairs have only their kind in common, and leave out replies too long to say."""
        pairs, chunk, run = self.pairs, 1 if scattered else CHUNK, 1 if scattered else RUN
        if scattered:
            pairs = pairs[np.diff(self.texts.starts)[pairs] < LONGEST]

        def keys(size: int) -> NDArray[np.float64]:
            return random.random(len(pairs) // size + 2).repeat(size)[random.integers(size) :][: len(pairs)]

        pairs = pairs[np.lexsort((keys(chunk), self.places[pairs, 1]))]
        dealt = np.array_split(pairs[np.lexsort((keys(chunk * run), self.places[pairs, 2]))], batches)
        return [dealt[number] for number in random.permutation(batches)]

    def batch(self, pairs: Ids, random: np.random.Generator | None = None) -> Batch:
        """Given a generator, some contexts lose their earlier turns."""
        positions = self.places[pairs, 0]
        depth = np.where(random.random(len(pairs)) < LAST_TURN_ONLY, 1, positions) if random else positions
        back = np.arange(TURNS, -1, -1)
        wanted = np.where(back <= depth[:, None], pairs[:, None] - back, -1)
        turns = np.union1d(wanted, [-1])
        rows = np.searchsorted(turns, wanted)
        typed = self.styles[turns] * (turns >= 0)[:, None]
        return Batch(*self.texts.select(turns), typed, rows[:, :TURNS], rows[:, TURNS], pairs - positions)


def batches_of(examples: Sequence[Example], size: int) -> list[Batch]:
    shard = Shard.of((Passage(0, 0, [*each.context, each.reply]) for each in examples), with_styles=True)
    replies = np.cumsum([len(each.context) + 1 for each in examples]) - 1
    return [shard.batch(replies[start : start + size]) for start in range(0, len(replies), size)]
