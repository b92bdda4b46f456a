"""Answering from the starter base: which part of the message to answer, and with which of its situation's replies."""

import re
from dataclasses import dataclass
from zlib import crc32

from otklik.bot.conversation import Conversation
from otklik.bot.messages import Candidate, Reply
from otklik.bot.persona import fill
from otklik.bot.situation_index import about_identity, about_persona, situation_index
from otklik.bot.situations import Situation
from otklik.bot.understanding import Clause, Understood
from otklik.text import words

GOOD_ENOUGH = 0.33  # below it, a reply is more often senseless than not
CATCH_ALLS = ("remarks", "questions")
CATCH_ALL_NEEDS = 0.17  # more: it fits less well than it matches
IDENTITY_NEEDS = -0.25  # a question about the name, age or home mustn't be missed
FOLLOW_UP_GOOD_ENOUGH = 0.65
LONGEST_FOLLOW_UP = 5  # words

# What is added to the matches of a message's parts, to choose the one to answer.
QUESTION = 0.45
FOLLOW_UP = 0.1
VAGUE = -0.75  # «понятно», «круто»
CATCH_ALL = -0.2
COURTESY = -0.45  # «привет», «спасибо»
EACH_CLAUSE_BACK = -0.04
IDENTITY_COUNTS_AS = 0.6

_FIRST_PERSON = frozenset({"я", "меня", "мне", "мы", "нас"})
_LAST_QUESTION = re.compile(r"(?<=[.!…]) [^.!?…]+\?$")


@dataclass(frozen=True, slots=True)
class Reading:
    situation: Situation
    match: float
    priority: float
    told: bool = False  # the user has just told theirs, so it mustn't be asked back

    def good_enough(self, needed: float) -> bool:
        if self.situation.theme in CATCH_ALLS:
            return self.match >= needed + CATCH_ALL_NEEDS
        return self.match >= needed + IDENTITY_NEEDS * about_identity(self.situation)

    @property
    def vague(self) -> bool:
        return self.situation.theme in ("reactions", *CATCH_ALLS) or bool(self.situation.after)


def readings(conversation: Conversation, message: Understood) -> list[Reading]:
    """The ways to take the message, the best first."""
    found = []
    for at, clause in enumerate(message.clauses):
        place = EACH_CLAUSE_BACK * (len(message.clauses) - 1 - at)
        follow_up = _as_follow_up(conversation, clause) if at == 0 else None
        if follow_up:
            found.append(Reading(follow_up.situation, follow_up.match, follow_up.priority + place))
        if clause.situation.role == "and_you" and clause.match >= GOOD_ENOUGH:
            if returned := _returned_question(conversation, found):
                found.append(Reading(returned.situation, returned.match, returned.match + QUESTION + place, told=True))
            found.append(Reading(clause.situation, clause.match, GOOD_ENOUGH + VAGUE))
        elif meant := _meant_instead(conversation, clause):
            found.append(Reading(meant, clause.match, clause.match + QUESTION + place))
        else:
            found.append(Reading(clause.situation, clause.match, _priority(clause, not place) + place))
    if len(message.clauses) > 1:
        whole = message.whole
        found.append(Reading(whole.situation, whole.match, _priority(whole) + QUESTION * (whole.match == 1) - 0.05))
    return sorted(found, key=lambda each: (not each.good_enough(GOOD_ENOUGH), -each.priority))


def starter_reply(conversation: Conversation, options: list[Reading], needed: float) -> tuple[Reply, Reading] | None:
    for reading in options:
        situation, candidate = reading.situation, consider(conversation, reading)
        if not reading.good_enough(needed):
            candidate.dropped = "poor match"
        elif chosen := _worded(conversation, situation, reading.told or _has_told(options, situation)):
            template, candidate.text = chosen
            return Reply(candidate.text, _id(template), reading.match, situation.source), reading
        else:
            candidate.dropped = "repeat or banned"
    return None


def consider(conversation: Conversation, reading: Reading) -> Candidate:
    situation = reading.situation
    texts = (fill(reply, conversation.speaker.persona, "…") for reply in situation.replies)
    text = next(filter(None, texts), situation.replies[0])  # a character may lack the facts that fill them
    conversation.considered.append(Candidate(text, situation.source, situation.prompts[0], reading.match))
    return conversation.considered[-1]


def _id(template: str) -> str:
    return f"starter:{crc32(template.encode()):08x}"


