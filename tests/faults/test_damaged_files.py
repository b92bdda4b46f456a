import json
import os
import re
import shutil

import pytest

from otklik import Bot
from otklik.home import Home
from tests.samples import BEES, BOAT, LIGHTHOUSE, ROOT

# Far more than a reply looks at, so that vectors which belong to other lines can't find the right one by luck.
SHELVES = [[f"Где лежит ящик номер {number}?", f"На полке номер {number}."] for number in range(100)]


def cut(path):
    os.truncate(path, path.stat().st_size // 2)


def index_state(otklik):
    return json.loads(otklik("status", "--json").stdout)["index"]


@pytest.mark.parametrize("files", ["*.faiss", "catalogue.json", "faq/*"])
def test_a_truncated_index_file_is_rebuilt(furnish, otklik, files):
    nothing_is_lost = furnish()
    cut(path := next(Home().index.glob(files)))
    damaged = path.read_bytes()
    nothing_is_lost()
    assert not path.exists() or path.read_bytes() != damaged
    assert index_state(otklik) == "current"


@pytest.mark.parametrize(
    ("file", "damage"),
    [("weights.safetensors", cut), ("weights.safetensors", os.remove), ("scores.onnx", cut), ("model.json", os.remove)],
)
def test_a_damaged_model_file_is_named_with_a_remedy_that_works(otklik, write, file, damage):
    otklik("mine", write("bees.txt", BEES))
    damage(path := next(Home().models.glob(f"*/{file}")))
    message = otklik("chat", input=BEES[0], status=1).stderr
    assert str(path) in message
    otklik(*re.search("`otklik (.*?)`", message)[1].split())
    assert otklik("chat", input=BEES[0]).stdout.strip() == BEES[1]


def test_a_home_that_has_lost_its_own_model_is_moved_to_the_bundled_one(furnish, otklik, tiny_model):
    nothing_is_lost = furnish()
    shutil.rmtree(Home().models / tiny_model.name)
    message = otklik("chat", input=BEES[0], status=1).stderr
    assert tiny_model.name in message
    otklik(*re.search("`otklik (.*?)`", message)[1].split())
    nothing_is_lost()


def test_a_model_missing_from_the_installation_asks_for_reinstalling(spawn, tmp_path):
    shutil.copytree(ROOT / "otklik", package := tmp_path / "site" / "otklik", copy_function=os.symlink)
    (path := package / "ranker" / "bundled" / "weights.safetensors").unlink()
    errors = spawn("words", "кошка", cwd=package.parent).communicate()[1]
    assert str(path) in errors
    assert errors.strip().endswith("reinstall Otklik")


@pytest.mark.parametrize("other", ["model", "database", "lines in a copy of the database"])
def test_an_index_from_another_home_is_rebuilt(otklik, write, tiny_model, tmp_path, other):
    """The last case is also a database restored from a backup and mined into again: its ids stand for new lines."""
    home, foreign = Home(), tmp_path / "foreign"
    otklik("mine", write("first.txt", LIGHTHOUSE))
    if other != "database":
        shutil.copytree(home.path, foreign)
    else:
        otklik("mine", write("first.txt", LIGHTHOUSE), "--home", foreign)
    otklik("mine", own := write("own.txt", BEES, *SHELVES))
    otklik("mine", own if other == "model" else write("other.txt", *SHELVES, BOAT), "--home", foreign)
    if other == "model":
        otklik("model", "use", tiny_model, "--home", foreign)
    shutil.rmtree(home.index)
    shutil.copytree(foreign / "index", home.index)

    assert index_state(otklik) != "current"
    with Bot.open() as bot:
        assert bot.reply(BEES[0]).text == BEES[1]
    assert index_state(otklik) == "current"
