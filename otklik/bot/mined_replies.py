"""Answering from the mined bases: fetch candidates, drop those that the speaker can't say here, score the rest."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from sqlalchemy import Engine

from otklik.bot.conversation import Conversation
from otklik.bot.manner import refit
from otklik.bot.messages import Candidate, Reply
from otklik.bot.situation_index import situation_index
from otklik.bot.understanding import understand
from otklik.corpus_tools.reading import Pair, pairs_by_id
from otklik.corpus_tools.voice import Voice
from otklik.index.searching import Searcher
from otklik.ranker.features import TURNS
from otklik.ranker.graphs import Vectors
from otklik.ranker.meaning import meanings
from otklik.ranker.model import Model
from otklik.text import wording

FETCHED = (16, 512)  # the second try is for a chat that has used up the nearest lines
SCORED = 6
EARLIER_TURNS_WEIGHT = 0.3  # in the search; the last message matters most
MATCH_WEIGHT = 30.0  # logits for each unit of likeness between the message and a stored prompt
RISKY_LINE = 0.8  # the guard reads a reply too, as a second check
ABOUT_PERSONA = 0.7  # a stored prompt this near to a question about the persona was answered by somebody else

_NEVER_REFITTED = {
    Voice.ABOUT_SELF.value: "about its speaker",
    Voice.LISTENERS_GENDER.value: "guesses the user's gender",
}


@dataclass(slots=True)
class _Found:
    pair: Pair
    candidate: Candidate


class MinedReplies:
    def __init__(self, engine: Engine, model: Model, searcher: Searcher) -> None:
        self._engine, self._model, self._searcher = engine, model, searcher
        self.lines = searcher.size

    def replies(self, conversations: Sequence[Conversation]) -> dict[Conversation, Reply]:
        """For those of the conversations that have any usable candidate."""
        if not (asking := [each for each in conversations if self.lines or each.speaker.lines]):
            return {}
        contexts = list(dict.fromkeys(tuple(each.context[-count:]) for each in asking for count in (1, TURNS)))
        vectors = dict(zip(contexts, self._model.encode_contexts(contexts), strict=True))
        lone, whole = ({each: vectors[tuple(each.context[-count:])] for each in asking} for count in (1, TURNS))
        found = self._usable({each: lone[each] + EARLIER_TURNS_WEIGHT * (whole[each] - lone[each]) for each in asking})
        if not found:
            return {}
        _read_closely(found)
        texts = [[each.candidate.text for each in usable] for usable in found.values()]
        logits = self._model.score_many(
            [each.context for each in found], texts, np.array([whole[each] for each in found])
        )
        best = {
            each: _best(usable, stages.sum(0)) for (each, usable), stages in zip(found.items(), logits, strict=True)
        }
        return {each: reply for each, reply in best.items() if reply}

    def _usable(self, queries: dict[Conversation, Vectors]) -> dict[Conversation, list[_Found]]:
        found: dict[Conversation, list[_Found]] = {}
        for width in FETCHED:
            if not queries:
                break
            fetched = self._fetch(queries, width)
            found |= {each: usable for each, pairs in fetched.items() if (usable := _sayable(each, pairs))}
            queries = {each: query for each, query in queries.items() if each not in found and fetched[each]}
        return found

    def _fetch(self, queries: dict[Conversation, Vectors], width: int) -> dict[Conversation, list[Pair]]:
        """A character's lines are looked up too, so that one erased a moment ago isn't said."""
        hits = {each: each.speaker.nearest(query, width) for each, query in queries.items() if each.speaker.lines}
        if rest := [each for each in queries if each not in hits]:
            hits |= zip(
                rest, map(list, self._searcher.search(np.array([queries[each] for each in rest]), width)), strict=True
            )
        pairs = pairs_by_id(self._engine, {id for ids in hits.values() for id in ids})
        return {each: [pairs[id] for id in ids if id in pairs] for each, ids in hits.items()}


def _sayable(conversation: Conversation, pairs: list[Pair]) -> list[_Found]:
    usable: dict[tuple[str, str], _Found] = {}
    for pair in pairs:
        if (key := (wording(pair.prompt), wording(pair.text))) in usable:
            continue
        text, objection = _as_said(conversation, pair)
        conversation.considered.append(Candidate(text, f"{pair.source}:{pair.line}", pair.prompt, dropped=objection))
        if not objection:
            usable[key] = _Found(pair, conversation.considered[-1])
            if len(usable) == SCORED:
                break
    return list(usable.values())


def _as_said(conversation: Conversation, pair: Pair) -> tuple[str, str]:
    """The line as the speaker would say it, and why they won't."""
    text = pair.text
    if wrong := pair.voice & conversation.speaker.wrong_voice:
        for voice, objection in _NEVER_REFITTED.items():
            if wrong & voice:
                return text, objection
        if not (text := refit(text, wrong) or ""):
            return pair.text, "wrong gender or form of address"
    if conversation.bans.forbid(text, pair.text):
        return text, "banned"
    if "?" in text and conversation.asked_enough:
        return text, "one question too many"
    return text, "repeat" if conversation.repeats(text) else "echo" if conversation.echoes(text) else ""


def _read_closely(found: dict[Conversation, list[_Found]]) -> None:
    """Score each candidate by how like the message its stored prompt is, and drop any that meaning rules out."""
    texts = (text for usable in found.values() for each in usable for text in (each.pair.prompt, each.pair.text))
    rows = {text: row for row, text in enumerate(dict.fromkeys(texts))}
    meant = meanings(list(rows))
    about_persona, risks = situation_index().nearness_to_persona(meant.vectors).tolist(), meant.risks.sum(1).tolist()
    messages = understand([each.turns[-1] for each in found])
    for (conversation, usable), message in zip(found.items(), messages, strict=True):
        for each in usable:
            row, same = rows[each.pair.prompt], wording(each.pair.prompt) == wording(conversation.message) != ""
            likeness = float(meant.vectors[row] @ message.whole.vector)
            each.candidate.score = 1.0 if same else min(max(likeness, 0.0), 0.99)
            if about_persona[row] >= ABOUT_PERSONA and conversation.speaker.wrong_voice & Voice.ABOUT_SELF.value:
                each.candidate.dropped = "answered a question about its speaker"
            elif risks[rows[each.pair.text]] >= RISKY_LINE:
                each.candidate.dropped = "guarded"


def _best(usable: list[_Found], logits: Vectors) -> Reply | None:
    totals = [
        logit + MATCH_WEIGHT * (each.candidate.score or 0) for each, logit in zip(usable, logits.tolist(), strict=True)
    ]
    if not (rows := [row for row, each in enumerate(usable) if not each.candidate.dropped]):
        return None
    best = usable[max(rows, key=totals.__getitem__)]
    return Reply(best.candidate.text, f"mined:{best.pair.id}", best.candidate.score or 0.0, best.candidate.source)
