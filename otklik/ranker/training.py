"""A training run, the same for every architecture: its stages, schedule, early stopping, checkpoints and log."""

import signal
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import count
from pathlib import Path

import numpy as np
import torch

from otklik.progress import Progress, silent
from otklik.ranker import seen
from otklik.ranker.architecture import Architecture
from otklik.ranker.curves import Curves
from otklik.ranker.examples import Examples, Stage
from otklik.ranker.export import Facts
from otklik.ranker.features import FORM, STEM
from otklik.ranker.initial_weights import WordVectors, fitted_table
from otklik.ranker.model_folder import read_card
from otklik.ranker.network import Network, Shape
from otklik.ranker.origin_networks import ORIGIN_NETWORKS
from otklik.ranker.processes import Processes
from otklik.ranker.shard import Batch, batches_of
from otklik.ranker.trainer import FROM_SCRATCH, GOING_ON, Trainer

CHECKS = 3  # validations in an epoch
VALIDATED = 3000  # pairs
PATIENCE = 3  # validations without a new best
CHECKPOINT_SECONDS = 60
SCORER_EPOCHS = 2
SCORER_BATCH = 128
SCORERS_TIME = 0.3  # its share of a budget


@dataclass(frozen=True)
class Plan:
    start: Path | Shape | str  # a model to go on from, the shape of a new one, or one of ORIGIN_NETWORKS
    epochs: int = 2
    batch: int | None = None  # pairs in each process; by default, what suits the architecture and the text
    seed: int = 0
    seconds: float | None = None  # of learning: the schedule is squeezed into them


def train(
    examples: Examples,
    plan: Plan,
    work: Path,
    progress: Progress = silent,
    pretrained: WordVectors | None = None,
    processes: Processes = Processes(),  # noqa: B008 (it is frozen)
    logs: Path | None = None,
) -> tuple[Architecture, Facts]:
    """The weights that validated best. A run with the same examples and plan resumes the checkpoint in `work`.

    Chance is drawn afresh from the seed at each step, so a resumed run ends with the same weights as an unbroken one.
    """
    torch.manual_seed(plan.seed)
    start = read_card(plan.start).id if isinstance(plan.start, Path) else "scratch"
    network = _network(plan.start, examples, pretrained)
    trainer = Trainer(network, FROM_SCRATCH if start == "scratch" else GOING_ON, processes)
    initial_weights = float(network.subwords.table.double().sum())  # they tell one file of vectors from another
    name = repr((examples.digest, start, initial_weights, plan, processes.count))
    with _deferred_interrupt() as interrupted:
        log = Curves(logs or work / "logs")
        run = _Run(examples, plan, trainer, processes, work / "checkpoint", name, interrupted, log, progress)
        stages = [stage for stage in network.stages if examples.shards[stage]]
        for stage in stages:
            share = 1 if len(stages) == 1 else SCORERS_TIME if stage == "scorer" else 1 - SCORERS_TIME
            if not trainer.records[stage].finished:
                run.go_through(stage, share * (plan.seconds or np.inf))
    if isinstance(network, Network):
        network.seen.copy_(torch.from_numpy(seen.smallest([*network.seen.tolist(), *examples.seen])))
    records = [trainer.records[stage] for stage in stages]
    return network.eval(), {
        "from": start,
        "pairs": examples.pairs,
        "held_out_pairs": len(examples.held_out),
        "steps": sum(record.steps for record in records),
        "pairs_seen": sum(record.pairs for record in records),
        "seconds": round(sum(record.seconds for record in records)),
        "pairs_a_second": round(records[0].pairs / records[0].seconds),
        "seed": plan.seed,
        "validation_mrr": round(max(records[-1].checks), 4),
    }


def _network(start: Path | Shape | str, examples: Examples, pretrained: WordVectors | None) -> Architecture:
    if isinstance(start, Path):
        return Network.load(start)
    network = ORIGIN_NETWORKS[start]() if isinstance(start, str) else Network(start)
    if isinstance(network, Network):
        network.set_rarity(examples.counts(STEM, len(network.rarity)))
    if pretrained:
        table = network.subwords.table
        table.copy_(fitted_table(len(table), table.shape[1], pretrained, examples.counts(FORM, 1 << 22)))
    return network


