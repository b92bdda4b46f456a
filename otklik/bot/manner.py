"""Fitting a mined line to the persona's gender and form of address, where inflecting it is safe."""

import re
from functools import lru_cache

from otklik.corpus_tools.voice import Voice, marks
from otklik.text import fold, in_case_of, load_analyzer

_ENDINGS = zip(
    ["й", "я", "е", "и", "ю", "его", "ей", "ему", "им", "ем", "их", "ими"],
    ["", "а", "е", "и", "у", "его", "ей", "ему", "им", "ем", "их", "ими"],
    strict=True,
)
_TO_VY = {"ты": "вы", "тебя": "вас", "тебе": "вам", "тобой": "вами"} | {f"тво{t}": f"ваш{v}" for t, v in _ENDINGS}
_TO_TY = {vy: ty for ty, vy in _TO_VY.items()} | {"ваше": "твоё", "вашем": "твоём"}
_PREPOSITIONAL = re.compile(r"\b(?:о|в|на|при) (?:тебе|вас)\b")  # the tables above are for the other cases
_AGREES_WITH_VY = re.compile(r"\bвы\b.*\w(?:ли|лись|[ыи]е?)\b|\w(?:ли|лись|ы)\b.*\bвы\b|\bсами\b")
_GRAMMEMES = {Voice.FEMALE: "masc", Voice.MALE: "femn", Voice.TY: "plur", Voice.VY: "sing"}


@lru_cache(maxsize=4096)
def refit(text: str, wrong: int) -> str | None:
    """The line with each word that shows a `wrong` voice turned to its opposite; None if one can't be."""
    if wrong & (Voice.TY | Voice.VY) and _PREPOSITIONAL.search(fold(text)):
        return None
    if wrong & Voice.VY and _AGREES_WITH_VY.search(fold(text)):
        return None
    for mark in sorted(marks(text), reverse=True):
        if mark.voice & wrong:
            word = text[mark.start : mark.stop]
            if not mark.certain or not (turned := _turned(word.lower(), Voice(mark.voice))):
                return None
            text = text[: mark.start] + in_case_of(word, turned) + text[mark.stop :]
    return text


def _turned(word: str, voice: Voice) -> str | None:
    if pronoun := (_TO_VY if voice == Voice.TY else _TO_TY if voice == Voice.VY else {}).get(fold(word)):
        return pronoun
    analyzer = load_analyzer()
    readings = analyzer.parse(word)
    if not analyzer.word_is_known(word) or readings[0][1].POS not in ("VERB", "ADJS", "PRTS", "ADJF"):
        return None
    alike = [each for each in readings if each[1].POS == readings[0][1].POS and each[3] > 0.05]
    forms = {found[0][0] if (found := analyzer._inflect(each, {_GRAMMEMES[voice]})) else None for each in alike}
    form = forms.pop() if len(forms) == 1 else None  # «говорите» is both «говоришь» and «говори»
    return "уверена" if form == "уверенна" else form
