"""Indexing, searching and training with `device = "cpu"` and with `"auto"`, side by side. It needs no data folder."""

import argparse
import json
import os
import re
import shutil
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np

from benchmarks import commands, corpus
from otklik import Bot
from otklik.bot.indexing import index_placement, stamp
from otklik.bot.mined_replies import FETCHED
from otklik.index import catalogue
from otklik.index.searching import Searcher
from otklik.ranker.model import Model

CHATS = Path(__file__).parents[1] / "recipe" / "chats"
MESSAGES = 1000


def searching(home: Path, messages: list[str]) -> dict[str, float]:
    model, times = Model(), []
    queries = model.encode_contexts([[each] for each in messages])
    with Bot.open(home, bases=["main"]) as bot:
        bases = catalogue.load(bot.home.index, stamp(bot.engine, model.card.id)).bases.values()
        searcher = Searcher(bot.home.index, bases, index_placement(bot.home.settings.device).on_gpu)
        searcher.search(queries, FETCHED[0])  # brings the mapped pages in
        for query, message in zip(queries, messages, strict=True):
            times.append((_seconds(searcher.search, query[None], FETCHED[0]), _seconds(bot.reply, message)))
    search, reply = (1000 * np.median(times, 0)).round(2).tolist()
    batched = len(queries) / _seconds(searcher.search, queries, FETCHED[0])
    return {"search_p50_ms": search, "batched_searches_per_second": round(batched), "mined_reply_p50_ms": reply}


def measure(pairs: int, folder: Path) -> None:
    commands.run("mine", CHATS, "--home", small := folder / "small")
    real = corpus.real_dialogues(small)
    mining = commands.watch("mine", corpus.write(real, pairs, folder / "corpus"), "--home", home := folder / "large")
    _show(pairs=pairs, cores=os.cpu_count(), mining_with_auto=mining)
    for device in ("auto", "cpu"):
        os.environ["OTKLIK_DEVICE"] = device
        status = json.loads(commands.run("status", "--json", "--home", home))
        _show(device=device, **{name: value for name, value in status.items() if name.endswith("_device")})
        shutil.rmtree(home / "index")
        _show(indexing=commands.watch("model", "use", "bundled", "--home", home))
        # Other messages for each device, so that neither finds them in a cache.
        _show(**searching(home, [turns[0] for turns in real[device == "cpu" :: 2][:MESSAGES]]))
        copy = shutil.copytree(small, folder / device)
        trained = commands.run("train", "--from-scratch", "--minutes", 0.25, "--batch", 1024, "--home", copy)
        _show(training_pairs_per_second=int(re.findall(r"([\d,]+) pairs a second", trained)[0].replace(",", "")))


def _show(**figures: object) -> None:
    print(json.dumps(figures), flush=True)


def _seconds(function: Callable[..., object], *arguments: object) -> float:
    start = time.perf_counter()
    function(*arguments)
    return time.perf_counter() - start


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pairs", type=int, default=5_000_000)
    given = parser.parse_args()
    if not (placed := index_placement("auto")).on_gpu:
        parser.exit(message=f"Skipped, because {placed.why}.\n")
    with tempfile.TemporaryDirectory() as temporary:
        measure(given.pairs, Path(temporary))
