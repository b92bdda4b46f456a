"""From how sure the match is to what is said: the answer, a choice of questions, or nothing."""

import re
from collections.abc import Sequence
from typing import Literal
from zlib import crc32

from otklik.bot.conversation import Conversation
from otklik.bot.faq.entries import excerpt
from otklik.bot.faq.taught import Match, Taught
from otklik.bot.messages import Candidate, Reply
from otklik.bot.persona import fill
from otklik.ranker.features import exact_key
from otklik.settings import FaqSettings
from otklik.text import wording

DID_YOU_MEAN = "{Ты имеешь|Вы имели} в виду…?"
IF_NOT = "Если нет, {уточни|уточните}, пожалуйста, здесь: "
WORTH_OFFERING = 0.35  # of the confidence that an answer needs
CLOSE = 0.87  # a rival that fits this nearly as well is offered too
SURE = 0.9  # such a match is answered even if the message looks risky
OPTION_LENGTH = 200

_CHOICES = {"один": 0, "два": 1, "три": 2, "перв": 0, "втор": 1, "трет": 2}
_CHOICE = re.compile(r"(?:да |номер |вариант )?(один|два|три|перв|втор|трет)\w{0,2}(?: вариант)?")
_YES = frozenset({"да", "ага", "угу", "именно", "верно", "да именно", "да верно", "точно"})


def confidence_needed(strictness: float) -> float:
    return 0.15 + 0.8 * strictness


def verdict(matches: Sequence[Match], strictness: float) -> tuple[Literal["taught", "clarify", ""], list[Match]]:
    needed = confidence_needed(strictness)
    close = len(matches) > 1 and matches[1].guess.fit >= CLOSE * matches[0].guess.fit
    if matches and matches[0].confidence >= needed and not close and not matches[0].doubted:
        return "taught", [matches[0]]
    options = [each for each in matches if each.confidence >= WORTH_OFFERING * needed]
    if close and options:
        options = list(matches[: max(2, len(options))])
    return "clarify" if options else "", options


def taught_reply(taught: Taught, conversation: Conversation, settings: FaqSettings) -> Reply | None:
    strictness, contact = settings.strictness, settings.contact

    def allowed(message: str) -> list[Match]:
        return [each for each in taught.matches(message) if not conversation.bans.forbid(each.topic.answer)]

    matches = allowed(conversation.message)
    if len(conversation.turns) > 2 and (choice := _choice(conversation.message)) is not None:
        offered = verdict(allowed(conversation.turns[-3]), strictness)[1]
        was_asked = wording(conversation.turns[-2]) == wording(_question(conversation, offered, contact))
        if was_asked and (len(offered) == 1 if choice < 0 else choice < len(offered)):
            matches = [offered[choice]._replace(confidence=1.0, asked="")]
    kind, chosen = verdict(matches, strictness)
    for each in matches:
        dropped = "" if each in chosen else "poor match"
        conversation.considered.append(
            Candidate(each.topic.answer, each.topic.source, each.topic.questions[0], each.confidence, dropped)
        )
    if not kind:
        return None
    topic, confidence = chosen[0].topic, chosen[0].confidence
    if kind == "taught":
        return Reply(topic.answer, f"taught:{topic.id}", confidence, topic.source, kind)
    text = _question(conversation, chosen, contact)
    return Reply(text, f"clarify:{crc32(text.encode()):08x}", confidence, "clarify", kind, _options(chosen))


def follows_clarifying(conversation: Conversation) -> bool:
    asking = fill(DID_YOU_MEAN, conversation.speaker.persona)
    return len(conversation.turns) > 1 and conversation.turns[-2].startswith(asking)


def _choice(message: str) -> int | None:
    """The option that «2» or «второе» picks; -1 for a plain yes."""
    key = exact_key(message)
    if found := _CHOICE.fullmatch(key):
        return _CHOICES[found[1]]
    return -1 if key in _YES else None


def _options(matches: Sequence[Match]) -> tuple[str, ...]:
    return tuple(excerpt(each.topic.questions[0], OPTION_LENGTH) for each in matches)


def _question(conversation: Conversation, matches: Sequence[Match], contact: str) -> str:
    lines = (f"{number}. {option}" for number, option in enumerate(_options(matches), 1))
    asking, if_not = (fill(each, conversation.speaker.persona) for each in (DID_YOU_MEAN, IF_NOT))
    return "\n".join([asking, *lines, *[if_not + contact] * bool(contact)])
