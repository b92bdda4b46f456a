"""Answering from the mined bases: fetch candidates, drop those that the speaker can't say here, score the rest.

The cheap tests come first. Most searches end when no stored prompt turns out to be like the message.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial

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
CONSIDERED = 8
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

    @property
    def live(self) -> bool:
        return not self.candidate.dropped


_Shortlists = dict[Conversation, list[_Found]]


class MinedReplies:
    def __init__(self, engine: Engine, model: Model, searcher: Searcher) -> None:
        self._engine, self._model, self._searcher = engine, model, searcher
        self.lines = searcher.size

    def replies(self, bars: Mapping[Conversation, float]) -> dict[Conversation, Reply]:
        """For those of the conversations that have a candidate which scores as much as their bar."""
        if not (asking := [each for each in bars if self.lines or each.speaker.lines]):
            return {}
        contexts = list(dict.fromkeys(tuple(each.context[-count:]) for each in asking for count in (1, TURNS)))
        vectors = dict(zip(contexts, self._model.encode_contexts(contexts), strict=True))
        lone, whole = ({each: vectors[tuple(each.context[-count:])] for each in asking} for count in (1, TURNS))
        found = self._usable({each: lone[each] + EARLIER_TURNS_WEIGHT * (whole[each] - lone[each]) for each in asking})
        for step in (partial(_score_prompts, bars), _fit_to_speaker, _guard):
            if found:
                step(found)
                found = {each: left for each, usable in found.items() if (left := [it for it in usable if it.live])}
        contested = {each: usable for each, usable in found.items() if len(usable) > 1}
        texts = [[each.candidate.text for each in usable] for usable in contested.values()]
        scores = self._model.score_many(
            [each.context for each in contested], texts, np.array([whole[each] for each in contested])
        )
        logits = {each: stages.sum(0).tolist() for each, stages in zip(contested, scores, strict=True)}
        return {each: _best(usable, logits.get(each, [0.0])) for each, usable in found.items()}

    def _usable(self, queries: dict[Conversation, Vectors]) -> _Shortlists:
        found: _Shortlists = {}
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
        wrong = pair.voice & conversation.speaker.wrong_voice
        objection = next((why for voice, why in _NEVER_REFITTED.items() if wrong & voice), "")
        if not objection and (key := (wording(pair.prompt), wording(pair.text))) in usable:
            continue
        objection = objection or _objection(conversation, pair.text)
        candidate = Candidate(pair.text, f"{pair.source}:{pair.line}", pair.prompt, dropped=objection)
        conversation.considered.append(candidate)
        if not objection:
            usable[key] = _Found(pair, candidate)
            if len(usable) == CONSIDERED:
                break
    return list(usable.values())


def _objection(conversation: Conversation, text: str) -> str:
    if conversation.bans.forbid(text):
        return "banned"
    if "?" in text and conversation.asked_enough:
        return "one question too many"
    return "repeat" if conversation.repeats(text) else "echo" if conversation.echoes(text) else ""


def _score_prompts(bars: Mapping[Conversation, float], found: _Shortlists) -> None:
    """A candidate's score is how like the message its stored prompt is."""
    prompts = list(dict.fromkeys(each.pair.prompt for usable in found.values() for each in usable))
    vectors = dict(zip(prompts, meanings(prompts, mend=False).vectors, strict=True))
    for conversation, usable in found.items():
        [message], asked = understand(conversation.turns[-1:]), wording(conversation.message)
        for each in usable:
            vector, same = vectors[each.pair.prompt], wording(each.pair.prompt) == asked != ""
            each.candidate.score = 1.0 if same else min(max(float(vector @ message.whole.vector), 0.0), 0.99)
            if each.candidate.score < bars[conversation]:
                each.candidate.dropped = "poor match"
            elif (
                conversation.speaker.wrong_voice & Voice.ABOUT_SELF.value
                and situation_index().nearness_to_persona(vector) >= ABOUT_PERSONA
            ):
                each.candidate.dropped = "answered a question about its speaker"


def _fit_to_speaker(found: _Shortlists) -> None:
    for conversation, usable in found.items():
        for each in usable:
            if wrong := each.pair.voice & conversation.speaker.wrong_voice:
                if text := refit(each.pair.text, wrong):
                    each.candidate.text, each.candidate.dropped = text, _objection(conversation, text)
                else:
                    each.candidate.dropped = "wrong gender or form of address"


def _guard(found: _Shortlists) -> None:
    every = [each for usable in found.values() for each in usable]
    for each, risk in zip(every, meanings([each.pair.text for each in every]).risks.sum(1).tolist(), strict=True):
        if risk >= RISKY_LINE:
            each.candidate.dropped = "guarded"


def _best(usable: list[_Found], logits: list[float]) -> Reply:
    totals = [logit + MATCH_WEIGHT * (each.candidate.score or 0) for each, logit in zip(usable, logits, strict=True)]
    best = usable[totals.index(max(totals))]
    return Reply(best.candidate.text, f"mined:{best.pair.id}", best.candidate.score or 0.0, best.candidate.source)
