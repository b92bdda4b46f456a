"""What every timing of replies shares: the messages, and one core."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import faiss

from otklik.ranker.evaluation import read_examples

ONE_THREAD = {f"{library}_NUM_THREADS": "1" for library in ("OMP", "OPENBLAS", "MKL", "NUMBA", "RAYON")}
"""Variables for a process that is given one core."""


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
