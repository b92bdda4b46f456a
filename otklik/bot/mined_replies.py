"""Answering from the mined bases: fetch candidates from the index, drop the unusable, score the rest."""

from collections.abc import Sequence

import numpy as np
from sqlalchemy import Engine

from otklik.bot.conversation import Conversation
from otklik.bot.messages import Reply
from otklik.corpus_tools.reading import Pair, pairs_by_id
from otklik.index.searching import Searcher
from otklik.ranker.model import Model, Vectors
from otklik.text import wording

FETCHED = (32, 512)  # the second try is for a chat that has used up the nearest lines
SCORED = 16
EARLIER_TURNS_WEIGHT = 0.3  # in the search; the last message matters most
SEARCH_WEIGHT = 20.0  # logits for each unit of inner product
SAME_PROMPT_BONUS = 6.0  # logits


class MinedReplies:
    def __init__(self, engine: Engine, model: Model, searcher: Searcher) -> None:
        self._engine, self._model, self._searcher = engine, model, searcher

    def replies(self, conversations: Sequence[Conversation], lone: Vectors, whole: Vectors) -> list[Reply | None]:
        """`lone` and `whole` are the vectors of each message alone and with its earlier turns."""
        queries = (1 - EARLIER_TURNS_WEIGHT) * lone + EARLIER_TURNS_WEIGHT * whole
        chosen: dict[int, Pair] = {}
        waiting = list(range(len(conversations)))
        for width in FETCHED:
            if not waiting:
                break
            found = self._searcher.search(queries[waiting], width)
            pairs = pairs_by_id(self._engine, {id for hits in found for id in hits})
            for number, hits in zip(waiting, found, strict=True):
                if pair := self._choose(conversations[number], hits, pairs):
                    chosen[number] = pair
            waiting = [n for n, hits in zip(waiting, found, strict=True) if n not in chosen and len(hits) == width]
        return [self._reply(conversations[n], chosen[n], lone[n]) if n in chosen else None for n in range(len(lone))]

    def _choose(self, conversation: Conversation, hits: dict[int, float], pairs: dict[int, Pair]) -> Pair | None:
        usable: dict[str, Pair] = {}
        for pair in filter(None, map(pairs.get, hits)):
            if pair.text not in usable and not conversation.repeats(pair.text) and not conversation.echoes(pair.text):
                usable[pair.text] = pair
                if len(usable) == SCORED:
                    break
        if not usable:
            return None
        candidates = list(usable.values())
        bonuses = [
            SEARCH_WEIGHT * hits[pair.id] + SAME_PROMPT_BONUS * (wording(pair.prompt) == conversation.wording)
            for pair in candidates
        ]
        return candidates[int(np.argmax(self._model.score(conversation.context, list(usable)) + bonuses))]

    def _reply(self, conversation: Conversation, pair: Pair, vector: Vectors) -> Reply:
        same_prompt = wording(pair.prompt) == conversation.wording
        match = 1.0 if same_prompt else float(self._model.encode_contexts([[pair.prompt]])[0] @ vector)
        return Reply(pair.text, f"mined:{pair.id}", min(max(match, 0.0), 1.0), f"{pair.source}:{pair.line}")
