"""A training run: its schedule, early stopping and checkpoints."""

import signal
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch

from otklik.progress import Progress, silent
from otklik.ranker.examples import Examples
from otklik.ranker.export import export, load_network
from otklik.ranker.features import Ids
from otklik.ranker.initial_weights import WordVectors, new_network
from otklik.ranker.model_folder import Card, Shape, read_card
from otklik.ranker.trainer import FROM_SCRATCH, GOING_ON, Trainer

CHECKS_IN_AN_EPOCH = 4
PATIENCE = 3  # validations without a new best
CHECKPOINT_SECONDS = 60


@dataclass(frozen=True)
class Plan:
    start: Path | Shape  # a model to go on from, or the shape of a new one
    epochs: int = 2
    batch: int = 512
    seed: int = 0


def train(
    examples: Examples,
    plan: Plan,
    folder: Path,
    checkpoint: Path,
    progress: Progress = silent,
    pretrained: WordVectors | None = None,
) -> Card:
    """Write the weights that validated best to `folder`. A run with the same examples and plan resumes `checkpoint`.

    Chance is drawn afresh from the seed at each step, so a resumed run ends with the same weights as an unbroken one.
    """
    torch.manual_seed(plan.seed)
    if isinstance(plan.start, Path):
        start, trainer = read_card(plan.start).id, Trainer(load_network(plan.start), GOING_ON)
    else:
        start, trainer = "scratch", Trainer(new_network(plan.start, examples.texts, pretrained), FROM_SCRATCH)
    run = repr((examples.digest(), start, trainer.network.shape, plan.epochs, plan.batch, plan.seed, bool(pretrained)))
    trainer.restore(checkpoint, run)
    step_name = f"Training (resumed at step {trainer.step})" if trainer.step else "Training"

    epoch_steps = examples.steps(plan.batch)
    steps, saved_at = plan.epochs * epoch_steps, time.monotonic()
    blocks = np.array_split(examples.validation, -(-len(examples.validation) // plan.batch))
    validation = [examples.batch(block) for block in blocks]
    batches: list[Ids] = []
    with _deferred_interrupt() as interrupted:
        while trainer.step < steps and trainer.checks_since_best < PATIENCE:
            epoch, place = divmod(trainer.step, epoch_steps)
            if not batches or not place:
                batches = examples.epoch(plan.batch, np.random.default_rng([plan.seed, 0, epoch]))
            random = np.random.default_rng([plan.seed, 1, trainer.step])
            torch.manual_seed(random.integers(1 << 62))
            warmed, left = (trainer.step + 1) / min(50, steps / 10), 1 - trainer.step / steps
            trainer.learn(examples.batch(batches[place], random), pace=min(warmed, left))
            if trainer.step % max(5, epoch_steps // CHECKS_IN_AN_EPOCH) == 0 or trainer.step == steps:
                trainer.validate(validation)
            progress(step_name, trainer.step, steps)
            if interrupted.is_set() or time.monotonic() - saved_at > CHECKPOINT_SECONDS:
                trainer.save(checkpoint, run)
                saved_at = time.monotonic()
            if interrupted.is_set():
                raise KeyboardInterrupt
        trainer.save(checkpoint, run)

    trainer.network.load_state_dict(trainer.best)
    facts: dict[str, str | int | float] = {
        "from": start,
        "pairs": len(examples.training),
        "held_out_pairs": len(examples.validation),
        "steps": trainer.step,
        "planned_steps": steps,
        "seed": plan.seed,
        "validation_mrr": round(max(trainer.checks), 4),
    }
    progress("Exporting", 0, 1)
    card = export(trainer.network, folder, facts)
    progress("Exporting", 1, 1)
    return card


@contextmanager
def _deferred_interrupt() -> Iterator[threading.Event]:
    """Ctrl-C sets an event instead of tearing through a half-made step."""
    event = threading.Event()
    if threading.current_thread() is not threading.main_thread():
        yield event
        return
    before = signal.signal(signal.SIGINT, lambda *_: event.set())
    try:
        yield event
    finally:
        signal.signal(signal.SIGINT, before)
    if event.is_set():
        raise KeyboardInterrupt
