"""Cutting a message into the things that it says. People run them together: «Круто Я врач а ты кем работаешь»."""

import re
from functools import lru_cache

from otklik.corpus_tools.morphology import PERSONAL
from otklik.ranker.features import tokens
from otklik.text import EMOJI, load_analyzer

_BREAK = re.compile(
    rf"(?<=[.!?…){EMOJI}])\s*(?=[^\W\d])"
    r"|(?<=[\w,»\"]) (?=(?P<capitalised>[А-ЯЁ][а-яё]*)\b)"
    r"|(?<=[\w,])(?<!\b[Нн]у) (?=(?:ну )?а "
    r"(?i:я|ты|вы|тво[йяеёи]|ваш[аеи]?|сам[аи]?|(?:у )?(?:теб[яе]|ва[см]|меня|мне))\b)"
    r"|(?<=,) ?(?=(?:ты|вы|у тебя|у вас)\W*$)"
)
_PROPER = PERSONAL | {"Geox", "Orgn", "Trad"}


def clauses(message: str) -> list[str]:
    found, start = [], 0
    for gap in _BREAK.finditer(message):
        if not gap["capitalised"] or _opens_sentence(
            message[start : gap.start()].rpartition(" ")[2], gap["capitalised"]
        ):
            found.append(message[start : gap.start()])
            start = gap.end()
    return [clause for clause in (*found, message[start:]) if tokens(clause)]


@lru_cache(maxsize=4096)
def _opens_sentence(before: str, word: str) -> bool:
    if word.startswith(("Вы", "Ва")) and word[2:] in ("", "с", "м", "ми", "ш", "ша", "ше", "ши"):
        return False  # out of respect
    analyzer = load_analyzer()
    if analyzer.tag((before[-40:] or "в").lower())[0].POS in ("PREP", "CONJ"):
        return False
    return len(word) < 3 or (
        analyzer.word_is_known(word.lower()) and _PROPER.isdisjoint(analyzer.tag(word)[0].grammemes)
    )
