"""What mining asks of pymorphy3. It is slow, so every answer is cached."""

from functools import cache, lru_cache
from typing import Any, NamedTuple

from otklik.corpus_tools.dialogue import Gender
from otklik.text import load_analyzer

PERSONAL = frozenset({"Name", "Surn", "Patr"})
_ONE_PERSON = frozenset({"NOUN", "anim", "nomn", "sing"})
_VERBS_IN_PROSE = frozenset({"начала", "села"})  # the dictionary ranks a noun first
_GENDERS: dict[str | None, Gender] = {"femn": "female", "masc": "male"}


class Word(NamedTuple):
    known: bool
    part_of_speech: str
    gender: Gender | None
    personal_name: bool
    narrating: bool  # a verb as a narrator uses it: in the past, or in the third person
    may_be_subject: bool  # can be read as one person in the nominative


@lru_cache(maxsize=200_000)
def analyse(word: str) -> Word:
    """By the likeliest reading, except for `may_be_subject`."""
    if (lower := word.lower()) != word:
        return analyse(lower)
    analyzer = load_analyzer()
    readings = analyzer.parse(word[:40])
    if word in _VERBS_IN_PROSE:
        readings = [each for each in readings if "VERB" in each[1]]
    form, tag, *_ = readings[0]
    person = any(score > 0.1 and each.grammemes >= _ONE_PERSON for _, each, _, score, _ in readings)
    return _word(tag, analyzer.word_is_known(form), person)


@cache
def _word(tag: Any, known: bool, may_be_subject: bool) -> Word:
    grammemes, part = tag.grammemes, str(tag.POS or "")
    narrating = part == "VERB" and ("past" in grammemes or ("3per" in grammemes and "pres" in grammemes))
    personal = known and not PERSONAL.isdisjoint(grammemes)
    return Word(known, part, _GENDERS.get(tag.gender and str(tag.gender)), personal, narrating, may_be_subject)
