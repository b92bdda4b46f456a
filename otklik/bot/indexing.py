"""Keeping the index in step with the database and the model. Callers hold the home's write lock."""

from collections import defaultdict
from concurrent.futures import Executor
from functools import partial
from pathlib import Path
from typing import NamedTuple, Self

from sqlalchemy import Engine

from otklik.bot import model_choice
from otklik.bot.encoding import ECHO_WEIGHT, PROMPT_WEIGHT, Encoder
from otklik.corpus_tools import judging, reading
from otklik.corpus_tools.reading import Source
from otklik.device import Device, Placement, place
from otklik.home import Home
from otklik.index import catalogue, gpu, spans
from otklik.index.catalogue import BaseEntry, Catalogue
from otklik.index.spans import Spans
from otklik.index.updating import Update
from otklik.progress import Progress, silent
from otklik.ranker.model_folder import BUNDLED, read_card


class Wanted(NamedTuple):
    """What a base's part of the index should be."""

    ids: Spans
    vectors: int
    rules: str
    contents: dict[int, str]

    @classmethod
    def of(cls, sources: list[Source], rules: str) -> Self:
        ids, vectors = spans.union((each.start, each.stop) for each in sources), sum(each.sayable for each in sources)
        return cls(ids, vectors, rules, {each.start: each.digest[:12] for each in sources})

    def can_use(self, entry: BaseEntry) -> bool:
        """A database restored from a backup keeps its uuid, but goes on to give used ids to other lines."""
        end = max((each.ids[-1][1] for each in entry.segments), default=0)
        same_lines = all(entry.contents.get(start) == each for start, each in self.contents.items() if start < end)
        return same_lines and entry.stamp == self.rules


def stamp(engine: Engine, model_id: str) -> str:
    return f"database {reading.database_uuid(engine)}, model {model_id}, weights {PROMPT_WEIGHT} {ECHO_WEIGHT}"


def index_placement(device: Device) -> Placement:
    return place(device, gpu.obstacle)


def wanted_bases(engine: Engine) -> dict[str, Wanted]:
    by_base: defaultdict[str, list[Source]] = defaultdict(list)
    for source in reading.list_sources(engine):
        if source.sayable:
            by_base[source.base].append(source)
    rules = judging.wanted_rules(engine)
    return {base: Wanted.of(sources, rules[base]) for base, sources in by_base.items() if base in rules}


def is_current(index: Catalogue, wanted: dict[str, Wanted]) -> bool:
    return index.bases.keys() == wanted.keys() and all(
        entry.covered == wanted[base].ids and wanted[base].can_use(entry) for base, entry in index.bases.items()
    )


def update_index(
    home: Home, engine: Engine, executor: Executor | None = None, progress: Progress = silent, model: Path | None = None
) -> None:
    """Index what is new and drop what is gone. Given a model, move the home to it once its index is built.

    Bots search the old index until the new one is complete. A run that is cut short leaves a draft to go on from.
    """
    judging.judge_again(engine, executor, progress)
    wanted, folder = wanted_bases(engine), model or model_choice.model_in_use(home)
    if model or (wanted and folder == BUNDLED):
        folder = model = model_choice.keep_copy(home, folder)
    old = catalogue.load(home.index, stamp(engine, read_card(folder).id))
    if is_current(old, wanted) and not model:
        return

    device = home.settings.device
    encoder, on_gpu = Encoder(engine, folder, executor, device), index_placement(device).on_gpu
    started = old.bases | catalogue.load(home.index, old.stamp, catalogue.DRAFT).bases
    usable = {base: entry for base, entry in started.items() if base in wanted and wanted[base].can_use(entry)}
    new = Catalogue(old.stamp, dict(usable))
    for base, (ids, vectors, rules, contents) in wanted.items():
        update = Update(home.index, ids, vectors, encoder.batches, on_gpu, partial(progress, f"Indexing {base}"))
        for segments in update.steps(usable[base].segments if base in usable else []):
            new.bases[base] = BaseEntry(segments, spans.difference(catalogue.ids_of(segments), ids), rules, contents)
            catalogue.save(home.index, new, catalogue.DRAFT)
    if model:
        model_choice.mark_in_use(home, model)
    catalogue.publish(home.index, new)
