"""`Bot.reply` beside MiniLM with FAISS, on one core, taking turns so that both see the same machine."""

import os
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import faiss
import numpy as np

from otklik import Bot
from otklik.corpus_tools import reading
from otklik.database import open_database
from otklik.home import Home
from otklik.index import segment
from otklik.ranker.evaluation import read_examples

MINILM = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
MESSAGES = 1000
PEER_ENCODES = 5000
ROUND = 50  # messages that one side answers before the other's turn


def messages(data: Path) -> list[str]:
    """Real people's chat lines, each once, so that no cache has seen them."""
    examples = read_examples(data / "ranking" / "chat.jsonl")
    return list(dict.fromkeys(example.context[-1] for example in examples))


@contextmanager
def one_core() -> Iterator[None]:
    cores, threads = os.sched_getaffinity(0), faiss.omp_get_max_threads()
    os.sched_setaffinity(0, {min(cores)})
    faiss.omp_set_num_threads(1)
    try:
        yield
    finally:
        os.sched_setaffinity(0, cores)
        faiss.omp_set_num_threads(threads)


def minilm_with_faiss(home: Path) -> Callable[[list[str]], list[str]]:
    """Its index is of our kind and size, but holds noisy copies of a sample: encoding every prompt would take hours.

    That leaves its time for a reply as it would be, but not its choice of reply.
    """
    import torch
    from sentence_transformers import SentenceTransformer

    engine = open_database(Home(home).database_url)
    pairs = list(reading.sayable_pairs(engine, [(each.start, each.stop) for each in reading.list_sources(engine)]))
    replies = [pair.text for pair in pairs]
    encoder = SentenceTransformer(MINILM, device="cpu")
    if not any((folder := home / "peer").glob("*.faiss")):
        prompts = [pair.prompt[:200] for pair in pairs[:: max(1, len(pairs) // PEER_ENCODES)]]
        sample, random = encoder.encode(prompts, normalize_embeddings=True), np.random.default_rng(0)
        batches = (
            (ids, sample[ids % len(sample)] + 0.02 * random.standard_normal((len(ids), sample.shape[1]), np.float32))
            for ids in np.array_split(np.arange(len(pairs)), 20)
        )
        segment.build(folder, batches)
    index = segment.Segment(next(folder.glob("*.faiss")))
    torch.set_num_threads(1)
    return lambda texts: [
        replies[id] for id in index.search(encoder.encode(texts, normalize_embeddings=True), 1)[1][:, 0]
    ]


def measure(data: Path, home: Path) -> dict[str, object]:
    lines, peer, run = messages(data), minilm_with_faiss(home), time.time()
    with Bot.open(home) as bot, Bot.open(home, bases=["main"]) as mined_only, one_core():
        sides = {  # each chat lasts ten messages
            "minilm_faiss": lambda number: peer([lines[number]]),
            "otklik": lambda number: bot.reply(lines[number], chat=f"{run} a {number // 10}"),
            "otklik_mined_only": lambda number: mined_only.reply(lines[-number], chat=f"{run} b {number // 10}"),
        }
        times: dict[str, list[float]] = {name: [] for name in sides}
        for first in range(0, min(MESSAGES, len(lines) // 2), ROUND):
            for name, answer in sides.items():
                for number in range(first, first + ROUND):
                    start = time.perf_counter()
                    answer(number)
                    times[name].append(1000 * (time.perf_counter() - start))
        start = time.perf_counter()
        bot.reply_many(lines)
        batched = len(lines) / (time.perf_counter() - start)
    result = {
        name: {
            "p50_ms": round(np.median(each), 2),
            "p99_ms": round(np.percentile(each, 99), 2),
            "times_faster": round(np.median(times["minilm_faiss"]) / np.median(each), 1),
        }
        for name, each in times.items()
    }
    return result | {"reply_many_per_second": round(batched)}
