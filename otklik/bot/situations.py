"""The starter base: everyday situations, each with the ways people put it and the replies that fit."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import yaml

from otklik.bot.persona import fill
from otklik.settings import Persona

STARTER = "starter"
FOLDER = Path(__file__).with_name(STARTER)


@dataclass(frozen=True)
class Situation:
    source: str
    prompts: list[str]
    replies: list[str]  # with slots

    def dialogues(self, persona: Persona) -> Iterator[tuple[str, str]]:
        return ((prompt, fill(reply, persona)) for prompt in self.prompts for reply in self.replies)


@cache
def situations() -> list[Situation]:
    loader = getattr(yaml, "CBaseLoader", yaml.BaseLoader)  # strings only
    return [
        Situation(f"{STARTER}/{path.name}", **situation)
        for path in sorted(FOLDER.glob("*.yaml"))
        for situation in yaml.load(path.read_bytes(), loader)
    ]
