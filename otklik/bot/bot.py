"""The public `Bot`: one home's model, bases and chats."""

import os
import threading
import weakref
from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from typing import Self, TypeVar

from filelock import Timeout
from sqlalchemy import Engine

from otklik.bot import indexing
from otklik.bot.chooser import Chooser
from otklik.bot.history import REMEMBERED, History
from otklik.bot.messages import Message, Reply
from otklik.bot.mined_replies import MinedReplies
from otklik.bot.model_choice import model_in_use
from otklik.bot.situations import STARTER
from otklik.bot.starter_replies import StarterReplies
from otklik.corpus_tools.reading import check_bases
from otklik.database import open_database
from otklik.errors import OtklikError
from otklik.home import Home
from otklik.index import catalogue
from otklik.index.searching import Searcher
from otklik.progress import Progress, silent
from otklik.ranker.model import Model
from otklik.text import clean

LONGEST_MESSAGE = 4096  # characters; the rest of a longer one is neither read nor stored
LONGEST_CHAT_NAME = 200
_BATCH = 64

T = TypeVar("T")


class Bot:
    """Made by `Bot.open`. It can be shared between threads, which take turns."""

    def __init__(self, home: Home, engine: Engine, bases: Collection[str] | None, progress: Progress) -> None:
        self.home, self.persona = home, home.settings.persona
        self.engine, self._bases = engine, bases
        self._lock = threading.Lock()
        self._catch_up(progress)
        self._loaded_version = self._index_version()
        self._chooser = self._load(None)
        self.history = History(engine, home.settings.history.days)
        self._finish = weakref.finalize(self, _close, self.history, engine)  # also runs when the program exits

    @classmethod
    def open(
        cls,
        home: str | os.PathLike[str] | None = None,
        *,
        bases: Collection[str] | None = None,
        progress: Progress = silent,
    ) -> Self:
        """Open a home, which is created if it is missing. `bases` limits the bot to these; "starter" is one."""
        place = Home(home)
        engine = open_database(place.database_url)
        try:
            if bases is not None:
                bases = {bases} if isinstance(bases, str) else set(bases)
                check_bases(engine, bases, also=[STARTER])
            return cls(place, engine, bases, progress)
        except BaseException:
            engine.dispose()
            raise

    def reply(self, text: str, chat: str | None = None, *, history: Sequence[str] | None = None) -> Reply:
        """With `chat`, the bot keeps the history. With `history` (oldest first) or neither, it stores nothing."""
        return self.reply_many([Message(text, chat, history)])[0]

    def reply_many(self, messages: Iterable[str | Message]) -> list[Reply]:
        """What `reply` would give for each in turn."""
        checked = [_checked(message) for message in _not_a_string(messages, "messages")]
        replies: list[Reply] = []
        with self._lock:
            self._refresh()
            batch: list[Message] = []
            for message in checked:
                follows_up = message.chat is not None and any(message.chat == other.chat for other in batch)
                if follows_up or len(batch) == _BATCH:
                    replies += self._answer(batch)
                    batch = []
                batch.append(message)
            return replies + self._answer(batch) if batch else replies

    def score(self, context: str | Sequence[str], replies: Sequence[str]) -> list[float]:
        """The model's score for each reply after these turns, oldest first. Higher fits better."""
        turns = [context] if isinstance(context, str) else context
        with self._lock:
            self._refresh()
            model = self._chooser.model
        scores: list[float] = model.score(_cleaned(turns), _cleaned(_not_a_string(replies, "replies"))).tolist()
        return scores

    def close(self) -> None:
        """Save the last of the chat history."""
        with self._lock:
            self._finish()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _answer(self, messages: list[Message]) -> list[Reply]:
        kept = self.history.turns([each.chat for each in messages if each.chat is not None])
        earlier = [(each.history or ()) if each.chat is None else kept[each.chat] for each in messages]
        replies = self._chooser.choose([[*turns, each.text] for turns, each in zip(earlier, messages, strict=True)])
        for message, reply in zip(messages, replies, strict=True):
            if message.chat is not None and not (message.unasked and reply.kind == "fallback"):
                self.history.add(message.chat, message.sender, message.text, reply)
        return replies

    def _catch_up(self, progress: Progress) -> None:
        """Finish the indexing of a run that was cut short. A run that is still going will do that itself."""
        with suppress(Timeout), self.home.write_lock.acquire(blocking=False):
            indexing.update_index(self.home, self.engine, progress=progress)

    def _refresh(self) -> None:
        if not self._finish.alive:
            raise OtklikError("this bot is closed: open it again with Bot.open")
        if (version := self._index_version()) != self._loaded_version:
            self._chooser = self._load(self._chooser)
            self._loaded_version = version

    def _index_version(self) -> tuple[int, int] | None:
        try:
            status = (self.home.index / catalogue.FILE).stat()
        except FileNotFoundError:
            return None
        return status.st_ino, status.st_mtime_ns

    def _load(self, old: Chooser | None) -> Chooser:
        version, folder = self._index_version(), model_in_use(self.home)
        if old and old.model.folder == folder:
            model, starter = old.model, old.starter
        else:
            model = Model(folder)
            starter = StarterReplies(model, self.persona) if self._uses(STARTER) else None
        index = catalogue.load(self.home.index, indexing.stamp(self.engine, model.card.id))
        try:
            searcher = Searcher(self.home.index, [entry for base, entry in index.bases.items() if self._uses(base)])
        except RuntimeError as error:
            if self._index_version() != version:  # a writer replaced the segments just now
                return self._load(old)
            raise OtklikError(f"the index is damaged; delete {self.home.index} and it will be rebuilt") from error
        return Chooser(model, self.persona, starter, MinedReplies(self.engine, model, searcher) if searcher else None)

    def _uses(self, base: str) -> bool:
        return self._bases is None or base in self._bases


def _close(history: History, engine: Engine) -> None:
    try:
        history.close()
    finally:
        engine.dispose()


def _not_a_string(items: Iterable[T], name: str) -> Iterable[T]:
    if isinstance(items, str):
        raise TypeError(f"{name} must be a list, not one string")
    return items


def _cleaned(texts: Iterable[str]) -> list[str]:
    return [clean(text[:LONGEST_MESSAGE]) for text in texts]


def _checked(message: str | Message) -> Message:
    message = message if isinstance(message, Message) else Message(message)
    if not isinstance(message.text, str):
        raise TypeError(f"a message must be a string, not {type(message.text).__name__}")
    if message.chat is not None and message.history is not None:
        raise ValueError("give either chat, for history that the bot keeps, or history, but not both")
    chat = None if message.chat is None else str(message.chat)
    if chat is not None and (len(chat) > LONGEST_CHAT_NAME or not chat.isprintable()):
        raise ValueError(f"a chat's name must be printable and at most {LONGEST_CHAT_NAME} characters long")
    history = list(_not_a_string(message.history or (), "history"))[-2 * REMEMBERED :]
    return Message(_cleaned([message.text])[0], chat, _cleaned(history), message.sender, message.unasked)
