import json
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from otklik import Bot
from otklik.bot.indexing import index_placement
from otklik.index import gpu, updating
from otklik.index.searching import Searcher
from tests.index.test_index import QUERIES, VECTORS, Base
from tests.samples import BEES, BOAT, many_pairs

pytestmark = pytest.mark.skipif(not (placed := index_placement("auto")).on_gpu, reason=placed.why)


def shared(first, second):
    return np.mean([len(one.keys() & other.keys()) / len(one) for one, other in zip(first, second, strict=True)])


@pytest.fixture
def base(tmp_path, monkeypatch):
    """Built on the card: several segments, a recent one, and removed ids."""
    monkeypatch.setattr(updating, "LARGEST_SEGMENT", 20_000)
    return Base(tmp_path, on_gpu=True).cover((0, 70_000)).cover((300, 71_000))


def test_a_base_built_on_the_card_is_close_to_brute_force_on_either_device(base):
    assert len(base.sizes) > 3
    assert base.entry.removed == [(0, 300)]
    assert base.recall() > 0.97
    base.on_gpu = False
    assert base.recall() > 0.97


def test_the_card_finds_what_the_cpu_does(base):
    on_cpu, on_card = (Searcher(base.folder, [base.entry], each).search(QUERIES, 16) for each in (False, True))
    assert shared(on_cpu, on_card) > 0.97


@pytest.mark.parametrize("removed", [400, 1400])
def test_removed_ids_are_skipped_past_the_widest_search_of_a_card(tmp_path, monkeypatch, removed):
    vectors = VECTORS.copy()
    vectors[:removed] = 10 * QUERIES[0]
    monkeypatch.setattr("tests.index.test_index.VECTORS", vectors)
    base = Base(tmp_path, on_gpu=True).cover((0, 30_000)).cover((removed, 30_000))
    assert base.entry.removed == [(0, removed)]
    assert base.recall() > 0.95


def test_threads_take_turns(base):
    searchers = [Searcher(base.folder, [base.entry], on_gpu=True) for _ in range(2)]
    alone = [searchers[0].search(query[None], 16) for query in QUERIES]
    with ThreadPoolExecutor(8) as threads:
        assert list(threads.map(lambda at: searchers[at % 2].search(QUERIES[at][None], 16), range(100))) == alone


def test_a_home_moves_between_devices_without_a_rebuild(otklik, write, settings, tmp_path):
    otklik("mine", many_pairs(tmp_path / "many.jsonl", 30_000), write("bees.txt", BEES))
    otklik("mine", write("boat.txt", BOAT))
    for device, used in {"auto": "gpu", "gpu": "gpu", "cpu": "cpu"}.items():
        settings(device=device)
        status = json.loads(otklik("status", "--json").stdout)
        assert (status["search_device"], status["index"]) == (used, "current")
        assert otklik("chat", input=f"{BEES[0]}\n{BOAT[0]}").stdout.splitlines() == [BEES[1], BOAT[1]]


def test_a_full_card_leaves_the_search_to_the_cpu(otklik, write, settings, monkeypatch, caplog):
    torch = pytest.importorskip("torch")
    otklik("mine", write("bees.txt", BEES))
    monkeypatch.setattr(gpu, "_resources", gpu._resources.__wrapped__)  # as in a process that has just started
    ballast = torch.empty(torch.cuda.mem_get_info()[0] - (200 << 20), dtype=torch.uint8, device="cuda")
    try:
        with Bot.open() as bot:
            assert bot.reply(BEES[0]).text == BEES[1]
        assert "Searching on the CPU" in caplog.text
        settings(device="gpu")
        assert "the card can't take the index" in otklik("chat", input="", status=1).stderr
    finally:
        del ballast
        torch.cuda.empty_cache()
