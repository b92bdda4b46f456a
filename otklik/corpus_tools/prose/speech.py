"""One paragraph of prose to the words spoken in it, without the author's."""

import re
from dataclasses import dataclass
from functools import lru_cache

from otklik.corpus_tools.morphology import analyse
from otklik.corpus_tools.prose.paragraphs import DASHES

_QUOTES = '«»"“”„'
_ENDS = tuple(".!?…")
# The author's words start or end at a dash that follows punctuation, or, in careless text, has a space on one side.
_SEAM = re.compile(
    rf"[{DASHES}](?:(?<=[,.!?…;:{_QUOTES})].)|(?<=[,.!?…;:{_QUOTES})] .)"
    rf"|(?<=\w-)(?= \w)|(?<=\w -)(?=\w))[{DASHES}]{{0,2}} ?"
)
_WORD = re.compile(r"[а-яёА-ЯЁ]+(?:-[а-яё]+)?")
_CLAUSE = re.compile(r"[^,.;:!?…(]{0,120}")
_SPEAKING = re.compile(
    r"сказ|говор|отве[чт]|спр[оа]|кри[кч]|клик|клиц|шеп[нтч]|борм|молв|заме[тч]|продолж|бав[ил]|повтор|возра[зж]|переби|произн"
    r"|объя|обра[тщ]и?а?[елю]|подхват|заключ|ворч|бурк|лепет|отрез|отозв|твер[дж]|усмех|хохот|смея|улыб|вздох|нач[аи]н?а?л|вопи|\b(?:у?вер[яи]|наста[ия]ва|уточн|поясн|поинтерес|хмык|фырк|прошип)"
)
_SPEAKER_WORDS = frozenset("я мы ты вы меня мне нас нам тебя тебе вас вам мой моя мое ваш ваша твой твоя".split())
_CONNECTIVES = frozenset("а но что чтоб чтобы это то да ну вот ведь если или нет когда хоть потому может ли у".split())
_SECOND_PERSON = re.compile(r"[ТтВв](?<!\w.)(?:ы\b|(?<=т)еб[яе]\b|(?<=в)а[смш])")
_DEFERENCE = re.compile(r"-с\b")
_IN_QUOTES = re.compile(r"«[^«»]*»|\"[^\"]*\"")
_THOUGHT = re.compile(
    r"дум(?:а[ле]|ыв)|мысл|мелькн|пронесл|про себя|(?<!на)писал|прочи?[её]т|чувств|тревож|решил|вспомн"
)
_BRACKETS = re.compile(r" ?\(([^()]{1,200})\)")
_GOES_ON_AFTER_BRACKETS = re.compile(r"\. \([^()]*\)\.? (?=[А-ЯЁ])")
# Two patterns, because one that starts with a fixed character is found several times faster.
_OPENS_AFTER_STOP = re.compile(rf"\. [{DASHES}]{{1,2}} (?=[А-ЯЁ])")
_OPENS_AFTER_COLON = re.compile(rf": (?:[{DASHES}]{{1,2}} |(?=«))(?=«?[А-ЯЁ])")
_LONGEST_LEAD = 400  # characters of narration to search for a speech that opens midway
_NOT_A_NEWCOMER = re.compile(r"бавил|продолж|заключ|снова|опять|говорит|^\w+ (?:она?|я)\b")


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
    quoted = paragraph[:1] in _QUOTES
    if not quoted and paragraph[0] not in DASHES:
        return _speeches_after_narration(paragraph)
    first, *pieces = map(str.strip, _SEAM.split(paragraph.lstrip(DASHES + " ")))
    if not pieces:
        return [speech] if (speech := _speech([first], "", quoted)) else []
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
    """«Нина вздохнула. — Пойдём», or the same with a colon and a dash or quotation marks."""
    opening = _OPENS_AFTER_STOP.search(paragraph, 0, _LONGEST_LEAD)
    opening = _OPENS_AFTER_COLON.search(paragraph, 0, opening.start() if opening else _LONGEST_LEAD) or opening
    if not opening or not paragraph[0].isupper():
        return []
    before, rest = paragraph[: opening.start() + 1], paragraph[opening.start() + 2 :]
    lead = before.rpartition(". ")[2][-200:]
    if rest[0] in _QUOTES and (rest.count("«") > 1 or not rest.endswith(("»", "»."))):
        return []
    if before.count("«") > before.count("»") or not _may_introduce_speech(lead, quoted=rest[0] in _QUOTES):
        return []
    if _is_authors(paragraph[opening.end() :], lead, is_first=False):
        return []
    speeches = find_speeches(rest)
    for speech in speeches[:1]:
        speech.before, speech.remark = before, speech.remark or lead
    return speeches


def _may_introduce_speech(sentence: str, quoted: bool) -> bool:
    """Quotation marks also hold signs and thoughts, so they need a verb of speaking."""
    if _THOUGHT.search(sentence) or _sounds_spoken(sentence):
        return False
    words = _WORD.findall(sentence)
    return any(analyse(word).narrating for word in words if not quoted or _tells_of_speaking(word))


def _is_anothers(spoken: list[str], remark: str) -> bool:
    """«— Пора. — Рано, — возразил Олег»: a dash between two sentences, and then a remark on the second."""
    if len(spoken) < 3 or spoken[-2] != "—":
        return False
    between_sentences = spoken[-3].endswith(_ENDS) and spoken[-1][0].isupper()
    return between_sentences and remark[0].islower() and not _NOT_A_NEWCOMER.search(remark[:40])


def first_clause(text: str) -> str:
    """Where a remark has its verb and its subject."""
    clause = _CLAUSE.match(text)
    return clause[0] if clause else ""


def opening_words(text: str) -> list[str]:
    return _WORD.findall(first_clause(text))[:9]


def _is_authors(piece: str, spoken_before: str, is_first: bool) -> bool:
    if piece[0].islower() and _tells_of_speaking(first := piece.partition(" ")[0][:40]) and analyse(first).narrating:
        return True  # «— сказал он», by far the commonest
    words = opening_words(piece)
    verb = next((at for at, word in enumerate(words) if analyse(word).narrating or word == "говорю"), None)
    before = [word.lower() for word in words[:verb]]
    of_speaking = verb is not None and _tells_of_speaking(words[verb])
    if piece[0].islower() and of_speaking and (not before or _has_verb_before_subject(piece)):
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
            subject_follows = any(each != "я" and _is_subject(each) for each in words[at + 1 : at + 4])
            tells_manner = at > 0 and _tells_of_speaking(word) and all(map(_is_manner, words[:at]))
            return bool(subject_follows or tells_manner) and not _sounds_spoken(piece[:80])
    return False


@lru_cache(maxsize=10_000)
def _tells_of_speaking(verb: str) -> bool:
    return bool(_SPEAKING.search(verb.lower()))


def _is_manner(word: str) -> bool:
    """«тихо, но твёрдо» or «запинаясь»."""
    return word in ("и", "но") or analyse(word).part_of_speech in ("ADVB", "GRND")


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
    text = _IN_QUOTES.sub("", text[:300])
    return "?" in text or "!" in text or bool(_SECOND_PERSON.search(text) or _DEFERENCE.search(text))


def _is_stage_direction(aside: str) -> bool:
    """«(он взял письмо)» is the author's; «(я там был)» is the speaker's."""
    words = _WORD.findall(aside)[:6]
    if _sounds_spoken(aside) or not _SPEAKER_WORDS.isdisjoint(map(str.lower, words)):
        return False
    if aside[0].isupper() and aside.endswith("."):  # «(Послышался смех.)»
        return any(analyse(word).narrating for word in words)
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
