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
    unasked: bool = False  # overheard: if the reply is no answer, it won't be said, and nothing is stored
    character: str | None = None  # a mined speaker to answer as; "" for the bot's own persona


@dataclass(frozen=True, slots=True)
class Reply:
    text: str
    id: str  # "mined:<row id>", "taught:<topic>", or "starter:", "clarify:", "guard:" or "fallback:" with a hash
    score: float  # 0 to 1: how closely the message matches what this reply was written or said in answer to
    source: str  # "book.txt:120", "starter/greetings.yaml", "faq.csv, row 3", "guard/politics" or "fallback"
    kind: Kind = "small_talk"
    options: tuple[str, ...] = ()

    @property
    def evades(self) -> bool:
        """Not worth saying when nobody asked."""
        return self.kind in ("fallback", "guarded", "clarify")


@dataclass(slots=True)
class Candidate:
    """A reply that was considered."""

    text: str
    source: str
    prompt: str  # what it was written or said in answer to
    score: float | None = None  # as in `Reply`; None if it was dropped before it had one
    dropped: str = ""  # the rule that dropped it


@dataclass(frozen=True, slots=True)
class Explanation:
    reply: Reply
    candidates: list[Candidate]
