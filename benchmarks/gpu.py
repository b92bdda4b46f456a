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
    print(json.dumps({"pairs": pairs, "cores": os.cpu_count(), "mining_with_auto": mining}), flush=True)
    for device in ("cpu", "auto"):
        os.environ["OTKLIK_DEVICE"] = device
        status = json.loads(commands.run("status", "--json", "--home", home))
        found = {name: value for name, value in status.items() if name.endswith("_device")}
        shutil.rmtree(home / "index")
        found["indexing"] = commands.watch("model", "use", "bundled", "--home", home)
        # Other messages for each device, so that neither finds them in a cache.
        found |= searching(home, [turns[0] for turns in real[device == "cpu" :: 2][:MESSAGES]])
        trained = commands.run("train", "--from-scratch", "--epochs", 4, "--batch", 1024, "--home", small)
        found["training_pairs_per_second"] = int(re.findall(r"([\d,]+) pairs a second", trained)[0].replace(",", ""))
        print(json.dumps({device: found}), flush=True)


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
