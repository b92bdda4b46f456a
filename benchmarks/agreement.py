"""How often two indexes of the same pairs make the bot say the same."""

import os
from pathlib import Path
from unittest.mock import patch

import numpy as np

from otklik import Bot, Message, Reply
from otklik.ranker.evaluation import read_examples


def replies(data: Path, home: Path, every: int = 1) -> dict[str, list[Reply]]:
    """To real chat messages with their earlier turns: by default, and with nothing but the mined base."""
    examples, found = read_examples(data / "ranking" / "chat.jsonl")[::every], {}
    for name, bases in {"default": None, "mined_only": ["main"]}.items():
        with patch.dict(os.environ, OTKLIK_CHAT__SEED="1"), Bot.open(home, bases=bases) as bot:
            found[name] = bot.reply_many([Message(each.context[-1], history=each.context[:-1]) for each in examples])
    return found


def agreement(usual: list[Reply], exact: list[Reply]) -> dict[str, float]:
    same = np.array([one.text == other.text for one, other in zip(usual, exact, strict=True)])
    mined = np.array([each.id.startswith("mined:") for each in exact])
    return {
        "messages": len(same),
        "same_reply": round(same.mean(), 3),
        "mined_by_exact_search": int(mined.sum()),
        "same_among_those": round(same[mined].sum() / max(1, mined.sum()), 3),
    }
