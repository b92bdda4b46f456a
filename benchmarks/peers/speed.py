"""Every system at one size: indexing on all cores, then the rest on one core, taking turns."""

import time
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.peers.processes import Call, started
from benchmarks.peers.systems import SYSTEMS, Built
from benchmarks.replying import one_core

FIRST_MESSAGE = "мне вчера приснился странный сон"
ROUND = 50  # messages that one system answers before the next one's turn
ROUND_SECONDS = 2  # after which a slow system skips the rest of a round
BATCHED_SECONDS = 4

Figures = dict[str, dict[str, Any]]  # for each system


def indexing(names: list[str], corpus: Path, indexes: Path, limit: float, environments: Path) -> Figures:
    built: dict[str, Built] = {}
    for name in names:
        if (module := SYSTEMS[name].module) not in built:
            (indexes / module).mkdir(parents=True)
            with started(name, environments, one_thread=False) as call:
                built[module] = call("build", corpus, indexes / module, limit)
    return {name: {"indexing": built[SYSTEMS[name].module], "limit": limit} for name in names}


def replying(names: list[str], indexes: Path, singly: list[str], batched: list[str], environments: Path) -> Figures:
    """No process is given a message twice, so no cache has seen one."""

    def start(name: str, stack: ExitStack) -> tuple[float, Call]:
        began, call = time.perf_counter(), stack.enter_context(started(name, environments))
        call("load", indexes / SYSTEMS[name].module, FIRST_MESSAGE)
        return time.perf_counter() - began, call

    figures: Figures = {}
    calls: dict[str, Call] = {}
    times: dict[str, list[float]] = {name: [] for name in names}
    with one_core(), ExitStack() as running:
        for name in names:
            with ExitStack() as trial:  # the first start may have to read its libraries from the disk
                first, _ = start(name, trial)
            second, calls[name] = start(name, running)
            figures[name] = {"startup_s": round(min(first, second), 2)}
        for at in range(0, len(singly), ROUND):
            for name, call in calls.items():
                times[name] += call("reply_times", singly[at : at + ROUND], at // ROUND, ROUND_SECONDS)
        for name, call in calls.items():
            p50, p99 = np.percentile(times[name], [50, 99]).round(3).tolist()
            figures[name] |= {"messages": len(times[name]), "p50_ms": p50, "p99_ms": p99, **call("memory")}
            figures[name]["batched_per_second"] = call("batched_rate", batched, BATCHED_SECONDS)
    return figures
