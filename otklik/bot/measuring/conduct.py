"""What can be counted without a judge: echoes, repeats, fallbacks and variety."""

from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from random import Random

from msgspec import Struct

from otklik.bot.bot import Bot
from otklik.bot.messages import Message, Reply
from otklik.ranker.baselines import stems
from otklik.ranker.comparison import TYPO_SHARE
from otklik.ranker.evaluation import Example
from otklik.ranker.typos import with_typos
from otklik.text import wording, words
from otklik.workers import batched

CHAT_LENGTH = 20  # messages
ALIKE = 0.6  # the share of stems that two lines have in common


class Conduct(Struct):
    """In per cent of the messages."""

    fallback: float
    guarded: float
    mined: float
    echo: float  # the reply is like the message
    question: float  # the reply asks something
    repetition: float  # in chats of CHAT_LENGTH messages: the reply is like an earlier one
    distinct_replies: float
    commonest_reply: float
    distinct_word_pairs: float  # of all the replies' pairs of words
    fallback_with_typos: float
    same_topic_with_typos: float  # the reply still comes from the same file of the starter base, or the same source


def answers(bot: Bot, examples: Sequence[Example]) -> list[Reply]:
    return bot.reply_many(Message(each.context[-1], history=each.context[:-1]) for each in examples)


def conduct(bot: Bot, examples: Sequence[Example]) -> Conduct:
    replies, random = answers(bot, examples), Random(0)
    misspelt = [
        Example([*each.context[:-1], with_typos(each.context[-1], TYPO_SHARE, random)], "") for each in examples
    ]
    despite_typos, uses = answers(bot, misspelt), Counter(wording(reply.text) for reply in replies)
    word_pairs = [pair for reply in replies for pair in pairwise(words(reply.text))]
    counts = {
        "fallback": sum(reply.kind == "fallback" for reply in replies),
        "guarded": sum(reply.kind == "guarded" for reply in replies),
        "mined": sum(reply.id.startswith("mined:") for reply in replies),
        "echo": sum(_alike(each.context[-1], reply.text) for each, reply in zip(examples, replies, strict=True)),
        "question": sum("?" in reply.text for reply in replies),
        "repetition": sum(
            _repeats(bot, [each.context[-1] for each in chat]) for chat in batched(examples, CHAT_LENGTH)
        ),
        "distinct_replies": len(uses),
        "commonest_reply": max(uses.values()),
        "fallback_with_typos": sum(reply.kind == "fallback" for reply in despite_typos),
        "same_topic_with_typos": sum(_file(a) == _file(b) for a, b in zip(replies, despite_typos, strict=True)),
    }
    variety = 100 * len(set(word_pairs)) / max(1, len(word_pairs))
    return Conduct(**{name: 100 * count / len(examples) for name, count in counts.items()}, distinct_word_pairs=variety)


def _repeats(bot: Bot, messages: list[str]) -> int:
    turns: list[str] = []
    for message in messages:
        turns += [message, bot.reply(message, history=turns).text]
    said = turns[1::2]
    return sum(any(_alike(reply, earlier) for earlier in said[:at]) for at, reply in enumerate(said))


def _alike(one: str, other: str) -> bool:
    ours, theirs = stems(one).keys(), stems(other).keys()
    return len(ours & theirs) >= ALIKE * max(1, len(ours | theirs))


def _file(reply: Reply) -> str:
    return reply.source.rpartition(":")[0] or reply.source
