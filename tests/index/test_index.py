import faiss
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from otklik.index import catalogue, segment, spans, updating
from otklik.index.catalogue import BaseEntry, Catalogue
from otklik.index.searching import Searcher

random = np.random.default_rng(0)
CENTRES = random.normal(size=(300, 32))
VECTORS = (CENTRES[random.integers(300, size=140_000)] + 0.6 * random.normal(size=(140_000, 32))).astype(np.float32)
QUERIES = (CENTRES[:100] + 0.6 * random.normal(size=(100, 32))).astype(np.float32)


def ids_in(some):
    return [id for start, stop in some for id in range(start, stop)]


class Base:
    def __init__(self, folder):
        self.folder, self.entry, self.encoded = folder, BaseEntry(), 0

    def cover(self, *wanted):
        self.encoded = 0
        self.entry = updating.update(self.folder, self.entry, list(wanted), self.encode)
        catalogue.save(self.folder, Catalogue("stamp", {"main": self.entry}))
        return self

    def encode(self, wanted):
        self.encoded += spans.size(wanted)
        return ((np.arange(start, stop), VECTORS[start:stop]) for start, stop in wanted)

    def recall(self):
        """The share of brute force's top 10 among 32 results, all of which must be covered ids."""
        ids = np.array(ids_in(self.entry.covered))
        exact = ids[np.argsort(-QUERIES @ VECTORS[ids].T)[:, :10]]
        found = Searcher(self.folder, [self.entry]).search(QUERIES, 32)
        assert all(len(hits) == min(32, len(ids)) for hits in found)
        assert {id for hits in found for id in hits} <= set(ids.tolist())
        return np.mean([id in hits for row, hits in zip(exact, found, strict=True) for id in row])


@pytest.fixture
def base(tmp_path):
    return Base(tmp_path / "индекс")


def test_a_small_base_is_exact(base):
    [hits] = Searcher(base.folder, [base.cover((0, 3000)).entry]).search(QUERIES[:1], 5)
    scores = VECTORS[:3000] @ QUERIES[0]
    assert list(hits) == np.argsort(-scores)[:5].tolist()
    assert list(hits.values()) == pytest.approx(np.sort(scores)[::-1][:5], rel=1e-4)
    assert base.cover((0, 12), (5000, 5005)).recall() == 1
    assert base.encoded == 5


def test_a_large_base_is_compressed_and_close_to_brute_force(base):
    assert base.cover((0, 30_000)).recall() > 0.97
    assert isinstance(faiss.read_index(str(base.folder / base.entry.main.name)), faiss.IndexIVFScalarQuantizer)
    assert base.entry.main.bytes < VECTORS[:30_000].nbytes / 2


def test_small_changes_leave_the_main_segment_alone_and_large_ones_merge(base):
    main = base.cover((0, 30_000)).entry.main
    assert base.cover((1000, 31_000)).recall() > 0.97
    assert (base.entry.main, base.entry.recent.vectors, base.encoded) == (main, 1000, 1000)

    assert base.cover((1000, 30_500), (31_000, 40_000)).recall() > 0.97
    assert (base.entry.main.vectors, base.entry.recent, base.entry.removed, base.encoded) == (38_500, None, [], 9000)
    assert [path.name for path in base.folder.glob("*.faiss")] == [base.entry.main.name]

    assert base.cover((1000, 30_500), (31_000, 140_000)).entry.main.trained_on == 138_500
    assert base.cover((1000, 2000)).recall() == 1


def test_removed_neighbours_do_not_crowd_out_the_rest(base, monkeypatch):
    vectors = VECTORS.copy()
    vectors[:500] = 10 * QUERIES[0]
    monkeypatch.setitem(globals(), "VECTORS", vectors)
    assert base.cover((0, 30_000)).cover((500, 30_000)).recall() > 0.95
    assert base.entry.removed == [(0, 500)]


def test_a_damaged_or_foreign_index_counts_as_not_built(base):
    base.cover((0, 100))
    assert catalogue.load(base.folder, "stamp").bases == {"main": base.entry}
    assert catalogue.load(base.folder, "another model").bases == {}
    (base.folder / base.entry.main.name).write_bytes(b"cut")
    assert catalogue.load(base.folder, "stamp").bases == {}
    (base.folder / catalogue.FILE).write_text("{")
    assert catalogue.load(base.folder, "stamp").bases == {}


def test_the_kind_of_segment_changes_at_the_limit(base):
    assert not base.cover((0, segment.LARGEST_EXACT)).entry.main.trained_on
    assert base.cover((0, segment.LARGEST_EXACT + 1)).entry.main.trained_on
    assert base.encoded == 1


SPANS = st.lists(st.tuples(st.integers(0, 40), st.integers(0, 40)), max_size=6)


@given(SPANS, SPANS)
def test_spans_behave_like_sets(first, second):
    left = spans.difference(spans.union(first), spans.union(second))
    assert ids_in(left) == sorted(set(ids_in(first)) - set(ids_in(second)))
    assert np.flatnonzero(spans.within(np.arange(41), spans.edges(left))).tolist() == ids_in(left)
