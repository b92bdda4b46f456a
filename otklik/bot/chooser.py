"""Which answer wins: the starter base's, a mined one, or a fallback."""

from collections.abc import Sequence

from otklik.bot.conversation import Conversation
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

    def choose(self, conversations: Sequence[Conversation]) -> list[Reply]:
        contexts = [[each.message] for each in conversations] + [each.context for each in conversations]
        lone, whole = self.model.encode_contexts(contexts).reshape(2, len(conversations), -1)
        worded = [number for number, each in enumerate(conversations) if tokens(each.message)]

        starter = {n: self.starter.match(conversations[n].message, lone[n]) for n in worded} if self.starter else {}

        def from_starter(number: int, least: float) -> Reply | None:
            if self.starter and number in starter and starter[number][1] >= least:
                return self.starter.reply(conversations[number], *starter[number])
            return None

        replies = [from_starter(number, STARTER_SURE) for number in range(len(conversations))]
        unsure = [number for number in worded if not replies[number]]
        mined: Sequence[Reply | None] = [None] * len(unsure)
        if self._mined and unsure:
            mined = self._mined.replies([conversations[number] for number in unsure], lone[unsure], whole[unsure])
        for number, found in zip(unsure, mined, strict=True):
            good = found if found and found.score >= MINED_GOOD_ENOUGH else None
            to_beat = max(STARTER_GOOD_ENOUGH, good.score - STARTER_HEAD_START if good else 0)
            replies[number] = from_starter(number, to_beat) or good
        return [reply or fallback(each, self._persona) for reply, each in zip(replies, conversations, strict=True)]
