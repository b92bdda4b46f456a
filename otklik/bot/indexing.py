"""Keeping the index in step with the database and the model. Callers hold the home's write lock."""

from collections import defaultdict
from collections.abc import Iterator
from concurrent.futures import Executor
from functools import lru_cache, partial
from pathlib import Path

import numpy as np
from msgspec.structs import replace
from sqlalchemy import Engine

from otklik.bot import model_choice
from otklik.corpus_tools import judging, reading
from otklik.home import Home
from otklik.index import catalogue, spans, updating
from otklik.index.catalogue import BaseEntry, Catalogue
from otklik.index.segment import Batch, Vectors
from otklik.index.spans import Spans
from otklik.progress import Progress, silent
from otklik.ranker.model import Model
from otklik.ranker.model_folder import BUNDLED, read_card
from otklik.workers import batched, run_in_order

# A pair's vector is its reply's, plus its prompt's, less its reply's taken as a prompt. One inner product with a
# message then rewards a fitting reply and a similar prompt, and penalises a reply that merely resembles the message.
PROMPT_WEIGHT = 1.5
ECHO_WEIGHT = 0.5

WORTH_WORKERS = 50_000  # turns
_TASK = 4096  # pairs


def stamp(engine: Engine, model_id: str) -> str:
    return f"database {reading.database_uuid(engine)}, model {model_id}, weights {PROMPT_WEIGHT} {ECHO_WEIGHT}"


def wanted_spans(engine: Engine) -> dict[str, Spans]:
    by_base: defaultdict[str, Spans] = defaultdict(list)
    for source in reading.list_sources(engine):
        if source.sayable:
            by_base[source.base].append((source.start, source.stop))
    return {base: spans.union(each) for base, each in by_base.items()}


def is_current(index: Catalogue, wanted: dict[str, Spans], rules: dict[str, str]) -> bool:
    built = {base: (entry.covered, entry.stamp) for base, entry in index.bases.items()}
    return built == {base: (ids, rules[base]) for base, ids in wanted.items()}


def update_index(
    home: Home, engine: Engine, executor: Executor | None = None, progress: Progress = silent, model: Path | None = None
) -> None:
    """Index what is new and drop what is gone. Given a model, move the home to it once its index is built."""
    judging.judge_again(engine, executor, progress)
    wanted, rules = wanted_spans(engine), judging.wanted_rules(engine)
    folder = model or model_choice.model_in_use(home)
    if model or (wanted and folder == BUNDLED):
        folder = model = model_choice.keep_copy(home, folder)
    old = catalogue.load(home.index, stamp(engine, read_card(folder).id))
    if is_current(old, wanted, rules) and not model:
        return

    def encode(base: str, ids: Spans) -> Iterator[Batch]:
        total = spans.size(ids)
        tasks = (
            (folder, [pair.id for pair in pairs], [pair.prompt for pair in pairs], [pair.text for pair in pairs])
            for pairs in batched(reading.sayable_pairs(engine, ids), _TASK)
        )
        for batch in run_in_order(executor if total > WORTH_WORKERS else None, encode_pairs, tasks):
            yield batch
            progress(f"Indexing {base}", total - spans.size(spans.difference(ids, [(0, int(batch[0][-1]))])), total)

    bases = {}
    for base, ids in wanted.items():
        entry = old.bases[base] if base in old.bases and old.bases[base].stamp == rules[base] else BaseEntry()
        bases[base] = replace(updating.update(home.index, entry, ids, partial(encode, base)), stamp=rules[base])
    if model:
        model_choice.mark_in_use(home, model)
    catalogue.save(home.index, Catalogue(old.stamp, bases))


def encode_pairs(task: tuple[Path, list[int], list[str], list[str]]) -> Batch:
    folder, ids, prompts, replies = task
    return np.array(ids, np.int64), pair_vectors(_model(folder), prompts, replies)


def pair_vectors(model: Model, prompts: list[str], replies: list[str]) -> Vectors:
    rows = {line: row for row, line in enumerate(dict.fromkeys(prompts + replies))}  # most replies are prompts too
    as_context, as_reply = model.encode_lines(list(rows))
    prompt_rows, reply_rows = [rows[line] for line in prompts], [rows[line] for line in replies]
    vectors: Vectors = as_reply[reply_rows] + PROMPT_WEIGHT * as_context[prompt_rows]
    vectors -= ECHO_WEIGHT * as_context[reply_rows]
    return vectors


_model = lru_cache(maxsize=1)(Model)
