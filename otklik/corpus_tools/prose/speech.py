"""One paragraph of prose to the words spoken in it, without the author's."""

import re
from dataclasses import dataclass

from otklik.corpus_tools.morphology import analyse
from otklik.corpus_tools.prose.paragraphs import DASHES

_QUOTES = '«»"“”„'
_ENDS = tuple(".!?…")
# The author's words start or end at a dash that follows punctuation, or, in careless text, has a space on one side.
_SEAM = re.compile(
    rf"[{DASHES}](?:(?<=[,.!?…;:{_QUOTES})].)|(?<=[,.!?…;:{_QUOTES})] .)|(?<=\w-)(?= \w)|(?<=\w -)(?=\w))[{DASHES}]{{0,2}} ?"
)
_WORD = re.compile(r"[а-яёА-ЯЁ]+(?:-[а-яё]+)?")
_CLAUSE = re.compile(r"[^,.;:!?…(]{0,120}")
_SPEAKING = re.compile(
    r"сказ|говор|отве[чт]|спр[оа]|кри[кч]|клик|клиц|шеп[нтч]|борм|молв|заме[тч]|продолж|бав[ил]|повтор|возра[зж]|переби|произн"
    r"|объя|обра[тщ]и?а?[елю]|подхват|заключ|ворч|бурк|лепет|отрез|отозв|твер[дж]|усмех|хохот|смея|улыб|вздох|нач[аи]н?а?л|вопи"
)
_SPEAKER_WORDS = frozenset("я мы ты вы меня мне нас нам тебя тебе вас вам мой моя мое ваш ваша твой твоя".split())  # noqa: SIM905
_CONNECTIVES = frozenset(
    "а но что чтоб чтобы это то да ну вот ведь если или нет когда хоть потому может ли у".split()
)  # noqa: SIM905
_TALK = re.compile(r"[?!]|\b(?:[Тт]ы|[Вв]ы|теб[яе]|ва[смш]\w*)\b|-с\b")
_IN_QUOTES = re.compile(r"«[^«»]*»|\"[^\"]*\"")
_THOUGHT = re.compile(r"дума[ле]|мысл|мелькн|пронесл|про себя|(?<!на)писал|прочи?[её]т|чувств|тревож|решил|вспомн")
_BRACKETS = re.compile(r" ?\(([^()]{1,200})\)")
_GOES_ON_AFTER_BRACKETS = re.compile(r"\. \([^()]*\)\.? (?=[А-ЯЁ])")
_OPENS_MIDWAY = re.compile(rf"[.:] [{DASHES}]{{1,2}} (?=[А-ЯЁ])|: (?=«[А-ЯЁ][^«»]*»\.?$)")


@dataclass(slots=True)
class Speech:
    text: str
    remark: str  # the author's first words about it, if any
    quoted: bool
    before: str = ""  # the narration that opens its paragraph, if any
    after: str = ""  # the narration that closes it, past the remark


def find_speech(paragraph: str) -> Speech | None:
    return next(iter(find_speeches(paragraph)), None)


def find_speeches(paragraph: str) -> list[Speech]:
    """More than one only where the break between two paragraphs was lost."""
    quoted = paragraph[0] in _QUOTES
    if not quoted and paragraph[0] not in DASHES:
        return _speeches_after_narration(paragraph)
    first, *pieces = map(str.strip, _SEAM.split(paragraph.lstrip(DASHES + " ")))
    speeches: list[Speech | None] = []
    spoken, remark, speaking = [first], "", True
    depth = first.count("«") - first.count("»")
    for piece in filter(None, pieces):
        retelling = not quoted and depth > 0  # «…, — сказал он» inside speech is the speaker's own story
        depth += piece.count("«") - piece.count("»")
        if speaking and not retelling and _is_authors(piece, spoken[-1], is_first=not remark and len(spoken) == 1):
            if not quoted and _is_anothers(spoken, piece):
                speeches.append(_speech(spoken[:-2], remark, quoted))
                spoken, remark = spoken[-1:], ""
            remark, speaking = remark or piece, False
            if (rest := _GOES_ON_AFTER_BRACKETS.search(piece)) and _sounds_spoken(piece[rest.end() :]):
                _resume(spoken, piece[rest.end() :])
                speaking = True
        elif speaking:
            spoken += ["—", piece]
        else:
            _resume(spoken, piece)
            speaking = True
    speeches.append(_speech(spoken, remark, quoted, "" if speaking else pieces[-1]))
    return list(filter(None, speeches))


def _speech(spoken: list[str], remark: str, quoted: bool, closing: str = "") -> Speech | None:
    if quoted:
        if _THOUGHT.search(remark[:100]) or not spoken[-1].rstrip(",.!?…").endswith(tuple(_QUOTES)):
            return None
        spoken = [piece for piece in map(_unquote, filter(None, spoken)) if piece]
    text = " ".join(spoken).strip()
    if "(" in text:
        text = _BRACKETS.sub(lambda aside: "" if _is_stage_direction(aside[1]) else aside[0], text).strip()
    if remark and (text.endswith((",", ";")) or text[-1:].isalnum()):
        text = text.rstrip(",;") + "."
    after = closing.partition(". ")[2] or (closing if closing.endswith(":") else "")
    return Speech(text, remark, quoted, after=after) if any(map(str.isalnum, text)) else None


