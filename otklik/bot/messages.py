"""What goes into the bot and what comes out."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

Kind = Literal["taught", "clarify", "small_talk", "guarded", "fallback"]


@dataclass(frozen=True, slots=True)
class Message:
    """One item for `Bot.reply_many`; the fields are the arguments of `Bot.reply`."""

    text: str
    chat: str | None = None
    history: Sequence[str] | None = None


@dataclass(frozen=True, slots=True)
class Reply:
    text: str
    id: str  # "mined:<row id>", "starter:<hash>" or "fallback:<hash>"
    score: float  # 0 to 1: how closely the message matches what this reply was written or said in answer to
    source: str  # "book.txt:120", "starter/greetings.yaml" or "fallback"
    kind: Kind = "small_talk"
    options: tuple[str, ...] = ()
