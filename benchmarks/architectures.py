"""The origin experiment's three networks beside ours: one loop, text, starting vectors and time on one core."""

import tempfile
from pathlib import Path
from statistics import fmean

from otklik.bot.training_text import mined_sources
from otklik.database import open_database
from otklik.home import Home
from otklik.ranker.evaluation import read_examples
from otklik.ranker.examples import Examples

SECONDS = 120
TESTED = 1000  # pairs of each set; the highway network takes a second for every hundred


def measure(data: Path, home: Path) -> dict[str, object]:
    import torch

    from otklik.ranker import measuring_networks, training
    from otklik.ranker.network import Shape
    from recipe.navec_vectors import navec_vectors

    torch.set_num_threads(1)
    sets = {path.stem: read_examples(path)[:TESTED] for path in sorted((data / "ranking").glob("*.jsonl"))}
    results, navec = {}, navec_vectors()
    with tempfile.TemporaryDirectory() as folder:
        examples = Examples.prepare(mined_sources(open_database(Home(home).database_url)), Path(folder, "text"))
        examples.held_out = examples.held_out[:TESTED]
        for name in ("concat", "highway", "lstm", "otklik"):
            plan = training.Plan(
                Shape() if name == "otklik" else name, epochs=1 if name == "otklik" else 3, seconds=SECONDS
            )
            network, facts = training.train(examples, plan, Path(folder, name), pretrained=navec)
            found = {each: measuring_networks.measure(network, pairs) for each, pairs in sets.items()}
            results[name] = {
                "accuracy": {each: round(one.accuracy, 1) for each, one in found.items()},
                "mean_accuracy": round(fmean(one.accuracy for one in found.values()), 1),
                "dense_parameters": next(iter(found.values())).parameters,
                "ms_for_100_replies": round(fmean(one.milliseconds for one in found.values()), 2),
                **{key: facts[key] for key in ("seconds", "pairs_seen")},
            }
    return results
