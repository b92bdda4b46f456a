"""A system's 1-of-100 accuracy, scored in its own process."""

from pathlib import Path

import numpy as np

from benchmarks.peers.processes import started
from benchmarks.peers.systems import SYSTEMS
from otklik.ranker.evaluation import BLOCK, Example, accuracy, read_examples


def spread_blocks(examples: list[Example], blocks: int) -> list[Example]:
    """Whole blocks from all over the set."""
    chosen = np.unique(np.linspace(0, len(examples) // BLOCK - 1, blocks).round().astype(int))
    return [each for block in chosen for each in examples[block * BLOCK : (block + 1) * BLOCK]]


def ranking(name: str, data: Path, blocks: int, environments: Path) -> dict[str, object]:
    turns, found, pairs = SYSTEMS[name].turns, {}, 0
    with started(name, environments) as call:
        for path in sorted((data / "ranking").glob("*.jsonl")):
            examples = spread_blocks(read_examples(path), blocks)
            contexts = [" ".join(each.context[-last:]) for each in examples for last in turns]
            call("prepare_scoring", [each.reply for each in examples], contexts)
            best = max(accuracy(lambda *texts: call("score", *texts), examples, last) for last in turns)
            found[path.stem], pairs = round(best, 1), pairs + len(examples)
    return {"accuracy": found, "ranked_pairs": pairs}
