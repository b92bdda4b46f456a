"""The whole comparison. Its figures are merged into a JSON file as they come, so it can be run in parts."""

import argparse
import json
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from benchmarks import corpus
from benchmarks.peers import speed
from benchmarks.peers.accuracy import ranking
from benchmarks.peers.processes import ROOT, interpreter, started
from benchmarks.peers.systems import SYSTEMS
from benchmarks.peers.tables import RESULTS, tables
from benchmarks.replying import messages
from otklik.workers import cores

BATCHED_MESSAGES = 1024


def add_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("peers").add_argument
    add("--sizes", nargs="*", type=int, default=[10_000, 100_000, 1_000_000], metavar="PAIRS")
    add("--systems", nargs="+", choices=SYSTEMS, default=list(SYSTEMS))
    add("--limit", type=float, default=120, metavar="SECONDS", help="for a peer's indexing at one size")
    add("--messages", type=int, default=1000, help="to answer one at a time")
    add("--blocks", type=int, default=5, help="of 100 pairs from each ranking set; 0 skips accuracy and install size")
    add("--results", type=Path, default=RESULTS, metavar="FILE", help="the JSON that the figures are merged into")
    add("--environments", type=Path, default=ROOT / "build" / "peers", metavar="DIR", help="keeps ChatterBot's own")


def measure(data: Path, home: Path, options: argparse.Namespace) -> str:
    results = json.loads(options.results.read_bytes()) if options.results.exists() else {"sizes": {}, "systems": {}}

    def save() -> None:
        options.results.parent.mkdir(parents=True, exist_ok=True)
        options.results.write_text(json.dumps(results, indent=1) + "\n")

    for name in options.systems:
        interpreter(name, options.environments)  # installed before anything is timed
    real = corpus.real_dialogues(home) if options.sizes else []
    for size in options.sizes:
        print(f"Comparing at {size:,} pairs", file=sys.stderr)
        results["sizes"].setdefault(str(size), {}).update(_at_size(real, size, messages(data), options))
        save()
    if options.blocks:
        print("Comparing accuracy and install size", file=sys.stderr)
        results["systems"] |= _at_any_size(data, options)
        save()
    return tables(results)


def _at_size(real: list[list[str]], size: int, lines: list[str], options: argparse.Namespace) -> speed.Figures:
    singly, batched = lines[: options.messages], lines[options.messages :][:BATCHED_MESSAGES]
    with tempfile.TemporaryDirectory() as folder:
        pairs, indexes = corpus.write(real, size, Path(folder, "corpus")), Path(folder, "indexes")
        built = speed.indexing(options.systems, pairs, indexes, options.limit, options.environments)
        usable = [name for name in options.systems if built[name]["indexing"]["usable"]]
        answered = speed.replying(usable, indexes, singly, batched, options.environments)
    return {name: built[name] | answered.get(name, {}) for name in options.systems}


def _at_any_size(data: Path, options: argparse.Namespace) -> speed.Figures:
    """Nothing here is timed, so the systems are ranked side by side."""
    names = {SYSTEMS[name].module: name for name in options.systems}
    with ThreadPoolExecutor(cores()) as pool:
        ranked = {
            module: pool.submit(ranking, name, data, options.blocks, options.environments)
            for module, name in names.items()
        }
    figures = {}
    for name in options.systems:
        with started(name, options.environments) as call:
            figures[name] = ranked[SYSTEMS[name].module].result() | call("installation")
    return figures
