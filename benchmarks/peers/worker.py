"""One system in a process of its own. It reads calls to `Worker` as lines of JSON, and answers each with one."""

import json
import os
import re
import sys
import time
from importlib import import_module
from pathlib import Path

from benchmarks.peers.systems import SYSTEMS, Built

CHAT_LENGTH = 10
BATCH = 256


class Worker:
    def __init__(self, name: str) -> None:
        self._system = SYSTEMS[name]
        self._module = import_module(f"benchmarks.peers.systems.{self._system.module}")

    def build(self, corpus: str, folder: str, limit: float) -> Built:
        return self._module.build(Path(corpus), Path(folder), limit)

    def load(self, folder: str, first_message: str) -> str:
        self._replier = self._module.load(Path(folder), **self._system.variant)
        return self._replier.reply(first_message, f"{os.getpid()}")

    def reply_times(self, texts: list[str], round_number: int, seconds: float) -> list[float]:
        """Milliseconds for each message, for as many as there is time."""
        times: list[float] = []
        for number, text in enumerate(texts):
            chat, start = f"{os.getpid()} {round_number} {number // CHAT_LENGTH}", time.perf_counter()
            self._replier.reply(text, chat)
            times.append(1000 * (time.perf_counter() - start))
            if sum(times) > 1000 * seconds:
                break
        return times

    def batched_rate(self, texts: list[str], seconds: float) -> float | None:
        if not self._replier.reply_many:
            return None
        done, start = 0, time.perf_counter()
        while done < len(texts) and time.perf_counter() - start < seconds:
            done += len(self._replier.reply_many(texts[done : done + BATCH]))
        return done / (time.perf_counter() - start)

    def memory(self) -> dict[str, int]:
        resident = dict(re.findall(r"Rss(\w+):\s+(\d+) kB", Path("/proc/self/status").read_text()))
        kinds = {"private_mb": "Anon", "mapped_mb": "File"}
        return {name: round(int(resident[kind]) * 1024 / 1e6) for name, kind in kinds.items()}

    def prepare_scoring(self, replies: list[str], contexts: list[str]) -> None:
        self._scorer = self._module.scorer(replies, contexts)

    def score(self, context: list[str], replies: list[str]) -> list[float]:
        return list(map(float, self._scorer(context, replies)))

    def installation(self) -> dict[str, object]:
        from benchmarks.peers.installed import closure, files_of, megabytes

        needed = closure(self._system.needs)
        model = self._module.model_folder().rglob("*") if hasattr(self._module, "model_folder") else ()
        return {
            "packages_mb": megabytes(path for each in needed.values() for path in files_of(each)),
            "model_mb": megabytes(model),
            "versions": {name: each.version for name, each in needed.items()},
        }


def main() -> None:
    answers = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)  # what a library prints mustn't be taken for an answer
    worker = Worker(sys.argv[1])
    for method, *arguments in map(json.loads, sys.stdin):
        print(json.dumps(getattr(worker, method)(*arguments)), file=answers, flush=True)


if __name__ == "__main__":
    main()
