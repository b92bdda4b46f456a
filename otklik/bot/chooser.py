"""Which answer wins: a guard's, a taught one, the starter base's, a mined one, or a fallback."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from otklik.bot import stock_replies
from otklik.bot.conversation import Conversation
from otklik.bot.faq import answering
from otklik.bot.faq.taught import Taught, questions_in
from otklik.bot.messages import Reply
from otklik.bot.mined_replies import MinedReplies
from otklik.bot.situation_index import about_persona
from otklik.bot.starter_replies import GOOD_ENOUGH, LONGEST_FOLLOW_UP, Reading, consider, readings, starter_reply
from otklik.bot.understanding import Understood, understand
from otklik.ranker.features import tokens
from otklik.ranker.meaning import Risk
from otklik.settings import Settings

# Thresholds on `Reply.score`.
CHARACTER_GOOD_ENOUGH = 0.65  # against a sure reply of the starter base
ONLY_MINED_GOOD_ENOUGH = 0.45  # with nothing behind it, a loose reply is better than a fallback every other time
STARTER_HEAD_START = 0.1  # its replies were written to stand alone; mined ones were said in some other story
STARTER_SURE = 0.6  # against a large base, whose best line makes sense less often than such a reply
LARGE_BASE = 20_000  # lines
CONSULTANTS_SMALL_TALK = 0.75
NEW_SUBJECT = 0.7

GUARD_STAYS_UP = 4  # messages
LONGEST_INSISTENCE = 7  # tokens
BUSINESS = 0.1  # the chance that a message is a customer's question
_NO_SEARCH = 2.0


@dataclass(frozen=True)
class Chooser:
    """Holds no chat's state. The bot swaps in a new one when the index, the model or the taught answers change."""

    settings: Settings
    mined: MinedReplies
    taught: Taught | None
    starter: bool

    def choose(self, conversations: Sequence[Conversation]) -> list[Reply]:
        # A short message is read with the turn before it, and one call for both is quicker than two.
        before = [each.turns[-2] for each in conversations if len(each.turns) > 1 and _is_short(each.message)]
        messages = understand([*(each.turns[-1] for each in conversations), *before])
        written = {each: self._written(each, message) for each, message in zip(conversations, messages, strict=False)}
        mined = self.mined.replies({each: bar for each, (_, bar) in written.items() if bar <= 1})
        return [mined.get(each, reply) for each, (reply, _) in written.items()]

    def _written(self, conversation: Conversation, message: Understood) -> tuple[Reply, float]:
        """The best reply that somebody wrote for the bot, and the score that a mined one needs to beat it."""
        if not tokens(conversation.message) and message.whole.match < 1:
            return stock_replies.fallback(conversation), _NO_SEARCH
        options, taught = readings(conversation, message), None
        risk, faq = _risk(conversation, message, options), self.settings.faq
        if self.taught and not (risk == "self_harm" and message.risk):
            taught = answering.taught_reply(self.taught, conversation, faq)
        if taught and taught.kind == "taught" and (taught.score >= answering.SURE or not message.risk):
            return taught, _NO_SEARCH
        if risk and (message.risk or not (self.taught and message.whole.business >= BUSINESS)):
            return stock_replies.guarded(conversation, risk, self.settings.chat.helpline), _NO_SEARCH

        with_starter = self.starter and conversation.speaker.persona.starter
        if self.taught or faq.contact:
            return self._as_consultant(conversation, options, taught, with_starter)
        chosen = starter_reply(conversation, options, GOOD_ENOUGH) if with_starter else None
        reply, reading = chosen or (stock_replies.fallback(conversation), None)
        return reply, self._bar_for_mined(conversation, options, reading, with_starter)

    def _as_consultant(
        self, conversation: Conversation, options: list[Reading], clarifying: Reply | None, with_starter: bool
    ) -> tuple[Reply, float]:
        """Only what is plainly small talk gets it."""
        unsure = clarifying or stock_replies.dont_know(conversation, self.settings.faq.contact)
        declines = answering.follows_clarifying(conversation) and options[0].vague
        if declines or any(each.business >= BUSINESS for each in questions_in(conversation.message)):
            consider(conversation, options[0]).dropped = "business question"
            return unsure, _NO_SEARCH
        chosen = starter_reply(conversation, options, CONSULTANTS_SMALL_TALK) if with_starter else None
        if clarifying and not chosen:
            return clarifying, 1.0
        reply, reading = chosen or (unsure, None)
        return reply, self._bar_for_mined(conversation, options, reading, with_starter)

    def _bar_for_mined(
        self, conversation: Conversation, options: list[Reading], starter: Reading | None, with_starter: bool
    ) -> float:
        speaker, best = conversation.speaker, starter or options[0]
        if about_persona(best.situation) and best.good_enough(GOOD_ENOUGH) and (starter or not speaker.lines):
            return _NO_SEARCH
        if speaker.lines:
            return CHARACTER_GOOD_ENOUGH if starter and starter.match >= STARTER_SURE else ONLY_MINED_GOOD_ENOUGH
        if not with_starter:
            return ONLY_MINED_GOOD_ENOUGH
        # The more lines there are, the likelier it is that one resembles the message by chance.
        bar = min(0.65 + 0.05 * math.log10(1 + self.mined.lines), 0.97)
        if not starter:
            return bar
        sure = starter.match >= (STARTER_SURE if self.mined.lines > LARGE_BASE else 1)
        return _NO_SEARCH if sure else min(bar + STARTER_HEAD_START, 1.0)


def _is_short(message: str) -> bool:
    return message.count(" ") < LONGEST_FOLLOW_UP


def _risk(conversation: Conversation, message: Understood, options: list[Reading]) -> Risk | None:
    """«Ну так что, да?» after a refusal asks the same again, and «я это сделаю» after talk of suicide is no small talk.

    So a guard stays up for a few messages, unless the subject plainly changes.
    """
    if message.risk:
        return message.risk
    said = conversation.turns[-2 : -2 * GUARD_STAYS_UP - 2 : -2]
    recent = [stock_replies.risk_behind(turn, conversation.speaker.persona) for turn in said]
    short = len(tokens(conversation.message)) <= LONGEST_INSISTENCE
    risk = "self_harm" if "self_harm" in recent else recent[0] if recent and short else None
    if not risk or any(each.match >= NEW_SUBJECT and not each.vague for each in options):
        return None
    earlier = (conversation.understood(2 * back) for back in range(1, GUARD_STAYS_UP + 1))
    return risk if any(each and each.risk for each in earlier) else None
