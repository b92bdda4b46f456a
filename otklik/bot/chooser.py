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
from otklik.bot.starter_replies import GOOD_ENOUGH, Reading, consider, readings, starter_reply
from otklik.bot.understanding import Understood, understand
from otklik.ranker.features import tokens
from otklik.ranker.meaning import Risk
from otklik.settings import Settings

# Thresholds on `Reply.score`.
CHARACTER_GOOD_ENOUGH = 0.65  # with a reply of the starter base behind it
ONLY_MINED_GOOD_ENOUGH = 0.45  # with nothing behind it, a loose reply is better than a fallback every other time
STARTER_HEAD_START = 0.1  # its replies were written to stand alone; mined ones were said in some other story
STARTER_SURE = 0.6  # against a large base, whose best line makes sense less often than such a reply
LARGE_BASE = 20_000  # lines
CONSULTANTS_SMALL_TALK = 0.6

BUSINESS = 0.15  # the chance that a message is a customer's question
_NO_SEARCH = 2.0


@dataclass(frozen=True)
class Chooser:
    """Holds no chat's state. The bot swaps in a new one when the index, the model or the taught answers change."""

    settings: Settings
    mined: MinedReplies
    taught: Taught | None
    starter: bool

    def choose(self, conversations: Sequence[Conversation]) -> list[Reply]:
        messages = understand([each.turns[-1] for each in conversations])
        written = {each: self._written(each, message) for each, message in zip(conversations, messages, strict=True)}
        mined = self.mined.replies([each for each, (_, bar) in written.items() if bar <= 1])
        return [
            mined[each] if each in mined and mined[each].score >= bar else reply
            for each, (reply, bar) in written.items()
        ]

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
        if risk:
            return stock_replies.guarded(conversation, risk, self.settings.chat.helpline), _NO_SEARCH

        consults, with_starter = bool(self.taught or faq.contact), self.starter and conversation.speaker.persona.starter
        if consults and any(each.business >= BUSINESS for each in questions_in(conversation.message)):
            consider(conversation, options[0]).dropped = "business question"
            return taught or stock_replies.dont_know(conversation, faq.contact), _NO_SEARCH
        needed = CONSULTANTS_SMALL_TALK if consults else GOOD_ENOUGH
        chosen = starter_reply(conversation, options, needed) if with_starter else None
        if chosen:
            return chosen[0], self._bar_for_mined(conversation, options, chosen[1], with_starter)
        if consults and (taught or any(each.asks for each in message.clauses)):
            return taught or stock_replies.dont_know(conversation, faq.contact), 1.0
        return stock_replies.fallback(conversation), self._bar_for_mined(conversation, options, None, with_starter)

    def _bar_for_mined(
        self, conversation: Conversation, options: list[Reading], starter: Reading | None, with_starter: bool
    ) -> float:
        speaker, best = conversation.speaker, starter or options[0]
        if about_persona(best.situation) and best.good_enough(GOOD_ENOUGH) and (starter or not speaker.lines):
            return _NO_SEARCH
        if speaker.lines:
            return CHARACTER_GOOD_ENOUGH if starter else ONLY_MINED_GOOD_ENOUGH
        if not with_starter:
            return ONLY_MINED_GOOD_ENOUGH
        # The more lines there are, the likelier it is that one resembles the message by chance.
        bar = min(0.65 + 0.05 * math.log10(1 + self.mined.lines), 0.97)
        if not starter:
            return bar
        sure = starter.match >= (STARTER_SURE if self.mined.lines > LARGE_BASE else 1)
        return _NO_SEARCH if sure else min(bar + STARTER_HEAD_START, 1.0)


def _risk(conversation: Conversation, message: Understood, options: list[Reading]) -> Risk | None:
    """«Ну так что, да?» after a refusal asks the same thing again."""
    if message.risk or not (before := conversation.understood(2)) or not before.risk:
        return message.risk
    insists = len(tokens(conversation.message)) <= 8 and all(each.vague or each.match < GOOD_ENOUGH for each in options)
    return (
        before.risk if insists and stock_replies.is_guarded(conversation, conversation.turns[-2], before.risk) else None
    )
