"""`otklik train` and `otklik model use`"""

import shutil
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

import click

from otklik.cli.display import progress_bars, table
from otklik.cli.options import changing, home_option, opened_home

if TYPE_CHECKING:
    from sqlalchemy import Engine

    from otklik.home import Home


@click.command()
@click.option("--base", "bases", multiple=True, metavar="NAME", help="Train on this base only. Repeatable.")
@click.option("--from-scratch", is_flag=True, help="Start from random weights, not from the model in use.")
@click.option("--epochs", type=click.IntRange(1), default=2, show_default=True, help="The most passes over the pairs.")
@click.option("--batch", type=click.IntRange(8, 8192), default=512, show_default=True, help="Pairs in a step.")
@click.option(
    "--seed", type=click.IntRange(0, 2**32), default=0, show_default=True, help="The same seed gives the same model."
)
@click.option("--force", is_flag=True, help="Use the new model even if it validates worse.")
@home_option
def train(bases: tuple[str, ...], from_scratch: bool, epochs: int, batch: int, seed: int, force: bool) -> None:
    """Train the model on the mined bases. Optional: new bases work without it.

    Whole sources are held out, and training stops when they stop improving. The new model replaces the one in use
    only if it ranks them at least as well. After Ctrl-C or a crash, the same command resumes.
    """
    if not all(map(find_spec, ("torch", "onnx", "onnxscript"))):
        raise click.ClickException("training needs the train extra: pip install '.[train]' in the checkout")
    from otklik.bot import model_choice
    from otklik.bot.training_text import training_examples
    from otklik.corpus_tools.reading import check_bases
    from otklik.ranker import training
    from otklik.ranker.evaluation import accuracy
    from otklik.ranker.model import Model
    from otklik.ranker.model_folder import Shape

    with opened_home() as (home, engine), home.training_alone():
        check_bases(engine, bases)
        old = Model(model_choice.model_in_use(home))
        plan = training.Plan(Shape() if from_scratch else old.folder, epochs, batch, seed)
        with progress_bars() as progress:
            examples = training_examples(engine, bases or None, progress)
            card = training.train(examples, plan, home.training / "model", home.training / "checkpoint", progress)
            new = Model(model_choice.keep_copy(home, home.training / "model"))
            scores: list[float] = []
            for each in (old, new):
                progress("Comparing with the model in use", len(scores), 2)
                scores.append(accuracy(each.score, examples.held_out))
        click.echo(f"Trained on {len(examples.training):,} pairs for {card.training['steps']:,} steps.")
        rows = [(f"{old.card.id} (in use)", f"{scores[0]:.1f}"), (f"{card.id} (new)", f"{scores[1]:.1f}")]
        table(["Model", f"Accuracy on {len(examples.held_out):,} held-out pairs, %"], rows)
        if force or scores[1] >= scores[0]:
            _switch(home, engine, new.folder)
        else:
            click.echo(f"The new model is worse, so the old one stays. To use it anyway: otklik model use {card.id}")
        shutil.rmtree(home.training)


@click.group()
def model() -> None:
    """Choose the home's model."""


@model.command()
@click.argument("name")
@home_option
def use(name: str) -> None:
    """Move the home to another model and rebuild its index.

    NAME is 'bundled' (the model of the installed release), the id of a model in the home, or a model's folder.
    """
    from otklik.ranker.model import Model
    from otklik.ranker.model_folder import BUNDLED

    with opened_home() as (home, engine):
        folder = BUNDLED if name == "bundled" else home.models / name if (home.models / name).is_dir() else Path(name)
        if not folder.is_dir():
            kept = [path.name for path in sorted(home.models.glob("*")) if path.is_dir()]
            raise click.ClickException(f"{name!r} is not a folder or one of: {', '.join(['bundled', *kept])}")
        _switch(home, engine, Model(folder).folder)  # loaded first, so that a broken model is never adopted


def _switch(home: "Home", engine: "Engine", folder: Path) -> None:
    from otklik.bot.indexing import update_index
    from otklik.ranker.model_folder import read_card

    with changing(home) as (pool, progress):
        update_index(home, engine, pool, progress, model=folder)
    click.echo(f"The bot now uses model {read_card(folder).id}.")
