"""Filling the slots of a starter reply from the persona's settings."""

import re
from functools import lru_cache

from otklik.settings import Persona
from otklik.text import in_case_of, load_analyzer

SLOT = re.compile(r"\{([^{}]*)\}")
CASES = ("gent", "datv", "accs", "ablt", "loct")
FACTS = (
    "name",
    "age",
    "city",
    "music",
    "film",
    "book",
    "food",
    "drink",
    "colour",
    "animal",
    "season",
    "sport",
    "game",
    "hobby",
)

_SENTENCE_START = re.compile(r"(?:^|[.!?] )$")


@lru_cache(maxsize=4096)
def fill(template: str, persona: Persona, user: str = "") -> str:
    """Empty if the template needs something that isn't known.

    `{поняла/понял}` goes by the bot's gender and `{тебя|вас}` by its form of address. `{user}` and each of FACTS may
    name a case: `{city:loct}`.
    """
    unknown = []

    def value(slot: re.Match[str]) -> str:
        if "/" in slot[1]:
            return slot[1].split("/")[persona.gender == "male"]
        if "|" in slot[1]:
            return slot[1].split("|")[persona.address == "вы"]
        name, _, case = slot[1].partition(":")
        if not (fact := user if name == "user" else getattr(persona, name)):
            unknown.append(name)
        text = _years(persona.age) if name == "age" else inflected(fact, case) if case else fact
        return text[:1].upper() + text[1:] if _SENTENCE_START.search(template, 0, slot.start()) else text

    filled = SLOT.sub(value, template)
    return "" if unknown else filled


def states_a_fact(template: str) -> bool:
    return any(slot.partition(":")[0] in FACTS for slot in SLOT.findall(template))


@lru_cache(maxsize=1024)
def inflected(phrase: str, case: str) -> str:
    """«Нижний Новгород» and «чай с лимоном» change up to their noun, and again after «и». A title in quotes doesn't."""
    words, in_head = phrase.split(" "), True
    for at, word in enumerate(words):
        if in_head:
            words[at], in_head = _inflected_word(word, case, words[at + 1 : at + 2])
        else:
            in_head = word == "и"
    return " ".join(words)


def _inflected_word(word: str, case: str, following: list[str]) -> tuple[str, bool]:
    """And whether the next word changes too."""
    analyzer, bare = load_analyzer(), word.removesuffix(",")
    readings = [each for each in analyzer.parse(bare) if each[1].case == "nomn" and bare[:1].isalpha()]
    nouns = [each for after in following for each in analyzer.parse(after) if {"NOUN", "nomn"} <= each[1].grammemes]
    adjectives = [each for each in readings if each[1].POS in ("ADJF", "PRTF")] if nouns else []
    places = [each for each in readings if "Geox" in each[1]] if bare.istitle() else []
    if not (readings := adjectives or places or readings):
        return word, False
    tag, animacy = readings[0][1], (nouns[0] if adjectives else readings[0])[1].animacy or "inan"
    wanted = {case, animacy} if case == "accs" and (tag.gender == "masc" or tag.number == "plur") else {case}
    forms = analyzer._inflect(readings[0], wanted)
    pieces = zip(bare.split("-"), (forms[0][0] if forms else bare).split("-"), strict=False)
    return "-".join(in_case_of(*each) for each in pieces) + word[len(bare) :], bool(adjectives) or word != bare


def _years(age: int) -> str:
    last = 0 if 11 <= age % 100 <= 14 else age % 10
    return f"{age} {'год' if last == 1 else 'года' if 2 <= last <= 4 else 'лет'}"
