"""`otklik train`"""

import shutil
import time
from contextlib import ExitStack
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

import click

from otklik.cli.display import progress_bars, table
from otklik.cli.models import switch
from otklik.cli.options import FILE, home_option, opened_home
from otklik.progress import silent

if TYPE_CHECKING:
    from sqlalchemy import Engine

    from otklik.home import Home
    from otklik.ranker.evaluation import Example

OWN = "otklik"
STARTER_SHARE = 0.2  # of the mined pairs


@click.command()
@click.option("--base", "bases", multiple=True, metavar="NAME", help="Train on this base only. Repeatable.")
@click.option("--from-scratch", is_flag=True, help="Start afresh, not from the model in use.")
@click.option("--vectors", type=FILE, help="Start afresh from these word2vec, GloVe or fastText vectors, as text.")
@click.option(
    "--architecture",
    type=click.Choice([OWN, "concat", "highway", "lstm"]),
    default=OWN,
    show_default=True,
    help="The others are only measured, for comparison: they can't serve a bot.",
)
@click.option("--epochs", type=click.IntRange(1), default=2, show_default=True, help="The most passes over the pairs.")
@click.option("--minutes", type=click.FloatRange(0, min_open=True), help="The most time to learn for.")
@click.option("--batch", type=click.IntRange(8, 8192), help="Pairs in a step.  [default: up to 1024]")
@click.option(
    "--seed", type=click.IntRange(0, 2**32), default=0, show_default=True, help="The same seed gives the same model."
)
@click.option("--force", is_flag=True, help="Use the new model even if it validates worse.")
@home_option
def train(
    bases: tuple[str, ...],
    from_scratch: bool,
    vectors: Path | None,
    architecture: str,
    epochs: int,
    minutes: float | None,
    batch: int | None,
    seed: int,
    force: bool,
) -> None:
    """Train the model on the mined bases. Optional: new bases work without it.

    Whole sources are held out, and training stops when they stop improving. The new model replaces the one in use
    only if it ranks them at least as well. After Ctrl-C or a crash, the same command resumes. For several processes or
    GPUs: torchrun --nproc-per-node N -m otklik train
    """
    if not all(map(find_spec, ("torch", "onnx", "onnxscript", "tensorboard"))):
        raise click.ClickException("training needs the train extra: pip install '.[train]' in the checkout")
    from otklik.bot.model_choice import model_in_use
    from otklik.bot.training_text import mined_sources, starter_source
    from otklik.corpus_tools.reading import check_bases
    from otklik.ranker import processes, training
    from otklik.ranker.examples import Examples
    from otklik.ranker.initial_weights import read_word_vectors
    from otklik.ranker.measuring_networks import measure
    from otklik.ranker.network import Network, Shape

    with opened_home() as (home, engine), processes.joined(home.settings.device) as group, ExitStack() as stack:
        check_bases(engine, bases)
        pretrained = read_word_vectors(vectors) if vectors else None
        start = architecture if architecture != OWN else Shape() if from_scratch or vectors else model_in_use(home)
        plan = training.Plan(start, epochs, batch, seed, minutes and 60 * minutes)
        logs = home.path / "logs" / f"{architecture}-{time.strftime('%Y%m%d-%H%M%S')}"
        with progress_bars() as progress:
            if group.leads:
                stack.enter_context(home.training_alone())
                sources = mined_sources(engine, bases or None, progress)
                starter = starter_source(int(STARTER_SHARE * sum(source.pairs for source in sources)))
                Examples.prepare([*sources, starter], home.training / "examples", progress)
            group.largest(0)
            examples, shown = Examples.open(home.training / "examples"), progress if group.leads else silent
            network, facts = training.train(examples, plan, home.training, shown, pretrained, group, logs)
        if not group.leads:
            return
        click.echo(
            f"Trained on {examples.pairs:,} pairs for {facts['steps']:,} steps in {facts['seconds']:,} s, "
            f"{facts['pairs_a_second']:,} pairs a second. Curves: tensorboard --logdir {logs.parent}"
        )
        if isinstance(network, Network):
            network.save(home.training / "model", facts)
            _adopt_if_better(home, engine, examples.held_out, force)
        else:
            found = measure(network, examples.held_out)
            header = ["Architecture", "Accuracy on held-out pairs, %", "Dense parameters", "Scoring 100 replies, ms"]
            table(header, [(architecture, f"{found.accuracy:.1f}", found.parameters, f"{found.milliseconds:.1f}")])
        shutil.rmtree(home.training)


def _adopt_if_better(home: "Home", engine: "Engine", held_out: list["Example"], force: bool) -> None:
    from otklik.bot import model_choice
    from otklik.ranker.evaluation import accuracy, whole_blocks
    from otklik.ranker.model import Model

    old, new = Model(model_choice.model_in_use(home)), Model(model_choice.keep_copy(home, home.training / "model"))
    scores: list[float] = []
    with progress_bars() as progress:
        for each in (old, new):
            progress("Comparing with the model in use", len(scores), 2)
            scores.append(accuracy(each.score, held_out))
    rows = [(f"{old.card.id} (in use)", f"{scores[0]:.1f}"), (f"{new.card.id} (new)", f"{scores[1]:.1f}")]
    table(["Model", f"Accuracy on {len(whole_blocks(held_out)):,} held-out pairs, %"], rows)
    if force or scores[1] >= scores[0]:
        switch(home, engine, new.folder)
    else:
        click.echo(f"The new model is worse, so the old one stays. To use it anyway: otklik model use {new.card.id}")
