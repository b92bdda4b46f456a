"""One run of the miner: find the files, skip the known ones, extract the rest in parallel and store them in order."""

import shutil
from collections import Counter
from collections.abc import Callable, Iterable
from concurrent.futures import Executor
from dataclasses import dataclass, field
from pathlib import Path

from sqlalchemy import Engine

from otklik.corpus_tools import store
from otklik.corpus_tools.extraction import Extracted, extract, fingerprint
from otklik.corpus_tools.inputs import Input, Problem, find_inputs
from otklik.progress import Progress, silent
from otklik.workers import run_in_order

WORTH_WORKERS = 3 << 20  # bytes; less is read sooner than workers start


@dataclass
class Report:
    new: int = 0
    changed: int = 0
    unchanged: int = 0
    dialogues: int = 0
    pairs: int = 0
    unfit: Counter[str] = field(default_factory=Counter)
    problems: list[Problem] = field(default_factory=list)


def mine(
    engine: Engine,
    paths: Iterable[Path],
    base: str,
    scratch: Path,
    executor: Executor | None = None,
    progress: Progress = silent,
    on_problem: Callable[[Problem], None] = lambda problem: None,
) -> Report:
    """Store the dialogues of these files, folders and archives. `scratch` is a folder that this run may erase."""
    report = Report()

    def complain(problem: Problem) -> None:
        report.problems.append(problem)
        on_problem(problem)

    files, digests = _survey(paths, progress, complain)
    known = store.known_files(engine, base)
    stored, wanted = set(known.values()), set(digests.values())
    # Of several copies only the first is read.
    unread = {digest: file for file, digest in reversed(digests.items()) if digest not in stored}
    tasks = [(file, scratch / digest) for file, digest in digests.items() if unread.get(digest) == file]
    done, total = 0, sum(file.size for file, _ in tasks)
    results = run_in_order(executor if total > WORTH_WORKERS and len(tasks) > 1 else None, extract, tasks)

    scratch.mkdir(exist_ok=True)
    try:
        for file, digest in digests.items():
            before = known.get(store.location(file))
            if digest in stored:
                report.unchanged += before in (None, digest)
                report.changed += before not in (None, digest)
                if before != digest:
                    store.store_file(engine, base, file, digest, None, keep=wanted)
            elif unread[digest] != file:
                complain(Problem(str(file), f"a copy of {unread[digest]}, which could not be read"))
            else:
                progress("Mining", done, total)
                result = next(results)
                if isinstance(result, Problem):
                    complain(result)
                else:
                    store.store_file(engine, base, file, digest, result, keep=wanted)
                    stored.add(digest)
                    _count(report, result, changed=before is not None)
                    if not result.pairs:
                        complain(Problem(str(file), "no dialogue found in it", failed=False))
                (scratch / digest).unlink(missing_ok=True)
                progress("Mining", done := done + file.size, total)
    finally:
        shutil.rmtree(scratch, ignore_errors=True)

    present = set(map(store.location, files))
    archives = {path for path, member in present if member}
    store.forget_files(engine, base, [place for place in known if place[0] in archives and place not in present])
    return report


def _survey(
    paths: Iterable[Path], progress: Progress, complain: Callable[[Problem], None]
) -> tuple[list[Input], dict[Input, str]]:
    """Every file in a known format, and the digests of those that can be opened."""
    files = []
    for found in find_inputs(paths):
        if isinstance(found, Problem):
            complain(found)
        else:
            files.append(found)
    digests = {}
    for done, file in enumerate(files, 1):
        if isinstance(digest := fingerprint(file), Problem):
            complain(digest)
        else:
            digests[file] = digest
        progress("Checking files", done, len(files))
    return files, digests


def _count(report: Report, extracted: Extracted, changed: bool) -> None:
    report.changed += changed
    report.new += not changed
    report.dialogues += extracted.dialogues
    report.pairs += extracted.pairs
    report.unfit += extracted.unfit