def _priority(clause: Clause, last: bool = True) -> float:
    theme = clause.situation.theme
    if theme == "reactions":
        return clause.match + VAGUE
    if theme in CATCH_ALLS:
        return clause.match + CATCH_ALL
    if theme == "greetings" and "?" not in clause.text and not last:  # «Слушай, …»
        return clause.match + COURTESY
    if about_identity(clause.situation):
        return max(clause.match, IDENTITY_COUNTS_AS) + QUESTION
    return clause.match + (QUESTION if clause.asks else COURTESY if theme == "greetings" else 0)


def _meant_instead(conversation: Conversation, clause: Clause) -> Situation | None:
    """«Ещё» repeats the last request, and «дети есть?» asks what «дети есть» tells."""
    if clause.situation.role == "more":
        earlier = (conversation.understood(turns) for turns in range(2, 12, 2))
        asked = next((each.whole for each in earlier if each and each.whole.situation.role != "more"), None)
        return asked.situation if asked and asked.match >= GOOD_ENOUGH and asked.situation.theme == "jokes" else None
    if clause.match == 1 and clause.text.endswith("?") and _FIRST_PERSON.isdisjoint(words(clause.text)):
        return situation_index().with_prompt(clause.situation.and_you) if clause.situation.and_you else None
    return None


def _as_follow_up(conversation: Conversation, clause: Clause) -> Reading | None:
    if len(words(clause.text)) > LONGEST_FOLLOW_UP or not (before := conversation.understood(1)):
        return None
    asked = _last_question(before)
    if asked and asked.situation.role == "and_you" and (earlier := conversation.understood(2)):
        asked = _last_question(earlier) or asked  # «Любишь кофе?» — «Да. А ты?» — «Нет»
    follows = [asked] if asked and not clause.asks else [before.whole, *before.clauses]
    found = (
        situation_index().follow_up(each.vector, clause.vector, FOLLOW_UP_GOOD_ENOUGH)
        for each in dict.fromkeys(follows)
    )
    situation, match = max(found, key=lambda each: each[1])
    return (
        Reading(situation, match, match + FOLLOW_UP + QUESTION * clause.asks)
        if match >= FOLLOW_UP_GOOD_ENOUGH
        else None
    )


def _last_question(turn: Understood) -> Clause | None:
    return next((clause for clause in reversed(turn.clauses) if clause.asks), None)


def _returned_question(conversation: Conversation, so_far: list[Reading]) -> Reading | None:
    """What «а ты?» asks: the same as the user has just told, or else as the bot has just asked."""
    statements = [each for each in so_far if each.situation.and_you and each.match >= GOOD_ENOUGH]
    if not statements and (before := conversation.understood(1)):
        asked = _last_question(before)
        if asked and asked.match >= GOOD_ENOUGH and asked.situation.theme != "reactions":
            return Reading(asked.situation, asked.match, 0)
    if not statements and not so_far and (earlier := conversation.understood(2)):
        told = [each for each in earlier.clauses if each.situation.and_you and each.match >= GOOD_ENOUGH]
        statements = [Reading(each.situation, each.match, 0) for each in told]
    if statements and (question := situation_index().with_prompt(statements[-1].situation.and_you)):
        return Reading(question, statements[-1].match, 0)
    return None


def _has_told(options: list[Reading], question: Situation) -> bool:
    told = (each.situation.and_you for each in options if each.situation.and_you and each.match >= GOOD_ENOUGH)
    return any(situation_index().with_prompt(prompt) is question for prompt in told)


def _worded(conversation: Conversation, situation: Situation, told: bool) -> tuple[str, str] | None:
    """A template and its text, one that the chat hasn't had. Only facts about the persona are ever repeated."""
    user = conversation.user_name if any("{user" in each for each in situation.replies) else ""
    texts = {each: fill(each, conversation.speaker.persona, user) for each in conversation.shuffled(situation.replies)}
    quiet = told or conversation.asked_enough
    texts = {
        template: _LAST_QUESTION.sub("", text) if quiet else text
        for template, text in texts.items()
        if text and ("{user" in template or not user)
        if not conversation.bans.forbid(text, _LAST_QUESTION.sub("", text), id=_id(template))
    }
    in_order = sorted(texts.items(), key=lambda each: quiet and "?" in each[1])
    fresh = next((each for each in in_order if not conversation.repeats(each[1])), None)
    if fresh is None and about_persona(situation):
        return min(in_order, key=lambda each: conversation.last_said(each[1]), default=None)
    return fresh
