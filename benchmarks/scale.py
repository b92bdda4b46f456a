"""Build, serve and change a base of tens of millions of recombined pairs. It needs 550 bytes of disk for each."""

import json
import os
import resource
import shutil
import tempfile
import time
from argparse import ArgumentParser, Namespace
from contextlib import ExitStack
from pathlib import Path
from unittest.mock import patch

import psutil

from benchmarks import commands, corpus
from benchmarks.agreement import agreement, replies
from benchmarks.peers import speed
from benchmarks.peers.processes import started
from benchmarks.peers.systems import SYSTEMS
from benchmarks.replying import messages
from otklik import Bot
from otklik.index import lists

ROWS = ["otklik", "otklik_mined"]
MESSAGES = 1000
ADDED = 1000  # pairs


def add_options(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("scale and search")
    group.add_argument("--pairs", type=int, default=30_100_000, help="for scale; a few are unfit to be said")
    group.add_argument("--work", type=Path, default=Path("build/bases"), help="the large homes are kept here")


def built(real_home: Path, pairs: int, work: Path) -> tuple[Path, dict[str, object]]:
    """A home with so many pairs, and what building it took. Both are kept, so that it is built once."""
    folder = work.absolute() / str(pairs)
    home, saved = folder / SYSTEMS[ROWS[0]].module, folder / "build.json"
    if not saved.exists():
        shutil.rmtree(folder, ignore_errors=True)
        texts, before = corpus.write(corpus.real_dialogues(real_home), pairs, folder / "corpus"), _processor_seconds()
        found: dict[str, object] = {**commands.watch("mine", texts, "--home", home)}
        found["processor_seconds"] = round(_processor_seconds() - before)
        found |= json.loads(commands.run("status", "--json", "--home", home))["bases"]["main"]
        found["database_mb"] = round((home / "otklik.db").stat().st_size / 1e6)
        found["index_mb"] = round(sum(each.stat().st_size for each in home.glob("index/*.faiss")) / 1e6)
        saved.write_text(json.dumps(found))
    return home, json.loads(saved.read_text())


def measure(data: Path, real_home: Path, options: Namespace) -> dict[str, object]:
    home, build = built(real_home, options.pairs, options.work)
    lines, files = messages(data), [home / "otklik.db", *home.glob("index/*.faiss")]

    def replying(rows: list[str]) -> speed.Figures:
        return speed.replying(rows, home.parent, lines[:MESSAGES], lines[MESSAGES:], options.environments)

    for path in files:
        with path.open("rb") as file:
            os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)
    cold = replying(ROWS[:1])
    for path in files:
        with path.open("rb") as file:
            while file.read(1 << 20):
                pass
    return {
        "build": build,
        "serving_from_a_cold_disk": cold,
        "serving": replying(ROWS),
        "two_processes": _sharing(home, lines[:MESSAGES], options.environments),
        "against_every_list": _against_every_list(data, home),
        "changes_s": _changes(home, corpus.real_dialogues(real_home), lines),
    }


def _sharing(home: Path, lines: list[str], environments: Path) -> dict[str, int]:
    """Megabytes of the index that two bots have in memory: added up, and counting each page once."""
    with ExitStack() as stack:
        for call in [stack.enter_context(started(ROWS[1], environments)) for _ in range(2)]:
            call("load", home, speed.FIRST_MESSAGE)
            call("batched_rate", lines, 10)
        maps = [each for bot in psutil.Process().children() for each in bot.memory_maps() if ".faiss" in each.path]
    return {"mapped_mb": sum(each.rss for each in maps) // 10**6, "held_mb": sum(each.pss for each in maps) // 10**6}


def _against_every_list(data: Path, home: Path) -> dict[str, object]:
    """An exact index of this size wouldn't fit in memory, so the reference is a scan of all the 8-bit vectors."""
    usual = replies(data, home, every=15)
    with patch.object(lists, "probes_for", lambda vectors, count: count):
        thorough = replies(data, home, every=15)
    return {name: agreement(usual[name], thorough[name]) for name in usual}


def _changes(home: Path, real: list[list[str]], lines: list[str]) -> dict[str, float]:
    """Whole commands, beside an open bot. The home ends with the lines that it began with."""

    def timed(*arguments: object) -> float:
        return commands.watch(*arguments, "--home", home)["seconds"]

    with tempfile.TemporaryDirectory() as folder, Bot.open(home, bases=["main"]) as bot:
        few = corpus.write(real[::2], ADDED, Path(folder, "few"))
        more = corpus.write(real[1::2], 10 * ADDED, Path(folder, "more"))
        found = {"add_1000": timed("mine", few)}
        start = time.perf_counter()
        reply = bot.reply(lines[0])
        found["next_reply"] = round(time.perf_counter() - start, 3)
        found |= {"ban": timed("ban", reply.text), "unban": timed("ban", "--undo", reply.text)}
        found |= {"remove_1000": timed("remove", few), "add_10000": timed("mine", more)}
        return found | {"remove_10000": timed("remove", more), "status": timed("status")}


def _processor_seconds() -> float:
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
