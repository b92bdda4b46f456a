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

FETCHED = (12, 512)  # the second try is for a chat that has used up the nearest lines
SCORED = 8  # with twice as many, fewer than one choice in ten changes
EARLIER_TURNS_WEIGHT = 0.3  # in the search; the last message matters most
SEARCH_WEIGHT = 20.0  # logits for each unit of inner product
SAME_PROMPT_BONUS = 6.0  # logits


class MinedReplies:
    def __init__(self, engine: Engine, model: Model, searcher: Searcher) -> None:
        self._engine, self._model, self._searcher = engine, model, searcher

    def replies(self, conversations: Sequence[Conversation]) -> dict[Conversation, Reply]:
        """For those of the conversations that have any usable candidate."""
        if not (candidates := self._candidates(conversations)):
            return {}
        contexts, vectors = [each.context for each in candidates], np.array([each.whole for each in candidates])
        texts = [[pair.text for pair in pairs] for pairs in candidates.values()]
        winners = [
            list(pairs)[int(np.argmax(scores + list(pairs.values())))]
            for pairs, scores in zip(candidates.values(), self._model.score_many(contexts, texts, vectors), strict=True)
        ]
        prompts = self._model.encode_contexts([[pair.prompt] for pair in winners])
        return dict(zip(candidates, map(_reply, candidates, winners, prompts), strict=True))

    def _candidates(self, conversations: Sequence[Conversation]) -> dict[Conversation, dict[Pair, float]]:
        candidates: dict[Conversation, dict[Pair, float]] = {}
        waiting = list(conversations)
        for width in FETCHED:
            if not waiting:
                break
            queries = np.array([each.lone + EARLIER_TURNS_WEIGHT * (each.whole - each.lone) for each in waiting])
            found = dict(zip(waiting, self._searcher.search(queries, width), strict=True))
            pairs = pairs_by_id(self._engine, {id for hits in found.values() for id in hits})
            candidates |= {each: usable for each, hits in found.items() if (usable := _usable(each, hits, pairs))}
            waiting = [each for each, hits in found.items() if each not in candidates and len(hits) == width]
        return candidates


def _usable(conversation: Conversation, hits: dict[int, float], pairs: dict[int, Pair]) -> dict[Pair, float]:
    """The best hits that are neither repeats nor echoes, each with what the search adds to its score."""
    usable: dict[str, Pair] = {}
    for pair in filter(None, map(pairs.get, hits)):
        if pair.text not in usable and not conversation.repeats(pair.text) and not conversation.echoes(pair.text):
            usable[pair.text] = pair
            if len(usable) == SCORED:
                break
    return {
        pair: SEARCH_WEIGHT * hits[pair.id] + SAME_PROMPT_BONUS * _same_words(conversation, pair)
        for pair in usable.values()
    }


def _same_words(conversation: Conversation, pair: Pair) -> bool:
    return wording(pair.prompt) == conversation.wording != ""


def _reply(conversation: Conversation, pair: Pair, prompt: Vectors) -> Reply:
    match = 1.0 if _same_words(conversation, pair) else min(max(float(prompt @ conversation.lone), 0.0), 1.0)
    return Reply(pair.text, f"mined:{pair.id}", match, f"{pair.source}:{pair.line}")
