"""Whole commands, timed from outside as a user would."""

import json
import math
import shlex
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from typing import IO

import psutil

OTKLIK = [sys.executable, "-m", "otklik"]


def run(*arguments: object) -> str:
    return subprocess.check_output([*OTKLIK, *map(str, arguments)], encoding="utf-8")


def watch(*arguments: object) -> dict[str, float]:
    return watch_command([*OTKLIK, *arguments])


def watch_command(command: list[object], stdin: IO[bytes] | None = None, limit: float = math.inf) -> dict[str, float]:
    """Wall time, and the peak of the memory resident in the command and its workers together.

    The command is killed after `limit` seconds.
    """
    start, peak = time.perf_counter(), 0
    process = subprocess.Popen(list(map(str, command)), stdin=stdin, stdout=subprocess.DEVNULL)
    parent = psutil.Process(process.pid)
    while (seconds := time.perf_counter() - start) < limit and process.poll() is None:
        with suppress(psutil.Error):
            peak = max(peak, sum(each.memory_info().rss for each in (parent, *parent.children(recursive=True))))
        with suppress(subprocess.TimeoutExpired):
            process.wait(0.1 if seconds < 60 else 1)
    if process.poll() is None:
        process.kill()
        process.wait()
    elif process.returncode:
        raise SystemExit(f"{shlex.join(process.args)[:300]} failed")
    return {"seconds": round(seconds, 2), "peak_mb": round(peak / 1e6)}


def mining(data: Path, home: Path) -> dict[str, object]:
    first = watch("mine", data / "train", "--home", home)
    status = json.loads(run("status", "--json", "--home", home))
    return {
        "first": first,
        "stored": status["bases"]["main"],
        "index": status["index"],
        "again": watch("mine", data / "train", "--home", home),
        "export": watch("export", "--home", home),
    }


def ranking(data: Path, home: Path) -> object:
    return json.loads(run("eval", "ranking", *sorted((data / "ranking").glob("*.jsonl")), "--json", "--home", home))


def first_reply_seconds(home: Path | str) -> float:
    start = time.perf_counter()
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([*OTKLIK, "chat", "--home", str(home)], encoding="utf-8", **pipes) as process:
        print("мне вчера приснился странный сон", file=process.stdin, flush=True)
        if not process.stdout.readline():
            raise SystemExit("otklik chat gave no reply")
        return round(time.perf_counter() - start, 2)


def startup(data: Path, home: Path) -> dict[str, float]:
    """Seconds from starting `otklik chat` to its first reply: the median of five."""
    with tempfile.TemporaryDirectory() as folder:
        new = statistics.median(first_reply_seconds(Path(folder, str(number))) for number in range(5))
    return {"new_home": new, "mined_home": statistics.median(first_reply_seconds(home) for _ in range(5))}
