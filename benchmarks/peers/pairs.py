"""The peers' side of a corpus: reading its pairs, getting through them in time, and keeping the replies."""

import json
import sqlite3
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from itertools import pairwise
from pathlib import Path

Pair = tuple[str, str]  # a prompt and its reply

TRIAL_SECONDS = 15
HOPELESS = 1.5  # times the limit


def read_pairs(corpus: Path) -> list[Pair]:
    lines = (line for path in sorted(corpus.glob("*.jsonl")) for line in path.read_bytes().splitlines())
    return [pair for line in lines for pair in pairwise(turn["text"] for turn in json.loads(line)["turns"])]


def chunks_within(limit: float, pairs: list[Pair], size: int) -> Iterator[list[Pair]]:
    """Ends early when the caller's work has taken `limit` seconds, or at its latest pace plainly will."""
    start = time.perf_counter()
    for first in range(0, len(pairs), size):
        before = time.perf_counter()
        yield pairs[first : first + size]
        now = time.perf_counter()
        spent, to_go = now - start, (now - before) * (len(pairs) - first - size) / size
        if spent > limit or (spent > TRIAL_SECONDS and spent + to_go > HOPELESS * limit):
            return


def save_replies(pairs: list[Pair], folder: Path) -> None:
    """In SQLite, as Otklik's are, so that they don't count against a peer's memory or start-up."""
    with closing(sqlite3.connect(folder / "replies.db")) as database, database:
        database.execute("CREATE TABLE replies (id INTEGER PRIMARY KEY, text)")
        database.executemany("INSERT INTO replies VALUES (?, ?)", enumerate(reply for _, reply in pairs))


def saved_replies(folder: Path) -> Callable[[Iterable[int]], list[str]]:
    database = sqlite3.connect(folder / "replies.db", check_same_thread=False)
    query = "SELECT text FROM replies WHERE id = ?"
    return lambda ids: [database.execute(query, (int(id),)).fetchone()[0] for id in ids]
