"""Which answer wins: the starter base's, a mined one, or a fallback."""

from collections.abc import Sequence

from otklik.bot.conversation import Conversation, encode_conversations
from otklik.bot.fallbacks import fallback
from otklik.bot.messages import Reply
from otklik.bot.mined_replies import MinedReplies
from otklik.bot.starter_replies import StarterReplies
from otklik.ranker.features import tokens
from otklik.ranker.model import Model
from otklik.settings import Persona

# Thresholds on `Reply.score`.
STARTER_GOOD_ENOUGH = 0.47  # below it, the likeliest situation is more often wrong than right
MINED_GOOD_ENOUGH = 0.5
STARTER_HEAD_START = 0.25  # its replies were written to stand alone; mined ones were said in some other story
STARTER_SURE = 1 - STARTER_HEAD_START  # nothing mined can win, so the index isn't searched


class Chooser:
    """Holds no chat's state, and doesn't change: the bot swaps in a new one when the index or the model does."""

    def __init__(
        self, model: Model, persona: Persona, starter: StarterReplies | None, mined: MinedReplies | None
    ) -> None:
        self.model, self.starter, self._mined, self._persona = model, starter, mined, persona

    def choose(self, chats: Sequence[Sequence[str]]) -> list[Reply]:
        """A reply to the last turn of each chat."""
        conversations = encode_conversations(self.model, chats)
        worded = [each for each in conversations if tokens(each.message)]
        best = {each: self._from_starter(each) for each in worded}
        unsure = [each for each in worded if _score(best[each]) < STARTER_SURE]
        if self._mined and unsure:
            for each, mined in self._mined.replies(unsure).items():
                if mined.score >= max(MINED_GOOD_ENOUGH, _score(best[each]) + STARTER_HEAD_START):
                    best[each] = mined
        return [best.get(each) or fallback(each, self._persona) for each in conversations]

    def _from_starter(self, conversation: Conversation) -> Reply | None:
        if self.starter is None:
            return None
        situation, match = self.starter.match(conversation)
        return self.starter.reply(conversation, situation, match) if match >= STARTER_GOOD_ENOUGH else None


def _score(reply: Reply | None) -> float:
    return reply.score if reply else 0.0
