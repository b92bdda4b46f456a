"""What a bot knows: the model, index, taught answers and bans, taken up again whenever a writer changes them."""

import logging
from collections.abc import Collection
from contextlib import suppress
from typing import NamedTuple

from filelock import Timeout
from sqlalchemy import Engine

from otklik.bot import indexing
from otklik.bot.bans import Bans
from otklik.bot.characters import Cast
from otklik.bot.chooser import Chooser
from otklik.bot.faq.taught import Taught
from otklik.bot.mined_replies import MinedReplies
from otklik.bot.model_choice import model_in_use
from otklik.bot.situations import STARTER
from otklik.database import quick_rows
from otklik.errors import OtklikError, is_disk_full
from otklik.home import Home
from otklik.index import catalogue, gpu
from otklik.index.catalogue import BaseEntry
from otklik.index.searching import Searcher
from otklik.index.segment import Damaged
from otklik.progress import Progress
from otklik.ranker.model import Model

log = logging.getLogger(__name__)


class _Versions(NamedTuple):
    catalogue: tuple[int, int] | None
    teachings: int
    bannings: int


class Knowledge:
    """Not safe to share between threads."""

    model: Model
    cast: Cast
    chooser: Chooser
    bans: Bans

    def __init__(self, home: Home, engine: Engine, bases: Collection[str] | None, progress: Progress) -> None:
        self._home, self._engine, self._bases = home, engine, bases
        self._on_gpu = indexing.index_placement(home.settings.device).on_gpu
        self._loaded: _Versions | None = None
        self._searcher: Searcher | None = None
        while not self._loaded:
            try:
                self._catch_up(progress)
                self.refresh()
            except Damaged as damaged:
                damaged.path.unlink(missing_ok=True)

    def uses(self, base: str) -> bool:
        return self._bases is None or base in self._bases

    def refresh(self) -> None:
        [[(teachings, bannings)]] = quick_rows(self._engine, "SELECT teachings, bannings FROM identity")
        now = _Versions(catalogue.version(self._home.index), teachings, bannings)
        if now == (loaded := self._loaded):
            return
        if not loaded:
            self._load_index(None)
        elif now.catalogue != loaded.catalogue:
            try:
                self._load_index(self.model)
            except OtklikError as error:
                log.warning("Going on with the earlier index: %s", error)
        if not loaded or now.teachings != loaded.teachings:
            self._taught = Taught.of(self._home, self._engine)
        self.chooser = Chooser(self._home.settings, self._mined, self._taught, self.uses(STARTER))
        self.bans, self._loaded = Bans(self._engine), now

    def _catch_up(self, progress: Progress) -> None:
        """Finish the indexing of a run that was cut short. A run that is still going will do that itself."""
        try:
            with suppress(Timeout), self._home.write_lock.acquire(blocking=False):
                indexing.update_index(self._home, self._engine, progress=progress)
        except OSError as error:
            if not is_disk_full(error):
                raise
            log.warning("The index is behind the database, and there is no room to update it: %s", error.strerror)

    def _load_index(self, old: Model | None) -> None:
        version, folder = catalogue.version(self._home.index), model_in_use(self._home)
        model = old if old and old.folder == folder else Model(folder)
        index = catalogue.load(self._home.index, indexing.stamp(self._engine, model.card.id))
        try:
            self._searcher = self._opened([entry for base, entry in index.bases.items() if self.uses(base)])
        except Damaged:
            if catalogue.version(self._home.index) == version:
                raise
            self._load_index(old)  # a writer replaced the segments just now
        else:
            self.model, self._mined = model, MinedReplies(self._engine, model, self._searcher)
            self.cast = Cast(self._engine, model, self._home.settings, self._bases)

    def _opened(self, bases: list[BaseEntry]) -> Searcher:
        try:
            return Searcher(self._home.index, bases, self._on_gpu, self._searcher)
        except gpu.NoRoom as error:
            if self._home.settings.device == "gpu":
                raise
            log.warning("Searching on the CPU: %s", error)
            return Searcher(self._home.index, bases, earlier=self._searcher)
