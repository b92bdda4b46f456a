"""How often the starter base alone answers a new wording from the right situation."""

from collections import Counter
from pathlib import Path

import yaml

from otklik import Bot
from otklik.bot.persona import fill
from otklik.bot.situations import situations


def measure(data: Path, home: Path) -> dict[str, dict[str, float]]:
    messages = yaml.safe_load(Path(__file__).with_name("starter_messages.yaml").read_bytes())
    outcomes = {"in_scope": Counter(), "out_of_scope": Counter()}
    with Bot.open(home, bases=["starter"]) as bot:
        right = {each.prompts[0]: {fill(reply, bot.persona) for reply in each.replies} for each in situations()}
        for situation, texts in messages.items():
            outcomes["in_scope" if situation else "out_of_scope"].update(
                "fallback"
                if reply.kind == "fallback"
                else "right"
                if reply.text in right.get(situation, ())
                else "wrong"
                for reply in bot.reply_many(texts)
            )
    return {
        scope: {outcome: round(count / counts.total(), 3) for outcome, count in sorted(counts.items())}
        for scope, counts in outcomes.items()
    }
