"""Answering from the starter base: find the message's situation, then pick among its replies."""

from zlib import crc32

import numpy as np

from otklik.bot.conversation import Conversation
from otklik.bot.messages import Reply
from otklik.bot.persona import fill
from otklik.bot.situations import situations
from otklik.bot.trigrams import TrigramIndex
from otklik.bot.typos import TypoIndex
from otklik.ranker.model import Model
from otklik.settings import Persona
from otklik.text import wording

TYPO_MATCH = 0.7  # short of sure, because the «typo» may be a real word that a mined base knows


class StarterReplies:
    def __init__(self, model: Model, persona: Persona) -> None:
        self._situations = situations()
        self._replies = [[fill(reply, persona) for reply in situation.replies] for situation in self._situations]
        vectors = model.encode_lines([reply for replies in self._replies for reply in replies])[1]
        self._reply_vectors = np.split(vectors, np.cumsum(list(map(len, self._replies[:-1]))))
        groups = [situation.prompts for situation in self._situations]
        self._starts = np.cumsum([0, *map(len, groups[:-1])])
        self._prompts = model.encode_lines([prompt for group in groups for prompt in group])[0]
        sums = np.add.reduceat(self._prompts, self._starts)
        self._centres = sums / np.linalg.norm(sums, axis=1, keepdims=True)
        self._spelling = TrigramIndex(groups)
        self._exact = {wording(prompt): number for number, group in enumerate(groups) for prompt in group}
        self._exact.pop("", None)  # a prompt of punctuation alone has no wording to match
        self._typos = TypoIndex(self._exact)

    def match(self, conversation: Conversation) -> tuple[int, float]:
        """The likeliest situation and how well it matches, from 0 to 1."""
        if (number := self._exact.get(conversation.wording)) is not None:
            return number, 1.0
        vector = conversation.lone
        spelt_like_prompt, spelt_like_group, covered = self._spelling.compare(conversation.message)
        nearest_prompt = np.maximum.reduceat(0.7 * (self._prompts @ vector) + 0.3 * spelt_like_prompt, self._starts)
        whole_group = 0.7 * (self._centres @ vector) + 0.3 * spelt_like_group
        matches = 0.4 * nearest_prompt + 0.45 * whole_group + 0.15 * covered
        if (number := self._typos.get(conversation.wording)) is not None:
            matches[number] = max(matches[number], TYPO_MATCH)
        return int(matches.argmax()), float(np.clip(matches.max(), 0, 1))

    def reply(self, conversation: Conversation, number: int, match: float) -> Reply | None:
        """They all fit, so the towers' order is enough. None when the chat has had every one."""
        for row in np.argsort(-self._reply_vectors[number] @ conversation.whole, kind="stable").tolist():
            if not conversation.repeats(text := self._replies[number][row]):
                situation = self._situations[number]
                return Reply(text, f"starter:{crc32(situation.replies[row].encode()):08x}", match, situation.source)
        return None
