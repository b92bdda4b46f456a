"""A message with what came before it, and the replies that this rules out."""

from collections.abc import Sequence

from otklik.ranker.features import TURNS, stem
from otklik.ranker.model import Model, Vectors
from otklik.text import wording

ECHO_OVERLAP = 0.6  # of the stems in either line
_PERSONS = frozenset({"я", "ты", "мы", "вы"})  # an echo swaps them


class Conversation:
    def __init__(self, turns: Sequence[str], lone: Vectors, whole: Vectors) -> None:
        """`turns` end with the message; `lone` and `whole` are its vectors by itself and with the turns before."""
        self.message, self.context = turns[-1], turns[-TURNS:]
        self.lone, self.whole = lone, whole
        self.wording = wording(self.message)
        self._stems = _stems(self.message)
        self._last_said = {wording(turn): place for place, turn in enumerate(turns)}

    def last_said(self, text: str) -> int:
        """Where in the chat either side last said this; -1 if nobody has."""
        return self._last_said.get(wording(text), -1)

    def repeats(self, reply: str) -> bool:
        return self.last_said(reply) >= 0

    def echoes(self, reply: str) -> bool:
        """«Ты сдал экзамен?» and «Экзамен?» echo «я сдал экзамен», but «Кофе.» answers «чай или кофе?»."""
        stems = _stems(reply)
        if "?" in reply and stems <= self._stems:
            return True
        overlap = len(stems & self._stems) >= ECHO_OVERLAP * len(stems | self._stems)
        return self.repeats(reply) or (overlap and len(stems) > 1)


def encode_conversations(model: Model, chats: Sequence[Sequence[str]]) -> list[Conversation]:
    contexts = [turns[-count:] for turns in chats for count in (1, TURNS)]
    vectors = model.encode_contexts(contexts).reshape(len(chats), 2, -1)
    return [Conversation(turns, lone, whole) for turns, (lone, whole) in zip(chats, vectors, strict=True)]


def _stems(text: str) -> set[str]:
    return set(map(stem, wording(text).split())) - _PERSONS
