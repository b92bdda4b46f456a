"""Sets of ids as sorted, disjoint, half-open spans. A source's ids are consecutive, so these stay short."""

from bisect import bisect_right
from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

Spans = list[tuple[int, int]]

_RUN = 128  # ids


def union(spans: Iterable[tuple[int, int]]) -> Spans:
    joined: Spans = []
    for start, stop in sorted(spans):
        if joined and start <= joined[-1][1]:
            joined[-1] = joined[-1][0], max(stop, joined[-1][1])
        elif start < stop:
            joined.append((start, stop))
    return joined


def difference(spans: Spans, others: Spans) -> Spans:
    left: Spans = []
    for start, stop in spans:
        at = bisect_right(others, start, key=lambda other: other[1])
        while at < len(others) and others[at][0] < stop:
            left.append((start, others[at][0]))
            start = others[at][1]
            at += 1
        left.append((start, stop))
    return union(left)


def intersection(spans: Spans, others: Spans) -> Spans:
    return difference(spans, difference(spans, others))


def sample(spans: Spans, share: float) -> Spans:
    """About this share of the ids, in short runs from all over."""
    stride, before, runs = max(_RUN, round(_RUN / share)), 0, []
    for start, stop in spans:
        firsts = range(start - before % stride, stop, stride)
        runs += [(max(first, start), min(first + _RUN, stop)) for first in firsts]
        before += stop - start
    return union(runs)


def size(spans: Spans) -> int:
    return sum(stop - start for start, stop in spans)


def edges(spans: Spans) -> NDArray[np.int64]:
    return np.array(spans, np.int64).ravel()


def within(ids: NDArray[np.int64], span_edges: NDArray[np.int64]) -> NDArray[np.bool_]:
    inside: NDArray[np.bool_] = np.searchsorted(span_edges, ids, side="right") % 2 == 1
    return inside
