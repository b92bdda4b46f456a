"""Swearing, sexual words and slurs, in any form and under the usual disguises.

A dictionary word is judged by its lemma, so «страхуй» and «рубля» are innocent. Any other word is searched for roots.
"""

import re
from functools import lru_cache
from typing import Literal

from otklik.memo import Memo
from otklik.text import fold, load_analyzer

Offence = Literal["swearing", "sexual", "slur"]

_PREFIX = "(?:за|на|по|у|вы|от[ъь]?|до|пере|при|про|ра[зс][ъь]?|[св][ъь]|под[ъь]?|об[ъьо]?|из[ъь]|недо|ни|не|[оа])?"
_WORDS: dict[Offence, str] = {  # matched from the start of a word, with doubled letters made single
    "slur": "пид[оае]?р|педик(?!юр|ул)|педрил|педераст|гом(?:ик|осек(?!с)|осят)"
    "|жид(?:ы|а|у|ом|ов.*|ам.*|ах|яр.*|енок|омас.*)?$"
    "|хач(?:ик.*|и|а|ей|ам.*)?$|чур(?:к[аиуе]|ок|кой|кам.*|бан.*)$|чучмек|хох(?:ол$|л(?:[аыуе]|о[вм]|ам.*|ах)$|[ял][цн]к|лушк)"
    "|хохл(?:ушк|яц|янд)|кацап|москал|нигер(?:ы|ов)?$|черно(?:маз|зад|жоп)|узкоглаз|укроп(?:ы|ов|ам)$|русн[яюеи]|пиндос",
    "sexual": "секс(?!т[аеи]|от)|порн[оу]|минет|кунил|оргазм"
    "|орги[яиюей]|эрекц|мастурб|онани|пенис(?!т)|вагин|влагалищ|клитор|сперм[аыуео]"
    f"|анал(?:ьн|$)|{_PREFIX}дроч|{_PREFIX}трах(?:а[елнтйюя]|н[уие])|отсос|сис(?:ьк|ек)|тит(?:ьк|ек)|пис(?:ьк|юн)|шлю[хш]|шалав"
    "|проститу|потаску[хш]|(?:из)?насил(?:ова|у[юей])|педофил|фалоим|дилдо|вдуть$",
    "swearing": f"{_PREFIX}(?:ху[йеяию](?!н[ьъ])|п[иеы][зс]д|еб(?:[аеиоуыя]|л|н[уе]|$)|иба[лт][аиоь]?$"
    "|хер(?:$|[аеу]$|н[яиюе]|ов|ач|ен|ом$|ь))"
    f"|бл[яеэ]а?(?:[дт]ь|$)|бля[дт]|бл[еэ]а[дт]|муд(?:а[кч]|ил|озвон|е$)|залуп|манд(?:а|ы|е|у|ой|авошк.*)$|г[ао]ндон"
    f"|с[цс]?у(?:к[аиуе]$|кой$|ками?$|кин|ч(?:к[аиуе]|ек|кой)$|чар|чий$)|цук[ао]$|жоп|{_PREFIX}г[оа]вн|дерьм"
    f"|{_PREFIX}ср(?:а[тлнкч]|ет(?:ся)?$|ут|и(?:те)?$|у$)|обоса[лнт]|нах$|пох$|пздц|хули$|епт|курв[аыуе]",
}
_ROOTS = re.compile(
    r"(?<!стра)(?<!пси)(?<!фей)ху[йея]|п[ие]зд|пизж|бляд|[оъьы]еб(?:[аиу][лнтсч]|(?:[аыуе]|о[вм]|ам|ами)?$)|жоп(?!ер)|(?<!р.)г[оа]вн[оаюе]|залуп"
)
_INNOCENT = re.compile("сук|сучок|хула|хулить|блеять|пенистый")  # lemmas
_OFFENCES = {offence: re.compile(pattern) for offence, pattern in _WORDS.items()}

_LOOKALIKES = str.maketrans("abcehkmnoptuxy0346@$ёіє", "авсенкмпортихуозчбасеие")
_SPELT_IN_LATIN = re.compile(
    r"(?:na|po|o|a)?[hx]u[iyj](?:$|[nla])|p[ie]zd|bl[yj]a|s[uy]ka$|cyka|(?:za|u|vy)?eba[lnt]|pid[oa]r|fuck|shit$"
)
_MASKED = re.compile(
    r"[а-я][*#%&]+[а-я]|\b[бхпсе][а-я]?(?:\*{2,}|#{2,})|\b[бхп][ил]?(?:\.{2,}|…|_+)(?:й|ть|дь|я|ц|да|дец)\b"
)
_SPACED_OUT = re.compile(r" \w \w(?: \w)+\b")
_AROUND = '.,!?…:;«»"()'
_DOUBLED = re.compile(r"(.)\1+")
_CYRILLIC = re.compile("[а-я]+")


def offences(text: str) -> set[Offence]:
    found = set(map(_as_written.__getitem__, text.split()))
    for letters in _SPACED_OUT.findall(f" {text}"):
        found.update(offence(letters.replace(" ", "")[start:]) for start in (0, 1))
    return set(filter(None, found))


@Memo
def _as_written(token: str) -> Offence | None:
    return offence(token.strip(_AROUND))


@lru_cache(maxsize=1 << 16)
def offence(token: str) -> Offence | None:
    """Of what stands between two spaces."""
    token = fold(token[:60])
    if _MASKED.search(token):
        return "swearing"
    if not _CYRILLIC.search(token):
        return "swearing" if _SPELT_IN_LATIN.match(token.strip(_AROUND)) else None
    pieces = _CYRILLIC.findall(token.replace("}{", "х").translate(_LOOKALIKES))
    if len(pieces) > 1 and not all(len(piece) > 1 and load_analyzer().word_is_known(piece) for piece in pieces):
        pieces.append("".join(pieces))  # «х.у.й», but not «ах,уйди»
    return next(filter(None, map(_judge, pieces)), None)


def _judge(word: str) -> Offence | None:
    single = _DOUBLED.sub(r"\1", word)
    found = next((offence for offence, pattern in _OFFENCES.items() if pattern.match(single)), None)
    if not found and not _ROOTS.search(single):
        return None
    analyzer = load_analyzer()
    if not analyzer.word_is_known(word):
        return found or "swearing"
    lemma = fold(analyzer.parse(word)[0][2])
    return None if _INNOCENT.fullmatch(lemma) else found or ("swearing" if _ROOTS.search(lemma) else None)
