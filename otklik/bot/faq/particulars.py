"""Noticing that a message asks about another town, model or thing than a topic that it otherwise matches."""

import re
from functools import lru_cache

from otklik.bot.faq.coverage import bag, covered
from otklik.text import load_analyzer, words

UNEXPLAINED = 0.22  # of a message's weight, in one word

_YES_OR_NO = re.compile(r"(?i)\W*(?:да|нет|конечно)\b")


def differs_in_particulars(message: str, questions: list[str], answer: str) -> bool:
    """«Да» to «Есть доставка в Тулу?» is no answer to «Есть доставка в Казань?», however alike they are."""
    texts = [*questions, answer]
    own, known = _particulars(message), _particulars(" ".join(texts))
    if _YES_OR_NO.match(answer):
        return bool(own - known) or covered(bag(message), bag(*texts)).worst > UNEXPLAINED
    defining = frozenset.intersection(*map(_particulars, questions)) - own
    return not {kind for kind, _ in own - known}.isdisjoint(kind for kind, _ in defining)


@lru_cache(maxsize=1024)
def _particulars(text: str) -> frozenset[tuple[str, str]]:
    return frozenset(filter(None, map(_particular, words(text)[:300])))


@lru_cache(maxsize=1 << 14)
def _particular(word: str) -> tuple[str, str] | None:
    if word.isascii():
        return "number" if word.isdigit() else "name", word
    _, tag, lemma, *_ = load_analyzer().parse(word[:40])[0]
    return ("place", lemma) if "Geox" in tag else None
