"""Indexing, while a bot runs, the lines that other homes mine into the database that they share with it."""

import logging
import threading
from contextlib import suppress

from filelock import Timeout
from sqlalchemy import Engine
from sqlalchemy.exc import DBAPIError

from otklik.bot.indexing import update_index
from otklik.corpus_tools import judging
from otklik.database import quick_rows
from otklik.home import Home

LOOK_SECONDS = 1.0
RETRY_SECONDS = 60.0

_MINED = "SELECT next_turn_id, (SELECT count(*) FROM sources), name, judged_by FROM identity, bases ORDER BY bases.id"

log = logging.getLogger(__name__)


class _Stopped(Exception):
    pass


class Follower:
    def __init__(self, home: Home, engine: Engine) -> None:
        self._home, self._engine, self._stopping = home, engine, threading.Event()
        self._thread = threading.Thread(target=self._follow, name="otklik-follower", daemon=True)
        self._thread.start()

    def close(self) -> None:
        self._stopping.set()
        self._thread.join()

    def _follow(self) -> None:
        indexed = None
        while not self._stopping.wait(LOOK_SECONDS):
            # Another writer in this home, or a database that is away, is simply waited for. So is a base whose lines
            # are being judged: servers of two releases would otherwise undo each other's flags for ever.
            try:
                with suppress(Timeout, DBAPIError, _Stopped):
                    if (mined := quick_rows(self._engine, _MINED)) != indexed and not judging.stale(self._engine):
                        with self._home.write_lock.acquire(blocking=False):
                            update_index(self._home, self._engine, progress=self._stop_if_asked)
                        indexed = mined
            except Exception as error:  # the bot must go on answering, and this thread following
                log.warning("Newly mined lines are not indexed yet, and will be tried again: %s", error)
                self._stopping.wait(RETRY_SECONDS)

    def _stop_if_asked(self, step: str, done: int, total: int) -> None:
        if self._stopping.is_set():
            raise _Stopped
