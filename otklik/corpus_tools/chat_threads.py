"""A Telegram chat's messages to dialogues, following reply links and pauses."""

from collections import OrderedDict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any

import msgspec
from msgspec import UNSET, Struct

from otklik.corpus_tools.dialogue import Dialogue, Turn, dialogue_of
from otklik.text import clean

GROUP_PAUSE = 300  # seconds after which a message with no reply link answers nothing
PERSONAL_PAUSE = 3600
REMEMBERED = 50_000  # messages that a reply link can reach back to
LONGEST_RUN = 20  # of one sender's messages that make one turn
_PERSONAL = frozenset({"phone", "email", "bank_card", "link", "text_link", "mention", "mention_name"})


class _Entity(Struct):
    type: str = ""
    text: str = ""


class _Message(Struct):
    id: int
    date: datetime
    type: str = "message"
    action: str = ""
    name: str | None = msgspec.field(name="from", default=None)
    from_id: str | int | None = None
    text: str | list[str | _Entity] | None = None
    reply_to_message_id: int | None = None
    reply_to_peer_id: Any = UNSET
    forwarded_from: Any = UNSET
    saved_from: Any = UNSET
    via_bot: Any = UNSET

    def turn(self) -> Turn | None:
        """None for a message with no words of its sender's own."""
        parts = self.text if isinstance(self.text, list) else [self.text or ""]
        text = clean("".join(part if isinstance(part, str) else part.text for part in parts))
        if (
            not text
            or self.from_id is None
            or any(each is not UNSET for each in (self.forwarded_from, self.saved_from, self.via_bot))
        ):
            return None
        personal = any(isinstance(part, _Entity) and part.type in _PERSONAL for part in parts)
        sender = f"telegram:{clean(str(self.from_id)).removeprefix('user')}"
        return Turn(text, clean(self.name or "") or None, self.id % 2**31, sender=sender, personal=personal)


@dataclass
class _Thread:
    runs: list[list[Turn]] = field(default_factory=list)  # each is one sender's consecutive messages
    time: float = 0

    def restart(self, *runs: list[Turn]) -> Iterator[Dialogue]:
        yield from dialogue_of(self.runs)
        self.runs = list(runs)


def dialogues(messages: Iterable[Any], is_personal: bool) -> Iterator[Dialogue]:
    """A message answers the one that it links to, or else the one before it in its forum topic, if that was recent."""
    threads: dict[int | None, _Thread] = {None: _Thread()}  # by topic
    known: OrderedDict[int, tuple[int | None, Turn | None]] = OrderedDict()  # each message's topic and words
    for raw in messages:
        message = msgspec.convert(raw, _Message, strict=False)
        if message.action == "topic_created":
            threads[message.id] = _Thread()
        if message.type == "service":
            continue
        link = message.reply_to_message_id if message.reply_to_peer_id is UNSET else -1
        # Every message in a topic that answers nothing else links to the topic itself.
        topic, answered = (link, None) if link is None or link in threads else known.get(link, (None, None))
        thread, turn, time = threads[topic], message.turn(), message.date.replace(tzinfo=UTC).timestamp()
        known[message.id] = topic, turn
        if len(known) > REMEMBERED:
            known.popitem(last=False)

        if link not in threads:
            if not (thread.runs and any(each is answered for each in thread.runs[-1])):
                yield from thread.restart(*([[answered]] if answered else []))
        elif time - thread.time > (PERSONAL_PAUSE if is_personal else GROUP_PAUSE):
            yield from thread.restart()
        thread.time = time
        if turn is None:
            yield from thread.restart()
        elif not thread.runs or thread.runs[-1][0].sender != turn.sender:
            thread.runs.append([turn])
        elif len(thread.runs[-1]) < LONGEST_RUN:
            thread.runs[-1].append(turn)
        else:
            yield from thread.restart([turn])
    for thread in threads.values():
        yield from thread.restart()
