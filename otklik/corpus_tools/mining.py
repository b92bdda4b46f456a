"""One run of the miner: find the files, skip the known ones, extract the rest in parallel and store them in order."""

import shutil
from collections import Counter
from collections.abc import Callable, Iterable
from concurrent.futures import Executor
from dataclasses import dataclass, field, replace
from pathlib import Path

from sqlalchemy import Engine

from otklik.corpus_tools import judging, store
from otklik.corpus_tools.extraction import Extracted, extract, fingerprint
from otklik.corpus_tools.inputs import Finder, Input, Problem
from otklik.progress import Progress, silent
from otklik.workers import run_in_order

WORTH_WORKERS = 3 << 20  # bytes; less is read sooner than workers start
LARGEST_SHARE = 0.25


@dataclass
class Report:
    on_problem: Callable[[Problem], None]
    new: int = 0
    changed: int = 0
    unchanged: int = 0
    duplicates: int = 0
    gone: int = 0  # from their archive
    dialogues: int = 0
    pairs: int = 0
    unfit: Counter[str] = field(default_factory=Counter)
    problems: list[Problem] = field(default_factory=list)

    def complain(self, problem: Problem) -> None:
        self.problems.append(problem)
        self.on_problem(problem)


def mine(
    engine: Engine,
    given: Iterable[str | Path],
    base: str,
    scratch: Path,
    executor: Executor | None = None,
    progress: Progress = silent,
    on_problem: Callable[[Problem], None] = lambda problem: None,
    chat: str | None = None,
    swearing: bool | None = None,
) -> Report:
    """Store the dialogues of these files, folders, archives and URLs. `scratch` is a folder that this run may erase.

    `swearing` allows or forbids it in the whole base from now on.
    """
    report = Report(on_problem)
    shutil.rmtree(scratch, ignore_errors=True)
    scratch.mkdir()
    try:
        files = []
        for found in Finder(scratch, progress).find(given):
            if isinstance(found, Problem):
                report.complain(found)
            else:
                files.append(replace(found, chat=chat) if found.suffix == ".json" else found)
        known = store.known_files(engine, base)
        unopened = tuple(f"{problem.file}/" for problem in report.problems if problem.failed)
        digests, allowed = _digests(files, report, progress), judging.settle_swearing(engine, base, swearing)
        _store_all(engine, base, digests, known, allowed, scratch, executor, report, progress)
    finally:
        shutil.rmtree(scratch, ignore_errors=True)

    present = {(file.origin, file.member) for file in files}
    archives = {file.origin for file in files if file.member}
    left = [place for place in known if place[0] in archives and place[:2] not in present]
    gone = [place for place in left if not "/".join(place).startswith(unopened)]
    store.forget_files(engine, base, gone)
    report.gone = len(gone)
    return report


def _digests(files: list[Input], report: Report, progress: Progress) -> dict[Input, str]:
    digests = {}
    for done, file in enumerate(files, 1):
        if isinstance(digest := fingerprint(file), Problem):
            report.complain(digest)
        else:
            digests[file] = digest
        progress("Checking files", done, len(files))
    return digests


def _store_all(
    engine: Engine,
    base: str,
    digests: dict[Input, str],
    known: dict[store.Location, str],
    swearing_allowed: bool,
    scratch: Path,
    executor: Executor | None,
    report: Report,
    progress: Progress,
) -> None:
    fresh = {file: digest for file, digest in digests.items() if known.get(store.location(file)) != digest}
    report.unchanged = len(digests) - len(fresh)
    stored, wanted = store.known_contents(engine, base), set(digests.values())
    tasks = {file: scratch / f"rows-{number}" for number, file in enumerate(fresh) if fresh[file] not in stored}
    done, total = 0, sum(file.size for file in tasks)
    # A file that is much of the job would keep one worker busy and the rest idle, so they share its lines instead.
    shared = {file for file in tasks if executor and file.size > max(WORTH_WORKERS, total * LARGEST_SHARE)}
    work = ((file, spool, swearing_allowed) for file, spool in tasks.items() if file not in shared)
    results = run_in_order(executor, extract, work, small=total <= WORTH_WORKERS)
    for file, digest in fresh.items():
        progress("Mining", done, total or 1)
        if file in shared:
            result: Extracted | Problem | None = extract((file, tasks[file], swearing_allowed), executor)
        else:
            result = next(results) if file in tasks else None
        if isinstance(result, Problem):
            report.complain(result)
        elif original := store.store_file(engine, base, file, digest, result, keep=wanted):
            report.duplicates += 1
            report.complain(Problem(str(file), f"the same text as {original}, so it adds nothing", failed=False))
        elif result is None or digest in stored:
            report.duplicates += 1
        else:
            stored.add(digest)
            report.changed += store.location(file) in known
            report.new += store.location(file) not in known
            report.dialogues += result.dialogues
            report.pairs += result.pairs
            report.unfit += result.unfit
            if not result.pairs:
                report.complain(Problem(str(file), "no dialogue found in it", failed=False))
        if file in tasks:
            tasks[file].unlink(missing_ok=True)
            progress("Mining", done := done + file.size, total)
