"""The compressed index against exact search over the same million pairs: how often the bot says the same."""

import os
import shutil
import tempfile
from argparse import Namespace
from pathlib import Path
from unittest.mock import patch

import numpy as np

from benchmarks import scale
from otklik import Bot, Message, Reply
from otklik.index import updating
from otklik.ranker.evaluation import read_examples

PAIRS = 1_000_000


def measure(data: Path, real_home: Path, options: Namespace) -> dict[str, object]:
    home, _ = scale.built(real_home, PAIRS, options.work)
    examples = read_examples(data / "ranking" / "chat.jsonl")
    messages = [Message(each.context[-1], history=each.context[:-1]) for each in examples]

    def replies(home: Path) -> dict[str, list[Reply]]:
        found = {}
        for name, bases in {"default": None, "mined_only": ["main"]}.items():
            with Bot.open(home, bases=bases) as bot:
                found[name] = bot.reply_many(messages)
        return found

    with patch.dict(os.environ, OTKLIK_CHAT__SEED="1"), tempfile.TemporaryDirectory() as folder:
        usual = replies(home)
        copy = shutil.copytree(home, Path(folder, "exact"), ignore=shutil.ignore_patterns("index"))
        with patch.object(updating, "LARGEST_EXACT", PAIRS):  # so the index that the bot builds for itself is exact
            exact = replies(copy)
    return {name: _agreement(usual[name], exact[name]) for name in usual}


def _agreement(usual: list[Reply], exact: list[Reply]) -> dict[str, float]:
    same = np.array([one.text == other.text for one, other in zip(usual, exact, strict=True)])
    mined = np.array([each.id.startswith("mined:") for each in exact])
    return {
        "messages": len(same),
        "same_reply": round(same.mean(), 3),
        "mined_by_exact_search": int(mined.sum()),
        "same_among_those": round(same[mined].sum() / max(1, mined.sum()), 3),
    }
