import json
import subprocess
import sys

import numpy as np
import pytest

from otklik import Bot
from otklik.bot import encoding
from otklik.corpus_tools import mining
from otklik.home import Home
from otklik.index import catalogue, updating
from otklik.ranker.features import featurise
from otklik.ranker.model_folder import BUNDLED
from otklik.ranker.torch_encoder import TorchEncoder
from tests.samples import BEES, LIGHTHOUSE, index_files, many_pairs, wait_until

SMALL_SEGMENTS = (
    "from otklik.index import updating; from otklik.bot import encoding; from otklik.cli import main;"
    "updating.LARGEST_EXACT = updating.LARGEST_SEGMENT = updating.LARGEST_RECENT = 1000; encoding._TASK = 250; main()"
)


def test_a_killed_build_goes_on_from_its_draft_while_the_old_index_serves(otklik, write, tmp_path):
    otklik("mine", write("bees.txt", BEES))
    home, command = Home(), [sys.executable, "-c", SMALL_SEGMENTS, "mine", many_pairs(tmp_path / "many.jsonl", 14_000)]
    with Bot.open(bases=["main"]) as bot, subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        wait_until((home.index / catalogue.DRAFT).exists)
        process.kill()
        process.wait()
        assert bot.reply(BEES[0]).text == BEES[1]
    drafted = json.loads((home.index / catalogue.DRAFT).read_bytes())["bases"]["main"]["segments"]
    assert json.loads(otklik("status", "--json").stdout)["index"] == "behind the database"

    subprocess.run(command, stdout=subprocess.DEVNULL, check=True)
    built = json.loads((home.index / catalogue.FILE).read_bytes())["bases"]["main"]["segments"]
    assert built[: len(drafted)] == drafted != built
    status = json.loads(otklik("status", "--json").stdout)
    assert (status["index"], status["bases"]["main"]["sayable"]) == ("current", sum(each["vectors"] for each in built))
    assert {path.name for path in home.index.iterdir()} == {catalogue.FILE, *(each["name"] for each in built)}
    assert otklik("chat", "--base", "main", input=BEES[0]).stdout.strip() == BEES[1]


def test_one_large_file_is_shared_between_workers_with_the_same_result(otklik, tmp_path, monkeypatch):
    otklik("mine", file := many_pairs(tmp_path / "many.jsonl", 9000), "--home", alone := tmp_path / "alone")
    monkeypatch.setattr(mining, "WORTH_WORKERS", 0)
    monkeypatch.setattr(encoding, "WORTH_WORKERS", 0)
    otklik("mine", file)
    assert otklik("export", "--replies").stdout == otklik("export", "--replies", "--home", alone).stdout
    assert index_files(Home().path) == index_files(alone)


def test_adding_removing_and_banning_leave_the_large_segment_alone(otklik, write, tmp_path, monkeypatch):
    monkeypatch.setattr(updating, "LARGEST_EXACT", 1000)
    otklik("mine", many_pairs(tmp_path / "many.jsonl", 3000), bees := write("bees.txt", BEES))
    [large] = Home().index.glob("*.faiss")
    with Bot.open(bases=["main"]) as bot:
        assert bot.reply(BEES[0]).text == BEES[1]
        otklik("mine", write("lighthouse.txt", LIGHTHOUSE))
        assert bot.reply(LIGHTHOUSE[0]).text == LIGHTHOUSE[1]
        otklik("remove", bees)
        otklik("ban", LIGHTHOUSE[1])
        assert {bot.reply(BEES[0]).text, bot.reply(LIGHTHOUSE[0]).text}.isdisjoint({BEES[1], LIGHTHOUSE[1]})
    assert large.exists()


def test_a_segment_of_the_right_size_but_unreadable_is_rebuilt(otklik, write):
    otklik("mine", write("bees.txt", BEES))
    [segment] = Home().index.glob("*.faiss")
    segment.write_bytes(bytes(segment.stat().st_size))
    assert otklik("chat", input=BEES[0]).stdout.strip() == BEES[1]


def test_torch_encodes_lines_as_the_export_does(model):
    lines = [*LIGHTHOUSE, "", "Да. " * 100]
    found = TorchEncoder(BUNDLED, "cpu").encode_lines(featurise(lines))
    assert np.array(found) == pytest.approx(np.array(model.encode_lines(lines)), abs=1e-4)
