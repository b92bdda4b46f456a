"""Chats' turns. The database holds them, so servers share them and memory doesn't grow; a thread writes in batches."""

import logging
import threading
import time
from collections.abc import Sequence
from itertools import takewhile
from typing import Literal, NamedTuple

from sqlalchemy import Engine, delete, func, insert, select, update
from sqlalchemy.exc import DBAPIError

from otklik.bot.messages import Reply
from otklik.database import erase_traces, first_line, quick_rows
from otklik.schema import exchanges

REMEMBERED = 100  # exchanges of a chat in which no reply is repeated
FLUSH_SECONDS = 0.1
RETRY_SECONDS = 1.0
MOST_UNSAVED = 50_000  # exchanges; while the database takes none, older ones are dropped
EXPIRY_SECONDS = 600  # between deletions of what has expired; reading skips it from the start

_RESET = "reset"
_RECENT = f"SELECT time, message, reply, kind, sender FROM exchanges WHERE chat = ? ORDER BY id DESC LIMIT {REMEMBERED}"

log = logging.getLogger(__name__)


class _Exchange(NamedTuple):
    time: float
    message: str
    reply: str
    kind: str
    sender: str | None
    reply_id: str
    chat: str


class Said(NamedTuple):
    turns: list[str]  # the users' and the bot's, oldest first
    senders: list[str | None]  # of each user's turn


class History:
    """Safe to share between threads. Only `add` and `reset` never wait for the database."""

    def __init__(self, engine: Engine, days: float) -> None:
        self._engine, self._lifetime = engine, days * 86_400 or float("inf")
        self._unwritten: list[_Exchange] = []
        self._write_lock, self._closing = threading.Lock(), threading.Event()
        self._writer = threading.Thread(target=self._write_now_and_then, name="otklik-history", daemon=True)
        self._writer.start()

    def turns(self, chats: Sequence[str]) -> dict[str, Said]:
        """For each chat, what was said since its last reset."""
        if not chats:
            return {}
        unwritten = self._unwritten[:]  # copied before reading, so that a row on its way is seen twice and never missed
        stored = quick_rows(self._engine, _RECENT, [(chat,) for chat in chats])
        newest_first = {chat: list(rows) for chat, rows in zip(chats, stored, strict=True)}
        for row in unwritten:
            if row.chat in newest_first and row[:5] not in newest_first[row.chat]:
                newest_first[row.chat].insert(0, row[:5])
        oldest, turns = time.time() - self._lifetime, {}
        for chat, rows in newest_first.items():
            live = list(takewhile(lambda row: row[3] != _RESET and row[0] > oldest, rows[:REMEMBERED]))
            turns[chat] = Said([turn for row in live[::-1] for turn in row[1:3]], [row[4] for row in live[::-1]])
        return turns

    def add(self, chat: str, sender: str | None, message: str, reply: Reply) -> None:
        self._unwritten.append(_Exchange(time.time(), message, reply.text, reply.kind, sender, reply.id, chat))

    def reset(self, chat: str, sender: str | None = None) -> None:
        """Start the chat afresh. What was said stays stored until it expires."""
        self._unwritten.append(_Exchange(time.time(), "", "", _RESET, sender, "", chat))

    def rate(self, chat: str, reply_id: str | None, rating: Literal[1, -1] | None) -> bool:
        """Rate the chat's latest reply, or the latest with this id. False if there is none."""
        self.flush()
        latest = select(func.max(exchanges.c.id)).where(exchanges.c.chat == chat, exchanges.c.kind != _RESET)
        if reply_id is not None:
            latest = latest.where(exchanges.c.reply_id == reply_id)
        with self._engine.begin() as connection:
            rated = update(exchanges).where(exchanges.c.id == latest.scalar_subquery()).values(rating=rating)
            return bool(connection.execute(rated).rowcount)

    def forget(self, *, chat: str | None = None, sender: str | None = None) -> None:
        """Erase a chat, or what one sender wrote in every chat, with the replies to it."""
        if (chat is None) == (sender is None):
            raise ValueError("give either chat or sender")
        self.flush()
        with self._engine.begin() as connection:
            connection.execute(
                delete(exchanges).where(exchanges.c.chat == chat if sender is None else exchanges.c.sender == sender)
            )
        erase_traces(self._engine)

    def rename(self, chat: str, new_name: str) -> None:
        self.flush()
        with self._engine.begin() as connection:
            connection.execute(update(exchanges).filter_by(chat=chat).values(chat=new_name))

    def flush(self) -> None:
        with self._write_lock:
            if rows := self._unwritten[:]:
                with self._engine.begin() as connection:
                    connection.execute(insert(exchanges), [row._asdict() for row in rows])
                del self._unwritten[: len(rows)]

    def close(self) -> None:
        self._closing.set()
        self._writer.join()
        try:
            self.flush()
        except DBAPIError as error:
            log.warning("The last of the chat history is lost: %s", first_line(error))

    def _expire(self) -> None:
        expired = exchanges.c.time < max(0, time.time() - self._lifetime)
        with self._engine.begin() as connection:
            # Looked for first, because a delete would wait for a miner even with nothing to do.
            if connection.scalar(select(exchanges.c.id).where(expired).limit(1)):
                connection.execute(delete(exchanges).where(expired))

    def _write_now_and_then(self) -> None:
        expire_at, pause = 0.0, FLUSH_SECONDS
        while not self._closing.wait(pause):
            try:
                self.flush()
                if time.monotonic() >= expire_at:
                    self._expire()
                    expire_at = time.monotonic() + min(EXPIRY_SECONDS, self._lifetime)
                if pause != FLUSH_SECONDS:
                    log.info("Chat history is being saved again")
                pause = FLUSH_SECONDS
            except DBAPIError as error:
                if pause == FLUSH_SECONDS:
                    log.warning("Chat history is not saved yet, and will be tried again: %s", first_line(error))
                pause = RETRY_SECONDS
                with self._write_lock:
                    del self._unwritten[:-MOST_UNSAVED]
