"""What goes into the bot and what comes out."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

Kind = Literal["taught", "clarify", "small_talk", "guarded", "fallback"]


@dataclass(frozen=True, slots=True)
class Message:
    """One item for `Bot.reply_many`; the first fields are the arguments of `Bot.reply`."""

    text: str
    chat: str | None = None
    history: Sequence[str] | None = None
    sender: str | None = None  # who wrote it, where a chat has several people, so that each can be forgotten
    unasked: bool = False  # overheard: if the reply is a fallback, it won't be said, and nothing is stored


@dataclass(frozen=True, slots=True)
class Reply:
    text: str
    id: str  # "mined:<row id>", "starter:<hash>" or "fallback:<hash>"
    score: float  # 0 to 1: how closely the message matches what this reply was written or said in answer to
    source: str  # "book.txt:120", "starter/greetings.yaml" or "fallback"
    kind: Kind = "small_talk"
    options: tuple[str, ...] = ()
