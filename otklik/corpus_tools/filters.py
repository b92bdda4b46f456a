"""Why a stored line may not be said. Unfit lines stay in the database as context and as training text."""

import re
from collections.abc import Callable
from functools import lru_cache

from otklik.corpus_tools import morphology
from otklik.text import fold

VERSION = 1
"""Raise it when a reader or a rule changes: mining a file again then replaces its lines."""

LONGEST_REPLY = 200

_CYRILLIC = re.compile(r"[а-яёА-ЯЁ]")
_FOREIGN = re.compile(r"[^ -@а-яёА-ЯЁ\W_\d]")  # a letter; the first ranges only make it quicker
_GARBAGE = re.compile(r"[\ufffd{}<>\[\]|\\^~*]|\(прим\b|[а-яё][a-z]|[a-z][а-яё]")
_CONTACT = re.compile(r"://|www\.|@\w|\w\.(?:ru|com|org|net|рф|me|io)\b|\d(?:[ ()-]{0,2}\d){6}", re.IGNORECASE)
_ADDRESS = re.compile(
    r"\b(?:ул|пр-к?т|просп|пер|наб|бул|мкр|кв|корп)\b\.? ?(?:\d|(?<=\. )[А-ЯЁ]\w+,? (?:д\.? ?|дом )?\d)"
    r"|\b(?i:улиц[аеыу]|проспект|переул[ок]|бульвар|шоссе|набережн)\w*(?: [А-ЯЁ][\w-]+){0,3},? (?:д\.? ?|дом )?\d"
    r"|\b(?:д\.|дом|квартира) ?№? ?\d|\b[А-ЯЁ][а-яё]+,? \d+[а-я]?(?:[-/]\d|, ?кв)"
)
_DIGIT = re.compile(r"\d")
_OBSCENE = re.compile(
    r"\b(?:на|по|ни|о|а|за|до|от|под|при)?ху[йеяию]|п[иеё]зд|\bбля(?:[дт]|\b)|бляд"
    r"|\b(?:за|на|по|у|вы|от|отъ|до|пере|при|про|раз|разъ|съ|въ|подъ|объ|долбо|о)?еб(?:[аеиоуыял]|н[уе]|\b)"
    r"|\bмуд(?:ак|ач|ил|озвон)|\bпид[оа]?р|залуп|\bсу(?:к[аиуе]|кой|чк[аиуе]|чар\w*)\b|\bг[ао]ндон|\bшлюх|жоп[аеуыо]"
    r"|\b(?:по|от|за|вы|пере)?трах(?:а|н)|\bг[оа]вн|дерьм|минет|дроч|\bсекс|\b(?:на|по|обо|за|вы)?сра[тлнк]|\bхер\b"
    r"|\b(?:на|по)хер|[а-я]\*+[а-я]|\b[бхп]\.\.+[а-я]"
)
_CAPITALISED = re.compile(r"(^\W*|[.!?…:«\"]\W*)?\b([А-ЯЁ][а-яё]+)")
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
    return bool(_CONTACT.search(text))


def street_address(text: str) -> bool:
    return bool(_DIGIT.search(text) and _ADDRESS.search(text))


def obscene(text: str) -> bool:
    return any(map(_is_obscene_word, text.split()))


@lru_cache(maxsize=200_000)
def _is_obscene_word(word: str) -> bool:
    return bool(_OBSCENE.search(fold(word)))


def names_a_stranger(text: str) -> bool:
    """«Спроси у Марьи Ивановны» means nothing outside its book; «Я живу в Москве» does."""
    for found in _CAPITALISED.finditer(text):
        opens_sentence, word = found[1] is not None, found[2]
        if _CAPITALISED_OUT_OF_RESPECT.match(word):
            continue
        if (reading := morphology.analyse(word)).personal_name or not (opens_sentence or reading.known):
            return True
    return False


RULES: list[Callable[[str], bool]] = [
    too_long,
    not_russian,
    garbled,
    fragment,
    contact_details,
    street_address,
    obscene,
    names_a_stranger,
]


def why_unfit(text: str) -> str | None:
    return next((rule.__name__ for rule in RULES if rule(text)), None)
