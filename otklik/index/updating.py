"""Bringing one base's segments in step with the ids that it should cover, encoding as little as possible."""

from collections.abc import Callable, Iterable
from itertools import chain
from pathlib import Path

from otklik.index import segment, spans
from otklik.index.catalogue import BaseEntry
from otklik.index.segment import Batch
from otklik.index.spans import Spans

LARGEST_RECENT = 5_000  # ids; every search scans this segment whole
MOST_REMOVED = 0.05  # share of a large base that may be dead before its main segment is written again
MOST_GROWTH = 4  # lists fitted to a base this many times smaller are too few and too long


def update(folder: Path, old: BaseEntry, wanted: Spans, encode: Callable[[Spans], Iterable[Batch]]) -> BaseEntry:
    """Write the segments that `wanted` needs beside the old ones, which stay valid until the catalogue is saved."""
    if old.covered == wanted:
        return old
    added = spans.difference(wanted, old.covered)
    removed = spans.union([*old.removed, *spans.difference(old.covered, wanted)])

    def exact_ones_and_added() -> Iterable[Batch]:
        exact = [segment.contents(folder, file, removed) for file in old.segments if not file.trained_on]
        return chain(exact, encode(added))

    if old.main is None or not old.main.trained_on:
        return BaseEntry(wanted, main=segment.build(folder, exact_ones_and_added()))
    outside_main = spans.size(added) + (old.recent.vectors if old.recent else 0)
    outgrown = old.main.vectors + outside_main > MOST_GROWTH * old.main.trained_on
    if outgrown or spans.size(removed) > spans.size(wanted):
        return BaseEntry(wanted, main=segment.build(folder, encode(wanted)))
    if outside_main > LARGEST_RECENT or spans.size(removed) > MOST_REMOVED * spans.size(wanted):
        return BaseEntry(wanted, main=segment.extend(folder, old.main, exact_ones_and_added(), removed))
    return BaseEntry(wanted, removed, old.main, segment.build(folder, exact_ones_and_added()))
