"""Bringing one base's segments in step with the ids that it should cover, encoding as little as possible.

A large base is cut into segments of bounded size. That bounds the memory of a build, the work that an interruption
loses, and what a small change has to write again.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from otklik.index import lists, segment, spans
from otklik.index.catalogue import ids_of
from otklik.index.segment import Batch, Segment
from otklik.index.spans import Spans

LARGEST_EXACT = 20_000  # vectors in a base; scanning more takes longer than probing inverted lists
LARGEST_RECENT = 5_000  # ids; every search scans this segment whole
LARGEST_SEGMENT = 2_000_000  # vectors: 270 MB
MOST_REMOVED = 0.05  # share of a segment that may be dead before it is written again
MOST_GROWTH = 4  # lists fitted to a base this many times smaller no longer suit it


@dataclass(frozen=True)
class Update:
    """Writes new segments beside the old ones, which stay valid until a catalogue is published."""

    folder: Path
    wanted: Spans
    vectors: int  # how many of the wanted ids have one
    encode: Callable[[Spans], Iterable[Batch]]  # in the order of their ids
    on_gpu: bool = False
    progress: Callable[[int, int], None] = lambda done, total: None

    def steps(self, old: list[Segment]) -> Iterator[list[Segment]]:
        """The base's segments, each time that one is written. The last list is complete; any can be gone on from."""
        live = [each for each in old if spans.intersection(each.ids, self.wanted)]
        exact = next((each for each in live if not each.trained_on), None)
        if self.vectors <= LARGEST_EXACT:
            yield self._exact(exact, self.wanted)
            return
        inverted = [self._without_dead(each) for each in live if each.trained_on and not self._outgrown(each)]
        rest = spans.difference(self.wanted, ids_of(inverted))
        if not inverted:
            yield from self._fill([], *self._start(), self.vectors)
        elif spans.size(rest) <= LARGEST_RECENT:
            yield inverted + self._exact(exact, rest)
        else:
            *others, smallest = sorted(inverted, key=lambda each: -each.vectors)
            index, held = segment.read_only_of(self.folder, smallest, self.wanted)
            if smallest.vectors >= LARGEST_SEGMENT:
                index.reset()
                others, held = inverted, []
            yield from self._fill(others, index, held, smallest.trained_on)

    def _exact(self, old: Segment | None, ids: Spans) -> list[Segment]:
        if not ids:
            return []
        if old and old.ids == ids:
            return [old]
        return segment.exact(self.folder, old, self.encode(spans.difference(ids, old.ids if old else [])), ids)

    def _outgrown(self, old: Segment) -> bool:
        return self.vectors > MOST_GROWTH * old.trained_on

    def _without_dead(self, old: Segment) -> Segment:
        if spans.size(spans.difference(old.ids, self.wanted)) <= MOST_REMOVED * spans.size(old.ids):
            return old
        return segment.write(self.folder, *segment.read_only_of(self.folder, old, self.wanted), old.trained_on)

    def _start(self) -> tuple[Any, Spans]:
        """An index fitted to a sample from all over the base. It keeps the sample, so nothing is encoded twice."""
        count = lists.lists_for(self.vectors)
        sampled = spans.sample(self.wanted, count * lists.SAMPLES_PER_LIST / self.vectors)
        self.progress(0, spans.size(self.wanted))
        batches = list(self.encode(sampled))
        if sum(len(ids) for ids, _ in batches) < count:  # the vectors are bunched between the sampled runs
            batches = list(self.encode(sampled := self.wanted))
        index = lists.trained(np.concatenate([vectors for _, vectors in batches]), count, self.on_gpu)
        list(lists.added(index, batches, self.on_gpu))
        return index, sampled

    def _fill(self, done: list[Segment], index: Any, held: Spans, trained_on: int) -> Iterator[list[Segment]]:
        """Put all that is missing into `index`, which has the ids `held`, writing it out whenever it is full."""
        missing = spans.difference(self.wanted, spans.union([*ids_of(done), *held]))
        total = spans.size(self.wanted)
        for ids in lists.added(index, self.encode(missing), self.on_gpu):
            passed = spans.intersection(missing, [(0, int(ids[-1]) + 1)])
            held, missing = spans.union([*held, *passed]), spans.difference(missing, passed)
            self.progress(total - spans.size(missing), total)
            if index.ntotal >= LARGEST_SEGMENT:
                yield (done := [*done, segment.write(self.folder, index, held, trained_on)])
                index.reset()
                held = []
        if held := spans.union([*held, *missing]):
            yield [*done, segment.write(self.folder, index, held, trained_on)]
