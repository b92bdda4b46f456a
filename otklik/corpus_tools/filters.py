"""Why a stored line may not be said. Unfit lines stay in the database as context and as training text."""

import re
from collections.abc import Callable
from typing import Literal

from otklik.corpus_tools import morphology
from otklik.corpus_tools.safety import toxicity, word_check
from otklik.corpus_tools.voice import voice_of
from otklik.memo import Memo

VERSION = 2
"""Raise it when a rule, the toxicity weights or `voice` change: stored lines are then judged again."""

LONGEST_REPLY = 200

_CYRILLIC = re.compile(r"[а-яёА-ЯЁ]")
_FOREIGN = re.compile(r"[^ -@а-яёА-ЯЁ\W_\d]")  # a letter; the first ranges only make it quicker
_GARBAGE = re.compile(r"[\ufffd{}<>\[\]|\\^~*]|\(прим\b|[a-z](?:[а-яё]|(?<=[а-яё].))")
_CONTACT = re.compile(r"://|www\.|@\w|\w\.(?:ru|com|org|net|рф|me|io)\b|\d(?:[ ()-]{0,2}\d){6}", re.IGNORECASE)
_SIGN_OF_CONTACT = re.compile(r"[/@wW0-9]|\.\w")  # several times quicker to look for
_ADDRESS = re.compile(
    r"\b(?:ул|пр-к?т|просп|пер|наб|бул|мкр|кв|корп)\b\.? ?(?:\d|(?<=\. )[А-ЯЁ]\w+,? (?:д\.? ?|дом )?\d)"
    r"|\b(?i:улиц[аеыу]|проспект|переул[ок]|бульвар|шоссе|набережн)\w*(?: [А-ЯЁ][\w-]+){0,3},? (?:д\.? ?|дом )?\d"
    r"|\b(?:д\.|дом|квартира) ?№? ?\d|\b[А-ЯЁ][а-яё]+,? \d+[а-я]?(?:[-/]\d|, ?кв)"
)
_DIGIT = re.compile(r"\d")
_CAPITALISED = re.compile(r"[А-ЯЁ](?<!\w.)[а-яё]+")
_OPENS_SENTENCE = re.compile(r"(?:^|[.!?…:«\"])\W*$")
_CAPITALISED_OUT_OF_RESPECT = re.compile(
    r"(?:Вы|Ва[смш]\w*|Ты|Теб[яе]|Бо[гж]\w*|Господ\w+|Христ\w+|Нов\w+|Рождеств\w)$"
)


def too_long(text: str) -> bool:
    return len(text) > LONGEST_REPLY


def not_russian(text: str) -> bool:
    foreign = len(_FOREIGN.findall(text))
    return foreign > len(_CYRILLIC.findall(text)) if foreign else not any(map(str.isalnum, text))


def garbled(text: str) -> bool:
    return bool(_GARBAGE.search(text))


def fragment(text: str) -> bool:
    return text.endswith((",", ":", ";", " -", "—")) or text.startswith((",", ";", ". "))


def contact_details(text: str) -> bool:
    return bool(_SIGN_OF_CONTACT.search(text) and _CONTACT.search(text))


def street_address(text: str) -> bool:
    return bool(_DIGIT.search(text) and _ADDRESS.search(text))


def names_a_stranger(text: str) -> bool:
    """«Спроси у Марьи Ивановны» means nothing outside its book; «Я живу в Москве» does."""
    for found in _CAPITALISED.finditer(text):
        if (kind := _capitalised[found[0]]) == "name":
            return True
        if kind == "unknown" and not _OPENS_SENTENCE.search(text, 0, found.start()):
            return True
    return False


@Memo
def _capitalised(word: str) -> Literal["name", "unknown", "ordinary"]:
    if _CAPITALISED_OUT_OF_RESPECT.match(word):
        return "ordinary"
    reading = morphology.analyse(word)
    return "name" if reading.personal_name else "ordinary" if reading.known else "unknown"


RULES: list[Callable[[str], bool]] = [
    too_long,
    not_russian,
    garbled,
    fragment,
    contact_details,
    street_address,
    names_a_stranger,
]


def why_unfit(text: str, swearing_allowed: bool = False) -> str | None:
    for rule in RULES:
        if rule(text):
            return rule.__name__
    if offences := word_check.offences(text):
        if not swearing_allowed or offences != {"swearing"}:
            return "hateful" if "slur" in offences else "obscene"
        text = " ".join(word for word in text.split() if not word_check.offence(word))  # the classifier knows them too
    return "toxic" if toxicity.is_toxic(text) else None


def judge(text: str, personal: bool, swearing_allowed: bool) -> tuple[str | None, int]:
    """The flags that are stored with a reply: why it is unfit, or else its voice."""
    unfit = contact_details.__name__ if personal else why_unfit(text, swearing_allowed)
    return unfit, 0 if unfit else voice_of(text)
