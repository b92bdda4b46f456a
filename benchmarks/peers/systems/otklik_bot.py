"""Otklik, through its commands and `Bot`. Its indexing times are those of whole commands, start-up included."""

import json
import shutil
import tempfile
from pathlib import Path

from benchmarks.commands import run, watch
from benchmarks.peers.systems import Built, Replier, Scorer
from otklik import Bot


def build(corpus: Path, folder: Path, limit: float) -> Built:
    """It is never cut short."""
    mining = watch("mine", corpus, "--home", folder)
    stored = json.loads(run("status", "--json", "--home", folder))["bases"]["main"]
    shutil.rmtree(folder / "index")
    indexing = watch("model", "use", "bundled", "--home", folder)
    alone = Built(pairs=stored["sayable"], seconds=indexing["seconds"], usable=True)
    return Built(pairs=stored["pairs"], seconds=mining["seconds"], usable=True, alone=alone)


def load(folder: Path, bases: list[str] | None = None) -> Replier:
    bot = Bot.open(folder, bases=bases)
    return Replier(
        lambda text, chat: bot.reply(text, chat=chat).text, lambda texts: [each.text for each in bot.reply_many(texts)]
    )


def scorer(replies: list[str], contexts: list[str]) -> Scorer:
    return Bot.open(tempfile.mkdtemp()).score