@dataclass
class _Run:
    examples: Examples
    plan: Plan
    trainer: Trainer
    processes: Processes
    checkpoint: Path
    name: str
    interrupted: threading.Event
    log: Curves
    progress: Progress

    def __post_init__(self) -> None:
        self.trainer.restore(self.checkpoint, self.name)
        self._validation = batches_of(self.examples.held_out[:VALIDATED], self.trainer.network.validation_block)

    def go_through(self, stage: Stage, budget: float) -> None:
        record, saved_at = self.trainer.records[stage], time.monotonic()
        title = f"Training the {stage}" if len(self.trainer.records) > 1 else "Training"
        title += f" (resumed at step {record.steps})" * bool(record.steps)
        steps = self._epochs(stage) * sum(self._steps_by_shard(stage))
        checks = min(CHECKS * self._epochs(stage), steps // 5)
        done, batches = max(record.steps / steps, record.seconds / budget), self._batches(stage, record.steps)
        while done < 1 and record.checks_since_best < PATIENCE:
            began, batch = time.monotonic(), next(batches)
            self.trainer.learn(batch, stage, pace := min((record.steps + 1) / min(50, steps / 10), 1 - done))
            spent, stop = self.processes.largest(time.monotonic() - began, self.interrupted.is_set())
            record.steps, record.seconds = record.steps + 1, record.seconds + spent
            record.pairs += len(batch.replies) * self.processes.count
            done = max(record.steps / steps, record.seconds / budget)
            if done * checks >= len(record.checks) + 1 or done >= 1:
                rank = self.trainer.validate(self._validation, stage)
                self._note(stage, validation_mrr=rank, pairs_a_second=record.pairs / record.seconds)
            self._note(stage, loss=self.trainer.loss, pace=pace)
            if stop or time.monotonic() - saved_at > CHECKPOINT_SECONDS:
                self._save()
                saved_at = time.monotonic()
            if stop:
                raise KeyboardInterrupt
            self.progress(title, int(1000 * done), 1000)
        self.trainer.finish(stage)
        self._save()

    def _epochs(self, stage: Stage) -> int:
        return SCORER_EPOCHS if stage == "scorer" else self.plan.epochs

    def _steps_by_shard(self, stage: Stage) -> list[int]:
        usual = min(self.trainer.network.usual_batch, max(32, self.examples.pairs // 100))
        size = SCORER_BATCH if stage == "scorer" else self.plan.batch or usual
        return [max(1, round(pairs / size / self.processes.count)) for pairs in self.examples.shards[stage]]

    def _batches(self, stage: Stage, first_step: int) -> Iterator[Batch]:
        """This process's, with one shard in memory at a time."""
        seed, step, steps = [self.plan.seed, stage == "scorer"], 0, self._steps_by_shard(stage)
        for epoch in count():
            for number in np.random.default_rng([*seed, 0, epoch]).permutation(len(steps)).tolist():
                if (step := step + steps[number]) <= first_step:
                    continue
                shard, order = self.examples.shard(stage, number), np.random.default_rng([*seed, 1, epoch, number])
                dealt = shard.deal(steps[number] * self.processes.count, order, scattered=stage == "scorer")
                for at, pairs in enumerate(dealt[self.processes.rank :: self.processes.count], step - steps[number]):
                    if at >= first_step:
                        random = np.random.default_rng([*seed, 2, at, self.processes.rank])
                        torch.manual_seed(random.integers(1 << 62))
                        yield shard.batch(pairs, random)

    def _note(self, stage: Stage, **values: float) -> None:
        if self.processes.leads:
            self.log.add(self.trainer.records[stage].steps, {f"{stage}/{name}": values[name] for name in values})

    def _save(self) -> None:
        if self.processes.leads:
            self.trainer.save(self.checkpoint, self.name)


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
