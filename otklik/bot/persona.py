"""Filling the slots of a starter reply from the persona's settings."""

import re

from otklik.settings import Persona

SLOT = re.compile(r"\{([^{}]*)\}")


def fill(template: str, persona: Persona) -> str:
    """`{name}`, `{age}`, `{city}`, `{поняла/понял}` by the bot's gender, and `{тебя|вас}` by its form of address."""

    def value(slot: re.Match[str]) -> str:
        if "/" in slot[1]:
            return slot[1].split("/")[persona.gender == "male"]
        if "|" in slot[1]:
            return slot[1].split("|")[persona.address == "вы"]
        return {"name": persona.name, "age": _years(persona.age), "city": persona.city}[slot[1]]

    return SLOT.sub(value, template)


def _years(age: int) -> str:
    last = 0 if 11 <= age % 100 <= 14 else age % 10
    return f"{age} {'год' if last == 1 else 'года' if 2 <= last <= 4 else 'лет'}"
