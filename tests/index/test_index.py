import faiss
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from otklik.index import catalogue, spans, updating
from otklik.index.catalogue import BaseEntry, Catalogue
from otklik.index.searching import Searcher
from otklik.index.updating import Update

random = np.random.default_rng(0)
CENTRES = random.normal(size=(300, 32))
VECTORS = (CENTRES[random.integers(300, size=140_000)] + 0.6 * random.normal(size=(140_000, 32))).astype(np.float32)
QUERIES = (CENTRES[:100] + 0.6 * random.normal(size=(100, 32))).astype(np.float32)


def ids_in(some):
    return [id for start, stop in some for id in range(start, stop)]


class Base:
    def __init__(self, folder, on_gpu=False):
        self.folder, self.on_gpu, self.entry, self.encoded = folder, on_gpu, BaseEntry([]), 0

    def steps(self, *wanted):
        self.encoded = 0
        update = Update(self.folder, list(wanted), spans.size(wanted), self.encode, self.on_gpu)
        for segments in update.steps(self.entry.segments):
            self.entry = BaseEntry(segments, spans.difference(catalogue.ids_of(segments), list(wanted)))
            yield self

    def cover(self, *wanted):
        list(self.steps(*wanted))
        assert self.entry.covered == list(wanted)
        catalogue.publish(self.folder, Catalogue("stamp", {"main": self.entry}))
        return self

    @property
    def sizes(self):
        return [each.vectors for each in self.entry.segments]

    def encode(self, wanted):
        for first, stop in wanted:
            for start in range(first, stop, 1000):
                self.encoded += len(ids := np.arange(start, min(start + 1000, stop)))
                yield ids, VECTORS[ids]

    def recall(self):
        """The share of brute force's top 10 among 32 results, all of which must be covered ids."""
        ids = np.array(ids_in(self.entry.covered))
        exact = ids[np.argsort(-QUERIES @ VECTORS[ids].T)[:, :10]]
        found = Searcher(self.folder, [self.entry], self.on_gpu).search(QUERIES, 32)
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
    [only] = base.entry.segments
    assert isinstance(faiss.read_index(str(base.folder / only.name)), faiss.IndexIVFScalarQuantizer)
    assert only.bytes < VECTORS[:30_000].nbytes / 2
    assert base.encoded == 30_000


def test_small_changes_leave_the_main_segment_alone_and_large_ones_merge(base):
    [main] = base.cover((0, 30_000)).entry.segments
    assert base.cover((1000, 31_000)).recall() > 0.97
    assert (base.entry.segments[0], base.sizes, base.encoded) == (main, [30_000, 1000], 1000)

    assert base.cover((1000, 30_500), (31_000, 40_000)).recall() > 0.97
    assert (base.sizes, base.entry.removed, base.encoded) == ([38_500], [], 9500)
    assert [path.name for path in base.folder.glob("*.faiss")] == [base.entry.segments[0].name]

    assert base.cover((1000, 30_500), (31_000, 140_000)).entry.segments[0].trained_on == 138_500
    assert base.cover((1000, 2000)).recall() == 1


@pytest.fixture
def small_segments(monkeypatch):
    monkeypatch.setattr(updating, "LARGEST_SEGMENT", 20_000)


def test_cutting_a_base_into_segments_changes_no_result(base, tmp_path, request):
    whole = Searcher(base.folder, [base.cover((0, 70_000)).entry]).search(QUERIES, 10)
    request.getfixturevalue("small_segments")
    cut = Base(tmp_path / "cut").cover((0, 70_000))
    assert len(cut.sizes) == 3
    assert Searcher(cut.folder, [cut.entry]).search(QUERIES, 10) == whole


def test_a_build_goes_on_from_its_last_segment(base, small_segments):
    [first] = next(base.steps((0, 70_000))).entry.segments
    assert base.cover((0, 70_000)).recall() > 0.97
    assert (base.entry.segments[0], base.encoded) == (first, 70_000 - first.vectors)


def test_a_change_rewrites_only_the_segments_that_it_touches(base, small_segments):
    before = base.cover((0, 90_000)).entry.segments
    assert base.cover((0, 100_000)).recall() > 0.97
    assert [each in base.entry.segments for each in before] == [True] * (len(before) - 1) + [False]
    start = before[1].ids[0][0]
    assert base.cover((0, start), (start + 2000, 100_000)).recall() > 0.97
    assert [each in base.entry.segments for each in before[:3]] == [True, False, True]


def test_a_new_searcher_keeps_what_the_earlier_one_has_open(base):
    earlier, [main] = Searcher(base.folder, [base.cover((0, 30_000)).entry]), base.entry.segments
    expected = Searcher(base.folder, [base.cover((100, 31_000)).entry]).search(QUERIES, 10)
    (base.folder / main.name).unlink()
    assert Searcher(base.folder, [base.entry], earlier=earlier).search(QUERIES, 10) == expected


def test_only_a_lost_segment_is_built_again(base, small_segments):
    lost = base.cover((0, 70_000)).entry.segments[1]
    (base.folder / lost.name).write_bytes(b"cut")
    base.entry = catalogue.load(base.folder, "stamp").bases["main"]
    assert base.cover((0, 70_000)).recall() > 0.97
    assert base.encoded == lost.vectors


def test_any_run_of_changes_leaves_just_the_wanted_ids(base, monkeypatch):
    for name, value in {"LARGEST_EXACT": 300, "LARGEST_RECENT": 100, "LARGEST_SEGMENT": 1000}.items():
        monkeypatch.setattr(updating, name, value)
    chance, sources, end = np.random.default_rng(1), [], 0
    for _ in range(40):
        sources = [each for each in sources if chance.random() > 0.12]
        sources.append((end, end := end + int(chance.choice([20, 90, 1500]))))
        assert base.cover(*spans.union(sources)).recall() > 0.9
        assert sum(base.sizes) - spans.size(base.entry.removed) == spans.size(sources)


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
    (base.folder / base.entry.segments[0].name).write_bytes(b"cut")
    assert catalogue.load(base.folder, "stamp").bases["main"].covered == []
    (base.folder / catalogue.FILE).write_text("{")
    assert catalogue.load(base.folder, "stamp").bases == {}


def test_the_kind_of_segment_changes_at_the_limit(base):
    assert not base.cover((0, updating.LARGEST_EXACT)).entry.segments[0].trained_on
    assert base.cover((0, updating.LARGEST_EXACT + 1)).entry.segments[0].trained_on


SPANS = st.lists(st.tuples(st.integers(0, 40), st.integers(0, 40)), max_size=6)


@given(SPANS, SPANS)
def test_spans_behave_like_sets(first, second):
    left = spans.difference(spans.union(first), spans.union(second))
    assert ids_in(left) == sorted(set(ids_in(first)) - set(ids_in(second)))
    assert np.flatnonzero(spans.within(np.arange(41), spans.edges(left))).tolist() == ids_in(left)


@given(SPANS, st.floats(0.05, 1.5))
def test_a_sample_is_about_its_share_of_the_ids(some, share):
    whole = spans.union((1000 * start, 1000 * stop) for start, stop in some)
    sampled = spans.sample(whole, share)
    assert spans.intersection(sampled, whole) == sampled
    assert spans.size(sampled) == pytest.approx(min(share, 1) * spans.size(whole), rel=0.01, abs=128)
