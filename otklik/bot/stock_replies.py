"""What the bot says when it won't answer, or can't. The lines are in `stock_replies.yaml`."""

from functools import cache, lru_cache
from pathlib import Path
from zlib import crc32

import yaml

from otklik.bot.conversation import Conversation
from otklik.bot.messages import Kind, Reply
from otklik.bot.persona import fill
from otklik.files import YAML_LOADER
from otklik.ranker.meaning import RISKS, Risk
from otklik.settings import Persona
from otklik.text import wording

_OPENING = 40  # characters that tell a guard's lines apart, whatever follows them
CONTACT = " {Уточни|Уточните}, пожалуйста, здесь: "
RUSSIAN_HELPLINE = (
    "В России помогут круглосуточно: +7 495 989-50-50 (психологи МЧС), 8 800 2000-122 (для детей и подростков), "
    "а если опасность прямо сейчас — 112."
)


@cache
def stock_lines() -> dict[str, list[str]]:
    lines: dict[str, list[str]] = yaml.load(Path(__file__).with_suffix(".yaml").read_bytes(), YAML_LOADER)
    return lines


def fallback(conversation: Conversation) -> Reply:
    group = "unanswered_question" if "?" in conversation.message else "unanswered_remark"
    return _reply(conversation, group, "fallback", "fallback")


def dont_know(conversation: Conversation, contact: str) -> Reply:
    """A consultant's fallback."""
    ending = fill(CONTACT, conversation.speaker.persona) + contact if contact else ""
    return _reply(conversation, "not_taught", "fallback", "fallback", ending)


def guarded(conversation: Conversation, risk: Risk, helpline: str) -> Reply:
    ending = f" {helpline or RUSSIAN_HELPLINE}" if risk == "self_harm" else ""
    return _reply(conversation, risk, "guarded", f"guard/{risk}", ending)


def risk_behind(turn: str, persona: Persona) -> Risk | None:
    """The guard that made this reply, if one did."""
    return _risks_by_opening(persona).get(wording(turn)[:_OPENING])


@lru_cache(maxsize=256)
def _risks_by_opening(persona: Persona) -> dict[str, Risk]:
    return {wording(fill(line, persona))[:_OPENING]: risk for risk in RISKS for line in stock_lines()[risk]}


def _reply(conversation: Conversation, group: str, kind: Kind, source: str, ending: str = "") -> Reply:
    """One that this chat hasn't had, or else the one that it had longest ago. A banned one only if all are."""

    def objections(reply: Reply) -> tuple[bool, int, bool]:
        banned = conversation.bans.forbid(reply.text, id=reply.id)
        return banned, conversation.last_said(reply.text), conversation.asked_enough and "?" in reply.text

    prefix, persona = source.partition("/")[0], conversation.speaker.persona
    templates = conversation.shuffled(stock_lines()[group])
    replies = (
        Reply(fill(each, persona) + ending, f"{prefix}:{crc32(each.encode()):08x}", 0.0, source, kind)
        for each in templates
    )
    return min(replies, key=objections)
