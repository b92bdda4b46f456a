"""The name that a user has given in a chat."""

import re
from collections.abc import Sequence
from functools import lru_cache

from otklik.bot.clauses import clauses
from otklik.bot.situation_index import situation_index
from otklik.bot.understanding import understand
from otklik.corpus_tools.safety import word_check
from otklik.text import fold, load_analyzer, words

SURE = 0.5  # the match with a situation
NAME_QUESTION = "как тебя зовут"

_WORD = re.compile(r"\b[А-Яа-яЁё]+\b")
_NAMING = frozenset({"зовут", "звать", "имя"})
_OF_ONESELF = frozenset({"я", "меня", "мое"})
_YOU = frozenset({"тебя", "вас", "тебе", "вам"})
_LONGEST = 20


def user_name(exchanges: Sequence[tuple[str, str]], own_name: str) -> str:
    """The latest, or an empty string, from the user's messages, each after the bot's turn before it."""
    return next(filter(None, (_name_in(*each, fold(own_name)) for each in reversed(exchanges))), "")


@lru_cache(maxsize=4096)
def _name_in(before: str, message: str, own_name: str) -> str:
    """«Вася» alone may be a cat, and «Привет, Мирра» is not the user's name."""
    for clause in clauses(message):
        said = words(clause)
        for name, previous in _names(clause):
            if previous == "я" or (previous in _NAMING and not _OF_ONESELF.isdisjoint(said) and "у" not in said):
                return name
            if fold(name) != own_name and _introduces(before, clause, own_name):
                return name
    return ""


def _introduces(before: str, clause: str, own_name: str) -> bool:
    asked, told = understand([before, clause])
    if len(words(clause)) > 1 and not _OF_ONESELF.isdisjoint(words(clause)):
        return told.whole.situation.role == "introduction" and told.whole.match >= SURE
    question = situation_index().with_prompt(NAME_QUESTION)
    to_the_user = (each for each in asked.clauses if not _YOU.isdisjoint(words(each.text)))  # not «Как зовут кота?»
    was_asked = own_name in words(before) or any(
        each.situation is question and each.match >= SURE for each in to_the_user
    )
    return was_asked and len(words(clause)) <= 3


def _names(text: str) -> list[tuple[str, str]]:
    """With the word before each: first names, and words outside the dictionary that are capitalised or announced."""
    analyzer, found, names = load_analyzer(), _WORD.findall(text), []
    for previous, word in zip(["", *map(fold, found)], found, strict=False):
        if not 2 <= len(word) <= _LONGEST or previous == "не" or word_check.offence(word):
            continue
        marked = word.istitle() or previous in _NAMING
        tags = [tag for _, tag, _, chance, _ in analyzer.parse(word) if marked or chance >= 0.2]
        if any({"Name", "nomn"} <= tag.grammemes for tag in tags) if analyzer.word_is_known(word.lower()) else marked:
            names.append((word.capitalize(), previous))
    return names
