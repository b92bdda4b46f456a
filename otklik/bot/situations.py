"""The starter base: everyday situations, each with the ways people put it and the replies that fit."""

from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Literal

import msgspec
import yaml
from msgspec import Struct

from otklik.bot.persona import fill
from otklik.files import YAML_LOADER
from otklik.settings import Persona

STARTER = "starter"
FOLDER = Path(__file__).with_name(STARTER)


class Situation(Struct, frozen=True, eq=False, forbid_unknown_fields=True):
    prompts: tuple[str, ...]
    replies: tuple[str, ...]  # with slots
    after: tuple[str, ...] = ()  # for a follow-up: wordings of the turn before the message
    and_you: str = ""  # the prompt that «а ты?» stands for after this
    role: Literal["", "hello", "and_you", "more", "introduction"] = ""  # see docs/development.md
    theme: str = ""  # its file's name

    @property
    def source(self) -> str:
        return f"{STARTER}/{self.theme}.yaml"

    def dialogues(self, persona: Persona) -> Iterator[list[str]]:
        replies = list(filter(None, (fill(reply, persona) for reply in self.replies)))
        for number, prompt in enumerate(self.prompts):
            before = [self.after[number % len(self.after)]] if self.after else []
            yield from ([*before, prompt, reply] for reply in replies)


@cache
def situations() -> list[Situation]:
    return [situation for path in sorted(FOLDER.glob("*.yaml")) for situation in read_theme(path)]


def read_theme(path: Path) -> list[Situation]:
    found = yaml.load(path.read_bytes(), YAML_LOADER)
    return [msgspec.convert(each | {"theme": path.stem}, Situation) for each in found]
