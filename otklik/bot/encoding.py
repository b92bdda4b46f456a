"""Stored pairs to the vectors that the index holds: in this process, on workers, or on a GPU."""

from collections.abc import Iterator
from concurrent.futures import Executor
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, Self

import numpy as np
from sqlalchemy import Engine

from otklik.corpus_tools import reading
from otklik.corpus_tools.reading import Pair
from otklik.device import Device, Placement, place
from otklik.index import spans
from otklik.index.segment import Batch, Ids, Vectors
from otklik.index.spans import Spans
from otklik.ranker import cuda
from otklik.ranker.features import Texts, featurise
from otklik.ranker.model import Model
from otklik.workers import batched, run_in_order

if TYPE_CHECKING:
    from otklik.ranker.torch_encoder import TorchEncoder

# A pair's vector is its reply's, plus its prompt's, less its reply's taken as a prompt. One inner product with a
# message then rewards a fitting reply and a similar prompt, and penalises a reply that merely resembles the message.
PROMPT_WEIGHT = 1.5
ECHO_WEIGHT = 0.5

WORTH_WORKERS = 30_000  # turns
WORTH_GPU = 1_000_000  # turns; fewer are encoded sooner than torch starts
_TASK = 4096  # pairs


class Rows(NamedTuple):
    """Where pairs' prompts and replies are in a list of their distinct lines. Most replies are prompts too."""

    ids: Ids
    prompts: Ids
    replies: Ids

    @classmethod
    def of(cls, pairs: list[Pair]) -> tuple[Self, list[str]]:
        rows: dict[str, int] = {}
        places = [
            (pair.id, rows.setdefault(pair.prompt, len(rows)), rows.setdefault(pair.text, len(rows))) for pair in pairs
        ]
        return cls(*np.array(places, np.int64).T.copy()), list(rows)

    def batch(self, as_context: Vectors, as_reply: Vectors) -> Batch:
        vectors: Vectors = as_reply[self.replies] + PROMPT_WEIGHT * as_context[self.prompts]
        vectors -= ECHO_WEIGHT * as_context[self.replies]
        return self.ids, vectors


def pair_vectors(model: Model, pairs: list[Pair]) -> Vectors:
    rows, lines = Rows.of(pairs)
    return rows.batch(*model.encode_lines(lines))[1]


def encoding_placement(device: Device) -> Placement:
    return place(device, cuda.obstacle, optional=True)


@dataclass
class Encoder:
    engine: Engine
    model: Path
    executor: Executor | None = None
    device: Device = "cpu"

    def batches(self, ids: Spans) -> Iterator[Batch]:
        """The sayable pairs among these ids, in order. With a GPU, the workers only cut the lines into words."""
        tasks, turns = map(Rows.of, batched(reading.sayable_pairs(self.engine, ids), _TASK)), spans.size(ids)
        if turns > WORTH_GPU and self._on_card:
            for rows, lines in run_in_order(self.executor, _featurised, tasks):
                yield rows.batch(*self._on_card.encode_lines(lines))
        else:
            work = ((self.model, *task) for task in tasks)
            yield from run_in_order(self.executor, _encoded, work, small=turns <= WORTH_WORKERS)

    @cached_property
    def _on_card(self) -> "TorchEncoder | None":
        if not encoding_placement(self.device).on_gpu:
            return None
        from otklik.ranker.torch_encoder import TorchEncoder

        return TorchEncoder(self.model)


def _featurised(task: tuple[Rows, list[str]]) -> tuple[Rows, Texts]:
    return task[0], featurise(task[1])


def _encoded(task: tuple[Path, Rows, list[str]]) -> Batch:
    folder, rows, lines = task
    return rows.batch(*_model(folder).encode_lines(lines))


_model = lru_cache(maxsize=1)(Model)
