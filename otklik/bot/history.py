"""Each chat's recent turns: read from memory, written to the database in batches by a thread."""

import logging
import threading
import time
from collections import OrderedDict, deque

from sqlalchemy import Engine, insert, select
from sqlalchemy.exc import DBAPIError

from otklik.bot.messages import Reply
from otklik.database import first_line
from otklik.schema import exchanges

REMEMBERED = 100  # exchanges of a chat in which no reply is repeated
CHATS_IN_MEMORY = 10_000
FLUSH_SECONDS = 0.5

log = logging.getLogger(__name__)


class History:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._chats: OrderedDict[str, deque[str]] = OrderedDict()
        self._unwritten: list[dict[str, str | float]] = []
        self._unwritten_chats: set[str] = set()
        self._lock, self._write_lock, self._closing = threading.Lock(), threading.Lock(), threading.Event()
        self._writer = threading.Thread(target=self._write_now_and_then, name="otklik-history", daemon=True)
        self._writer.start()

    def turns(self, chat: str) -> list[str]:
        """Oldest first, the user's and the bot's in turn."""
        return list(self._recent(chat))

    def add(self, chat: str, message: str, reply: Reply) -> None:
        self._recent(chat).extend((message, reply.text))
        row: dict[str, str | float] = {"chat": chat, "time": time.time(), "message": message}
        with self._lock:
            self._unwritten.append(row | {"reply": reply.text, "reply_id": reply.id, "kind": reply.kind})
            self._unwritten_chats.add(chat)

    def flush(self) -> None:
        with self._write_lock:
            if not (rows := self._unwritten[:]):
                return
            with self._engine.begin() as connection:
                connection.execute(insert(exchanges), rows)
            with self._lock:
                del self._unwritten[: len(rows)]
                self._unwritten_chats = {str(row["chat"]) for row in self._unwritten}

    def close(self) -> None:
        self._closing.set()
        self._writer.join()
        self.flush()

    def _recent(self, chat: str) -> deque[str]:
        if chat not in self._chats:
            if chat in self._unwritten_chats:
                self.flush()
            query = select(exchanges.c.message, exchanges.c.reply).filter_by(chat=chat)
            with self._engine.connect() as connection:
                rows = connection.execute(query.order_by(exchanges.c.id.desc()).limit(REMEMBERED)).all()
            self._chats[chat] = deque((turn for row in reversed(rows) for turn in row), 2 * REMEMBERED)
            if len(self._chats) > CHATS_IN_MEMORY:
                self._chats.popitem(last=False)
        self._chats.move_to_end(chat)
        return self._chats[chat]

    def _write_now_and_then(self) -> None:
        while not self._closing.wait(FLUSH_SECONDS):
            try:
                self.flush()
            except DBAPIError as error:
                log.warning("Chat history is not saved yet, and will be tried again: %s", first_line(error))