def _speeches_after_narration(paragraph: str) -> list[Speech]:
    """«Нина вздохнула. — Пойдём» and «Нина сказала: «Пойдём»»."""
    opening = _OPENS_MIDWAY.search(paragraph)
    if not opening:
        return []
    before, rest = paragraph[: opening.start() + 1], paragraph[opening.start() + 2 :]
    lead = before.rpartition(". ")[2][-200:]
    if before.count("«") > before.count("»") or _THOUGHT.search(lead) or _sounds_spoken(lead):
        return []
    if rest[0] in _QUOTES and not _SPEAKING.search(lead[-60:]):
        return []
    if not any(analyse(word).narrating for word in _WORD.findall(lead)) or _is_authors(paragraph[opening.end() :], lead, False):
        return []
    speeches = find_speeches(rest)
    for speech in speeches[:1]:
        speech.before, speech.remark = before, speech.remark or lead
    return speeches


def _is_anothers(spoken: list[str], remark: str) -> bool:
    """«— Пора. — Рано, — возразил Олег»: a dash between two sentences, and then a remark on the second."""
    if len(spoken) < 3 or spoken[-2] != "—":
        return False
    return spoken[-3].endswith(_ENDS) and spoken[-1][0].isupper() and remark[0].islower()


def opening_words(text: str) -> list[str]:
    """Those of the first clause, where a remark has its verb and its subject."""
    clause = _CLAUSE.match(text)
    return _WORD.findall(clause[0] if clause else "")[:9]


def _is_authors(piece: str, spoken_before: str, is_first: bool) -> bool:
    words = opening_words(piece)
    verb = next((at for at, word in enumerate(words) if analyse(word).narrating or word == "говорю"), None)
    before = [word.lower() for word in words[:verb]]
    of_speaking = verb is not None and bool(_SPEAKING.search(words[verb].lower()))
    if of_speaking and not before and piece[0].islower():
        return True
    if spoken_before[-1:].isalnum():  # with no punctuation to go by, nothing less than «сказал он» is sure enough
        return False
    if piece[0].islower() and (_has_verb_before_subject(piece) or _narrates_after_a_sentence(piece, spoken_before)):
        return True
    if verb is None or "ты" in words or "вы" in words or not _CONNECTIVES.isdisjoint(before) or _sounds_spoken(piece):
        return False
    if piece[0].isupper():
        return "мы" not in before and ("я" not in before or len(piece) < 40)
    if not _SPEAKER_WORDS.isdisjoint(before):
        return False
    leads = not before or analyse(before[0]).part_of_speech != "NPRO"
    return of_speaking or is_first or (leads and len(piece) < 200 and any(map(_is_subject, words)))


def _has_verb_before_subject(piece: str) -> bool:
    """«— потирая руки, хихикал чиновник»: hardly anyone but an author puts words in that order."""
    words = _WORD.findall(piece[:140].partition(". ")[0])
    for at, word in enumerate(words):
        if word in _SPEAKER_WORDS or (not at and word in _CONNECTIVES):
            return False
        if analyse(word).narrating:
            return any(each != "я" and _is_subject(each) for each in words[at + 1 : at + 4]) and not _sounds_spoken(piece[:80])
    return False


def _narrates_after_a_sentence(piece: str, spoken_before: str) -> bool:
    """«— Куда? — и, не дождавшись, она вышла»: speech would go on with a capital letter."""
    if not spoken_before.endswith(_ENDS):
        return False
    sentence = piece[:140].partition(". ")[0]
    words = _WORD.findall(sentence)
    if not words or (words[0] in _CONNECTIVES) or not _SPEAKER_WORDS.isdisjoint(words) or _sounds_spoken(sentence):
        return False
    return any(analyse(word).narrating for word in words)


def _is_subject(word: str) -> bool:
    return word in ("он", "она", "я") or analyse(word).may_be_subject or (word[0].isupper() and not analyse(word).known)


def _sounds_spoken(text: str) -> bool:
    return bool(_TALK.search(_IN_QUOTES.sub("", text[:300])))


def _is_stage_direction(aside: str) -> bool:
    """«(он взял письмо)» is the author's; «(я там был)» is the speaker's."""
    words = _WORD.findall(aside)[:6]
    if _sounds_spoken(aside) or not _SPEAKER_WORDS.isdisjoint(map(str.lower, words)):
        return False
    has_subject = any(
        word.lower() in ("он", "она") or (word[0].isupper() and analyse(word).may_be_subject) for word in words
    )
    return has_subject and any(analyse(word).narrating and analyse(word).gender for word in words)


def _resume(spoken: list[str], piece: str) -> None:
    """«Да, — сказал он. — Иду» was two sentences; «Да, — сказал он, — иду» was one."""
    if spoken[-1].endswith(",") and piece.lstrip(_QUOTES)[:1].isupper():
        spoken[-1] = spoken[-1][:-1] + "."
    spoken.append(piece)


def _unquote(piece: str) -> str:
    piece = piece[piece[0] in _QUOTES :]
    body = piece.rstrip(",.!?…")
    if not body.endswith(tuple(_QUOTES)):
        return piece
    return body[:-1].rstrip() + ("" if body[:-1].endswith(_ENDS) else piece[len(body) :])
