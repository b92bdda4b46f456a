"""A message with what came before it, and the replies that this rules out."""

import random
from collections.abc import Sequence
from functools import cached_property, lru_cache
from zlib import crc32

from otklik.bot.bans import Bans
from otklik.bot.characters import Speaker
from otklik.bot.keyboard import as_meant
from otklik.bot.messages import Candidate
from otklik.bot.understanding import Understood, understand
from otklik.bot.user_name import user_name
from otklik.ranker.features import TURNS
from otklik.text import stem, wording

ECHO_OVERLAP = 0.6  # of the stems in either line
REPEAT_OVERLAP = 0.75
MOST_QUESTIONS_IN_A_ROW = 2
_PERSONS = frozenset({"я", "ты", "мы", "вы"})  # an echo swaps them


class Conversation:
    def __init__(
        self, turns: Sequence[str], own_messages: Sequence[int], speaker: Speaker, bans: Bans, seed: int | None
    ) -> None:
        """`turns` end with the message. `own_messages` are the places of its sender's, where a chat has several."""
        self.turns, self._own_messages, self.speaker, self._seed = turns, own_messages, speaker, seed
        self.bans = bans
        self.context = list(map(as_meant, turns[-TURNS:]))
        self.message = self.context[-1]
        self.considered: list[Candidate] = []
        self._last_said = {wording(turn): place for place, turn in enumerate(turns)}

    def understood(self, turns_ago: int = 0) -> Understood | None:
        return understand([self.turns[-1 - turns_ago]])[0] if turns_ago < len(self.turns) else None

    @cached_property
    def user_name(self) -> str:
        return user_name(
            [(self.turns[at - 1] if at else "", self.turns[at]) for at in self._own_messages], self.speaker.persona.name
        )

    @cached_property
    def asked_enough(self) -> bool:
        return sum("?" in turn for turn in self.turns[-2::-2][:MOST_QUESTIONS_IN_A_ROW]) == MOST_QUESTIONS_IN_A_ROW

    def shuffled(self, choices: Sequence[str]) -> list[str]:
        """The same for the same seed and conversation, if there is a seed."""
        if self._seed is None:
            return random.sample(choices, len(choices))
        state = crc32(repr((self._seed, len(self.turns), self.context)).encode())
        return sorted(choices, key=lambda choice: (crc32(choice.encode()) ^ state) * 2654435761 % 4294967291)

    def last_said(self, text: str) -> int:
        """Where in the chat either side last said this; -1 if nobody has."""
        return self._last_said.get(wording(text), -1)

    def repeats(self, reply: str) -> bool:
        """What anybody has said, or nearly what the bot has."""
        if self.last_said(reply) >= 0:
            return True
        stems = _stems(reply)
        return len(stems) > 1 and any(
            _overlap(stems, said, REPEAT_OVERLAP) or (len(stems) > 2 and stems <= said) for said in self._bot_stems
        )

    def echoes(self, reply: str) -> bool:
        """«Ты сдал экзамен?» and «Экзамен?» echo «я сдал экзамен», but «Кофе.» answers «чай или кофе?»."""
        stems, asked = _stems(reply), _stems(self.message)
        if "?" in reply and stems <= asked:
            return True
        return stems == asked or (len(stems) > 1 and _overlap(stems, asked, ECHO_OVERLAP))

    @cached_property
    def _bot_stems(self) -> list[frozenset[str]]:
        return list(map(_stems, self.turns[-2::-2]))


def _overlap(one: frozenset[str], other: frozenset[str], share: float) -> bool:
    shared = len(one & other)
    return shared >= share * (len(one) + len(other) - shared)


@lru_cache(maxsize=4096)
def _stems(text: str) -> frozenset[str]:
    return frozenset(map(stem, wording(text).split())) - _PERSONS
