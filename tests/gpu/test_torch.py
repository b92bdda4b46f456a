import json
import os
import signal
import socket
import subprocess
import sys

import numpy as np
import pytest
import torch

from otklik.bot import encoding
from otklik.database import open_database
from otklik.home import Home
from otklik.ranker.model_folder import BUNDLED
from otklik.ranker.origin_networks import ORIGIN_NETWORKS
from otklik.workers import process_pool
from tests.samples import CHATS, many_pairs, wait_until

pytestmark = pytest.mark.skipif(not (placed := encoding.encoding_placement("auto")).on_gpu, reason=placed.why)


def allocations():
    return torch.cuda.memory_stats().get("allocation.all.allocated", 0)


def test_the_card_encodes_pairs_as_the_cpu_does(otklik, tmp_path, monkeypatch):
    otklik("mine", many_pairs(tmp_path / "many.jsonl", 10_000))
    monkeypatch.setattr(encoding, "WORTH_GPU", 0)
    engine, found = open_database(Home().database_url), {}
    with process_pool() as pool:
        for device in ("cpu", "auto"):
            before, batches = allocations(), encoding.Encoder(engine, BUNDLED, pool, device).batches([(0, 20_000)])
            found[device] = [np.concatenate(each) for each in zip(*batches, strict=True)]
            assert (allocations() > before) == (device == "auto")
    assert np.array_equal(found["cpu"][0], found["auto"][0])
    assert np.abs(found["cpu"][1] - found["auto"][1]).max() < 1e-3


@pytest.mark.parametrize("options", [[], ["--from-scratch"], *(["--architecture", each] for each in ORIGIN_NETWORKS)])
def test_training_runs_on_the_card(otklik, options):
    otklik("mine", CHATS)
    before = allocations()
    assert "Trained on" in otklik("train", "--force", "--epochs", 1, *options).stdout
    assert allocations() > before
    assert otklik("chat", input="как тебя зовут?").stdout.count("Мирра") == 1


def test_training_on_the_card_resumes(otklik, spawn):
    otklik("mine", CHATS)
    process = spawn(*(train := ("train", "--force", "--from-scratch", "--epochs", 20)))
    wait_until(lambda: any(Home().path.glob("logs/*/*")))
    process.send_signal(signal.SIGINT)
    assert process.wait(120) == 130
    assert (Home().training / "checkpoint").exists()
    assert "The bot now uses" in otklik(*train).stdout


def test_each_process_of_torchrun_needs_a_card(otklik):
    otklik("mine", CHATS)
    cards, status = torch.cuda.device_count(), json.loads(otklik("status", "--json").stdout)

    def torchrun(processes):
        with socket.create_server(("127.0.0.1", 0)) as free:
            place = ["--master-addr=127.0.0.1", f"--master-port={free.getsockname()[1]}"]
        launcher = [sys.executable, "-m", "torch.distributed.run", *place, f"--nproc-per-node={processes}"]
        command = [*launcher, "-m", "otklik", "train", "--force", "--epochs", "1"]
        loopback = os.environ | {"NCCL_SOCKET_IFNAME": "lo"}
        return subprocess.run(command, env=loopback, capture_output=True, text=True, timeout=300)

    assert "each process needs a card" in torchrun(cards + 1).stderr
    assert torchrun(cards).returncode == 0
    assert json.loads(otklik("status", "--json").stdout)["model"] != status["model"]
