"""`POST /api/chat` under load on loopback: the server on one core, 64 clients on another."""

import asyncio
import json
import os
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path

import aiohttp
import numpy as np
import psutil

from benchmarks.commands import OTKLIK, run
from benchmarks.replying import ONE_THREAD, messages

CLIENTS = 64
SECONDS = 15
SESSIONS = 100_000
LONGEST_SECONDS = 400
PEER_ENCODES_SECONDS = 15


@contextmanager
def running(*command: object) -> Iterator[tuple[str, psutil.Process]]:
    """A server on one core, and its address."""
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {min(cores)})  # the server inherits it
    environment = os.environ | ONE_THREAD | {"OTKLIK_WEB__RATE_LIMIT": "0", "OTKLIK_TELEGRAM__TOKEN": ""}
    with psutil.Popen(list(map(str, command)), stderr=subprocess.PIPE, text=True, env=environment) as process:
        os.sched_setaffinity(0, {max(cores)})
        try:
            url = next(found[1] for line in process.stderr if (found := re.search(r"Listening on (\S+)/", line)))
            yield url, process
        finally:
            process.terminate()
            os.sched_setaffinity(0, cores)


async def load(url: str, lines: list[str], chat_length: int, seconds: float, most: float) -> dict[str, float]:
    numbers, times, errors, began = count(), [], [], time.perf_counter()

    async def client(http: aiohttp.ClientSession) -> None:
        session = None
        for turn in count(1):
            if (number := next(numbers)) >= most or (start := time.perf_counter()) > began + seconds:
                return
            body = {"text": lines[number % len(lines)], "session": session}
            async with http.post(f"{url}/api/chat", json=body) as response:
                answer = await response.json()
            times.append(time.perf_counter() - start)
            errors.append(response.status != 200)
            session = answer.get("session") if turn % chat_length else None

    async with aiohttp.ClientSession() as http:
        await asyncio.gather(*(client(http) for _ in range(CLIENTS)))
    p50, p99 = np.percentile(times, [50, 99]) * 1000
    rate = len(times) / (time.perf_counter() - began)
    return {
        "replies": len(times),
        "per_second": round(rate),
        "p50_ms": round(p50),
        "p99_ms": round(p99),
        "errors": sum(errors),
    }


def throughput(url: str, lines: list[str]) -> dict[str, float]:
    """In chats of ten messages, after a second's warming."""
    asyncio.run(load(url, lines, 10, 1, float("inf")))
    return asyncio.run(load(url, lines, 10, SECONDS, float("inf")))


def measure(data: Path, home: Path) -> dict[str, object]:
    from benchmarks.peers.systems import minilm

    lines, result = messages(data), {}
    with running(*OTKLIK, "serve", "--port", 0, "--home", home) as (url, process):
        result["otklik"] = throughput(url, lines)
        result["new_sessions"] = []
        for _ in range(4):
            figures = asyncio.run(load(url, lines, 1, LONGEST_SECONDS / 4, SESSIONS // 4))
            memory = process.memory_info()
            result["new_sessions"].append(figures | {"private_mb": round((memory.rss - memory.shared) / 1e6)})
    sayable = map(json.loads, run("export", "--replies", "--home", home).splitlines())
    with tempfile.TemporaryDirectory() as folder:
        minilm.index([(each["prompt"], each["text"]) for each in sayable], Path(folder), limit=PEER_ENCODES_SECONDS)
        for mode in ("singly", "batched"):
            with running(sys.executable, "-m", "benchmarks.peer_server", folder, mode) as (url, _):
                result[f"minilm_faiss_{mode}"] = throughput(url, lines)
    return result
