import json
import socket
import subprocess
import sys
from contextlib import ExitStack

import pytest
from distributed import Client

from otklik import cluster
from otklik.home import Home
from tests.samples import BEES, index_files, many_pairs, wait_until

ON_LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


@pytest.fixture
def dask(tmp_path):
    """Starts `dask scheduler` or `dask worker` on loopback."""
    with ExitStack() as stack:

        def start(*arguments):
            command = [sys.executable, "-m", "dask", *map(str, arguments), *ON_LOOPBACK]
            process = stack.enter_context(subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.DEVNULL))
            stack.callback(process.kill)
            return process

        yield start


@pytest.fixture
def scheduler(dask, tmp_path):
    process = dask("scheduler", "--port", 0, "--scheduler-file", file := tmp_path / "scheduler.json")
    wait_until(lambda: file.exists() and file.read_text().rstrip().endswith("}"))
    process.address = json.loads(file.read_text())["address"]
    return process


def test_a_cluster_that_loses_a_worker_gives_the_local_result(dask, scheduler, spawn, otklik, tmp_path):
    workers = {name: dask("worker", scheduler.address, "--no-nanny", "--nthreads", 1, "--name", name) for name in "ab"}
    for number in range(8):
        many_pairs(tmp_path / "texts" / f"{number}.jsonl", 1500, seed=number)
    with Client(scheduler.address, set_as_default=False) as client:
        client.wait_for_workers(2, 120)
        names = {address: each["name"] for address, each in client.scheduler_info()["workers"].items()}
        miner = spawn("mine", tmp_path / "texts", "--scheduler", scheduler.address)
        wait_until(lambda: any(client.processing().values()) or miner.poll() is not None)
        workers[next(names[address] for address, tasks in client.processing().items() if tasks)].kill()
        assert miner.communicate(timeout=120)[1] == ""
        assert miner.returncode == 0
        done = client.run_on_scheduler(lambda dask_scheduler: list(dask_scheduler.task_prefixes))
    assert {"extract", "encoded"} <= {name.strip("_") for name in done}

    otklik("mine", tmp_path / "texts", "--home", local := tmp_path / "local")
    assert otklik("export").stdout == otklik("export", "--home", local).stdout
    assert index_files(Home().path) == index_files(local) != []


def test_a_cluster_without_workers_is_named(scheduler, otklik, write, monkeypatch):
    monkeypatch.setattr(cluster, "WAIT_SECONDS", 2)
    assert "no workers" in otklik("mine", write("a.txt", BEES), "--scheduler", scheduler.address, status=1).stderr


def test_a_scheduler_that_is_not_there_is_named(otklik, write, monkeypatch):
    monkeypatch.setattr(cluster, "WAIT_SECONDS", 0.2)
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{unused.getsockname()[1]}"
        errors = otklik("mine", write("a.txt", BEES), "--scheduler", address, status=1).stderr
    assert f"can't reach a Dask scheduler at {address}" in errors
