import json
import os
import re
import socket
import subprocess
import sys

from otklik import Bot
from tests.samples import BEES, CHATS

CODES = dict(zip("ало бирю вени гало дюна ежо жаро зубо иво кедро".split(), "0123456789", strict=True))


def in_use(otklik):
    return json.loads(otklik("status", "--json").stdout)["model"]


def test_a_better_model_takes_over_under_an_open_bot_and_can_be_left_again(any_database, otklik, write):
    for number in range(10):  # a private code, which the bundled model can't know
        write(
            f"{number}.txt",
            [f"Том {number}?", "Да."],
            *[[f"{word}вик?", f"Полка {shelf}."] for word, shelf in CODES.items()] * 20,
        )
    otklik("mine", write("bees.txt", BEES).parent)
    bundled = in_use(otklik)
    with Bot.open() as bot:
        before = bot.score(["аловик?"], ["Полка 0."])
        assert "now uses" in otklik("train", "--epochs", 1, "--batch", 128).stdout
        assert in_use(otklik) != bundled
        assert bot.score(["аловик?"], ["Полка 0."]) != before
        assert bot.reply(BEES[0]).text == BEES[1]
        otklik("model", "use", "bundled")
        assert bot.score(["аловик?"], ["Полка 0."]) == before


def test_a_worse_model_is_kept_aside(otklik):
    otklik("mine", CHATS)
    bundled = in_use(otklik)
    output = otklik("train", "--from-scratch", "--epochs", 1).stdout
    assert in_use(otklik) == bundled
    worse = re.search(r"is worse.*otklik model use (\w+)", output)[1]
    otklik("model", "use", worse)
    assert in_use(otklik) == worse


def test_two_processes_train_one_model(otklik, write):
    pairs = [[f"{word}вик?", f"Полка {shelf}."] for word, shelf in CODES.items()] * 70
    otklik("mine", write("codes.txt", *pairs))
    bundled = in_use(otklik)
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    torchrun = [sys.executable, "-m", "torch.distributed.run", "--nproc-per-node=2", "--master-addr=127.0.0.1"]
    command = [*torchrun, f"--master-port={port}", "-m", "otklik", "train", "--batch=32", "--force"]
    loopback = os.environ | {"GLOO_SOCKET_IFNAME": "lo" if sys.platform == "linux" else "lo0", "OTKLIK_DEVICE": "cpu"}
    output = subprocess.check_output(command, env=loopback, encoding="utf-8", timeout=600)
    assert output.count("now uses") == 1
    assert in_use(otklik) != bundled


def test_an_origin_network_is_measured_and_never_adopted(otklik, tmp_path):
    otklik("mine", CHATS)
    (vectors := tmp_path / "glove.txt").write_text("привет 1 0\nпока 0 1\nда 1 1\n", "utf-8")
    bundled = in_use(otklik)
    output = otklik("train", "--architecture", "concat", "--vectors", vectors, "--minutes", 0.02).stdout
    assert re.search(r"concat +[\d.]+ +1,614,901", output)
    assert in_use(otklik) == bundled
