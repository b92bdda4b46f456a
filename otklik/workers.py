"""Spreading a stream of tasks over all cores, in order and in bounded memory."""

import gc
import multiprocessing
import os
import signal
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, Future, ProcessPoolExecutor
from contextlib import contextmanager
from itertools import islice
from typing import TypeVar

T = TypeVar("T")
R = TypeVar("R")

RARE_COLLECTIONS = 50_000  # objects between them; bulk work makes millions, and next to no cycles


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def batched(items: Iterable[T], size: int) -> Iterator[list[T]]:
    iterator = iter(items)
    while batch := list(islice(iterator, size)):
        yield batch


def _follow_parent() -> None:
    """Leave Ctrl-C to the parent, and don't outlive it if it is killed."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    gc.set_threshold(RARE_COLLECTIONS)

    def exit_with_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    threading.Thread(target=exit_with_parent, daemon=True).start()


@contextmanager
def process_pool() -> Iterator[Executor]:
    """Workers start with the first task, so a pool that a small job never uses costs nothing."""
    with ProcessPoolExecutor(cores(), multiprocessing.get_context("spawn"), _follow_parent) as pool:
        try:
            yield pool
        except BaseException:
            for worker in multiprocessing.active_children():
                worker.kill()
            raise


def run_in_order(
    executor: Executor | None, work: Callable[[T], R], tasks: Iterable[T], small: bool = False
) -> Iterator[R]:
    """Like `Executor.map`, but only a few tasks ahead of the reader. Without an executor, in this process.

    A `small` job is done here too, if the workers would have to be started for it.
    """
    if executor is None or (small and isinstance(executor, ProcessPoolExecutor)):
        yield from map(work, tasks)
        return
    pending: deque[Future[R]] = deque()
    ahead = 4 * getattr(executor, "slots", cores())  # a cluster says how many tasks it runs at once
    for task in tasks:
        pending.append(executor.submit(work, task))
        if len(pending) > ahead:
            yield pending.popleft().result()
    while pending:
        yield pending.popleft().result()
