import json

import pytest

from otklik import Bot, OtklikError, device
from otklik.bot.indexing import index_placement
from otklik.home import Home
from tests.samples import BEES

without_a_card = pytest.mark.skipif(index_placement("auto").on_gpu, reason="FAISS has a card here")


@without_a_card
@pytest.mark.parametrize("spelling", ["gpu", "CUDA"])
def test_asking_for_an_absent_gpu_is_refused_before_any_work(otklik, settings, write, spelling):
    settings(device=spelling)
    with pytest.raises(OtklikError, match='the device setting is "gpu", but '):
        Bot.open()
    for command in (["mine", write("bees.txt", BEES)], ["status"]):
        assert 'set it to "auto" or "cpu"' in otklik(*command, status=1).stderr
    settings(device="auto")
    assert otklik("export").stdout == ""


def test_status_says_which_device_and_why(otklik):
    Home().settings_file.write_text('device = "CPU"')
    status = json.loads(otklik("status", "--json").stdout)
    assert (status["search_device"], status["encoding_device"]) == ("cpu", "cpu")
    assert 'cpu, because the device setting is "cpu"' in otklik("status").stdout


@pytest.mark.parametrize(
    ("setting", "driver", "obstacle", "expected"),
    [
        ("auto", True, "", (True, "a card was found")),
        ("auto", True, "faiss-gpu is not installed", (False, "faiss-gpu is not installed")),
        ("auto", False, "", (False, "there is no NVIDIA driver")),
        ("cpu", True, "", (False, 'the device setting is "cpu"')),
        ("gpu", True, "", (True, 'the device setting is "gpu"')),
        ("gpu", True, "torch finds no card", (False, "torch finds no card")),
    ],
)
def test_where_an_optional_job_runs(monkeypatch, setting, driver, obstacle, expected):
    monkeypatch.setattr(device, "_has_driver", lambda: driver)
    assert device.place(setting, lambda: obstacle, optional=True) == expected
