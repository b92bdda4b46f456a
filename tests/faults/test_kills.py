"""Each kill comes at a seeded-random delay after a sign of progress, so that it lands in the work on any machine."""

import json
import os
import shutil
import signal
import time
from random import Random

import pytest

from otklik.corpus_tools import mining
from otklik.corpus_tools.reading import list_sources
from otklik.home import Home
from tests.samples import CHATS, wait_until


def kill(process, started, delay):
    wait_until(lambda: started() or process.poll() is not None)
    time.sleep(delay)
    process.kill()
    errors = process.communicate(timeout=120)[1]  # returns only when the workers are gone too
    assert process.returncode in (0, -signal.SIGKILL), errors


@pytest.fixture
def library(tmp_path):
    """Files that are large enough, with their padding, for mining to use workers."""
    text, padding = CHATS.read_text("utf-8"), " " * (mining.WORTH_WORKERS // 8)
    (folder := tmp_path / "library").mkdir()
    for number in range(12):
        (folder / f"{number:02}.txt").write_text(text.replace("\n- ", f"\n- {number} ") + padding, "utf-8")
    return folder


def test_a_stopped_mine_is_finished_by_the_same_command(
    engine, home, furnish, spawn, otklik, library, tmp_path, monkeypatch
):
    nothing_is_lost, random = furnish(), Random(engine.name)

    def stores_more():
        before = len(list_sources(engine))
        return lambda: len(list_sources(engine)) > before

    started, process = stores_more(), spawn("mine", library)
    wait_until(started)
    os.killpg(process.pid, signal.SIGINT)
    assert process.communicate(timeout=120)[1].strip().startswith("Stopped.")
    assert process.returncode == 130
    started = stores_more()
    kill(spawn("mine", library), started, random.uniform(0, 0.05))
    nothing_is_lost()
    monkeypatch.setattr(mining, "WORTH_WORKERS", 1 << 40)  # the rest is done sooner without them
    otklik("mine", library)
    resumed = otklik("export", "--base", "main").stdout
    assert not home.scratch.exists()

    monkeypatch.delenv("OTKLIK_DATABASE__URL", raising=False)
    otklik("mine", library, "--home", tmp_path / "unbroken")
    assert resumed == otklik("export", "--home", tmp_path / "unbroken").stdout


def test_a_killed_teach_is_all_or_nothing(furnish, spawn, otklik, write_faq, tmp_path):
    nothing_is_lost, random, home = furnish(), Random(0), Home()
    otklik("teach", *[write_faq(name, 100, "На полке") for name in "аб"])
    files = [write_faq(name, 100, "На складе") for name in "аб"]
    shutil.copytree(home.path, unbroken := tmp_path / "unbroken")
    otklik("teach", *files, "--home", unbroken)
    before, after = otklik("export", "--faq").stdout, otklik("export", "--faq", "--home", unbroken).stdout
    assert before != after

    for _ in range(3):  # the log appears when the database is opened
        kill(spawn("teach", *files), (home.path / "otklik.db-wal").exists, random.uniform(0, 0.06))
        assert otklik("export", "--faq").stdout in (before, after)
        nothing_is_lost()
    otklik("teach", *files)
    assert otklik("export", "--faq").stdout == after


def test_a_killed_train_ends_with_the_model_of_an_unbroken_one(furnish, spawn, otklik, tmp_path):
    nothing_is_lost, random, home, train = furnish(), Random(0), Home(), ("train", "--force")
    otklik("mine", CHATS)
    shutil.copytree(home.path, unbroken := tmp_path / "unbroken")

    def in_use(*options):
        return json.loads(otklik("status", "--json", *options).stdout)["model"]

    old = in_use()
    for sign in ("logs/*/*", "training/checkpoint"):  # it is learning; it is about to export the result
        kill(spawn(*train), lambda sign=sign: any(home.path.glob(sign)), random.uniform(0, 0.1))
        assert in_use() == old
        nothing_is_lost()
    otklik(*train)
    otklik(*train, "--home", unbroken)
    assert in_use() == in_use("--home", unbroken) != old
    assert not home.training.exists()
    nothing_is_lost()


def test_a_file_that_a_kill_left_half_written_is_cleared_away(otklik, tiny_model, tmp_path):
    (copy := tmp_path / "[бот]" / "models" / tiny_model.name).mkdir(parents=True)
    (copy / "weights.safetensors.12345.part").write_bytes(b"half")
    otklik("model", "use", tiny_model, "--home", tmp_path / "[бот]")
    assert {path.name for path in copy.iterdir()} == {path.name for path in tiny_model.iterdir()}
