"""The public `Bot`: one home's model, bases and chats."""

import os
import threading
import weakref
from collections.abc import Collection, Iterable, Sequence
from contextlib import ExitStack
from typing import Self, TypeVar

from sqlalchemy import Engine

from otklik.bot.characters import Speaker
from otklik.bot.conversation import Conversation
from otklik.bot.faq.answering import OPTION_LENGTH
from otklik.bot.faq.entries import excerpt
from otklik.bot.following import Follower
from otklik.bot.history import REMEMBERED, History, Said
from otklik.bot.knowledge import Knowledge
from otklik.bot.messages import Explanation, Message, Reply
from otklik.bot.situation_index import situation_index
from otklik.bot.situations import STARTER
from otklik.corpus_tools.reading import check_bases
from otklik.database import open_database
from otklik.errors import OtklikError
from otklik.home import Home
from otklik.progress import Progress, silent
from otklik.settings import Persona
from otklik.text import clean

LONGEST_MESSAGE = 4096  # characters; the rest of a longer one is neither read nor stored
LONGEST_CHAT_NAME = 200
_BATCH = 64

T = TypeVar("T")


class Bot:
    """Made by `Bot.open`. It can be shared between threads, which take turns."""

    def __init__(self, home: Home, engine: Engine, bases: Collection[str] | None, progress: Progress) -> None:
        self.home, self.engine = home, engine
        self._lock = threading.Lock()
        self._knowledge = Knowledge(home, engine, bases, progress)
        situation_index()  # now, so that the first reply is as quick as any
        self.history = History(engine, home.settings.history.days)
        ending = ExitStack()
        ending.callback(engine.dispose)
        ending.callback(self.history.close)
        if home.settings.database.url:
            ending.callback(Follower(home, engine).close)
        self._finish = weakref.finalize(self, ending.close)  # also runs when the program exits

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

    def reply(
        self, text: str, chat: str | None = None, *, history: Sequence[str] | None = None, character: str | None = None
    ) -> Reply:
        """With `chat`, the bot keeps the history. With `history` (oldest first) or neither, it stores nothing.

        `character` is a mined speaker to answer as, in place of the one in the settings.
        """
        return self.reply_many([Message(text, chat, history, character=character)])[0]

    def reply_many(self, messages: Iterable[str | Message]) -> list[Reply]:
        """What `reply` would give for each in turn."""
        checked = [_checked(message) for message in _not_a_string(messages, "messages")]
        replies: list[Reply] = []
        with self._lock:
            self._refresh()
            for character in {message.character for message in checked}:
                self._knowledge.cast.speaker(character)  # an unknown one fails before anything is stored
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
            model = self._knowledge.model
        scores: list[float] = model.score(_cleaned(turns), _cleaned(_not_a_string(replies, "replies"))).tolist()
        return scores

    def why(self, text: str, *, history: Sequence[str] | None = None, character: str | None = None) -> Explanation:
        """A reply with the candidates that were considered for it. Nothing is stored."""
        with self._lock:
            self._refresh()
            conversation = self._conversation(_checked(Message(text, None, history, character=character)), None)
            [reply] = self._knowledge.chooser.choose([conversation])
        for each in conversation.considered:
            offered = reply.kind == "clarify" and excerpt(each.prompt, OPTION_LENGTH) in reply.options
            if not each.dropped and not offered and (each.text, each.source) != (reply.text, reply.source):
                each.dropped = (
                    "poor match" if reply.kind == "fallback" else "guarded" if reply.kind == "guarded" else "outranked"
                )
        return Explanation(reply, conversation.considered)

    def speaker(self, character: str | None = None) -> Speaker:
        """Who would answer. Raises `UnknownCharacter`."""
        with self._lock:
            self._refresh()
            return self._knowledge.cast.speaker(character)

    @property
    def persona(self) -> Persona:
        return self.speaker().persona

    def uses(self, base: str) -> bool:
        return self._knowledge.uses(base)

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
        replies = self._knowledge.chooser.choose(
            [self._conversation(each, None if each.chat is None else kept[each.chat]) for each in messages]
        )
        for message, reply in zip(messages, replies, strict=True):
            if message.chat is not None and not (message.unasked and reply.evades):
                self.history.add(message.chat, message.sender, message.text, reply)
        return replies

    def _conversation(self, message: Message, said: Said | None) -> Conversation:
        turns = [*(said.turns if said else message.history or ()), message.text]
        own = list(range(len(turns)))[::-2][::-1]
        if said:
            own = [
                at for at, sender in zip(own, [*said.senders, message.sender], strict=True) if sender == message.sender
            ]
        speaker = self._knowledge.cast.speaker(message.character)
        return Conversation(turns, own, speaker, self._knowledge.bans, self.home.settings.chat.seed)

    def _refresh(self) -> None:
        if not self._finish.alive:
            raise OtklikError("this bot is closed: open it again with Bot.open")
        self._knowledge.refresh()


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
    return Message(
        _cleaned([message.text])[0], chat, _cleaned(history), message.sender, message.unasked, message.character
    )
