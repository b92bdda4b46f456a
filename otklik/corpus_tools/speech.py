"""One paragraph of prose to the words spoken in it, without the author's."""

import re
from dataclasses import dataclass

from otklik.corpus_tools import morphology
from otklik.corpus_tools.paragraphs import DASHES
from otklik.text import fold

_QUOTES = '«»"“”„'
# The author's words start or end at a dash that follows punctuation, or, in careless text, has a space on one side.
_SEAM = re.compile(rf"(?<=[,.!?…;:{_QUOTES})]) ?[{DASHES}]{{1,3}} ?|(?<=\w)(?:-+ | -+)(?=\w\w)")
_NARRATIVE_VERB = re.compile(
    r"\b(?:[а-я]+[аеиоуыя]л(?:[аои]|ся|[аои]сь)?|(?:произ|до|по|под)нес(?:л[аи])?|\w*(?:рек|молк|мог)(?:л[аи])?"
    r"|(?:говор|крич|ворч|тверд|замет|прос|слыш|доклад)[ия]т(?:ся)?|(?:крич|ворч)ат|шепч[еу]т|бормоч[еу]т|сме[ею]тся"
    r"|\w*(?:ива|ыва|веча|олжа|меча|ража|вля|вторя|сня|ыха|ина|лица|ума|бща|ша|ыба)[ею]т(?:ся)?|интересуется|говорю)\b"
)
_SPOKEN_START = re.compile(r"(?:а|но|что|чтобы?|так|это|то|да|ну|вот|ведь|если|как|или|не|нет|все|только|когда|хоть)\b")
_SPOKEN_WORD = re.compile(r"\b(?:ты|вы|тебя|тебе|вас|вам|бы|ли|ведь)\b|[?!]")
_FIRST_PERSON = re.compile(r"\b(?:я|мы|меня|мне|нас|нам)\b")
_THOUGHT = re.compile(r"дума[ле]|мысл|мелькн|пронесл|про себя|(?<!на)писал|прочи?[ет]")
_NAME = re.compile(r"[А-ЯЁ][а-яё]+(?:[ -][А-ЯЁ][а-яё]+){0,2}")
_CLAUSE_END = re.compile(r"[,.;:!?…]")
_REMARK_HEAD = 100  # characters in which the author's verb is expected


@dataclass(slots=True)
class Speech:
    text: str
    remark: str  # the author's first words about it, if any
    quoted: bool


def find_speech(paragraph: str) -> Speech | None:
    quoted = paragraph[0] in _QUOTES
    if not quoted and paragraph[0] not in DASHES:
        return None
    first, *pieces = _SEAM.split(paragraph.lstrip(DASHES + " "))
    spoken, remarks, speaking = [first], [], True
    for piece in filter(None, pieces):
        if speaking and _is_authors(piece, spoken[-1]):
            remarks.append(piece)
            speaking = False
        elif speaking:
            spoken += ["—", piece]
        else:
            _resume(spoken, piece)
            speaking = True
    remark = remarks[0] if remarks else ""
    if quoted:
        if _THOUGHT.search(remark[:_REMARK_HEAD]) or not spoken[-1].rstrip(",.!?…").endswith(tuple(_QUOTES)):
            return None
        spoken = [piece for piece in map(_unquote, spoken) if piece]
    text = " ".join(spoken)
    if remark and (text.endswith((",", ";")) or text[-1:].isalnum()):
        text = text.rstrip(",;") + "."
    return Speech(text, remark, quoted) if any(map(str.isalnum, text)) else None


def named_speaker(remark: str) -> str | None:
    """«сказала Нина» names its speaker; «сказал он Нине» doesn't."""
    clause = _CLAUSE_END.split(remark[:_REMARK_HEAD], maxsplit=1)[0]
    if not clause[:1].islower() or not (name := _NAME.search(clause)):
        return None
    before = clause[: name.start()].split()
    if not before or not _NARRATIVE_VERB.fullmatch(fold(before[-1])):
        return None
    first_word = name[0].split()[0]
    return name[0] if morphology.is_nominative(first_word) or not morphology.is_known(first_word) else None


def _is_authors(piece: str, spoken_before: str) -> bool:
    head = fold(piece[:_REMARK_HEAD])
    if not _NARRATIVE_VERB.search(head):
        return False
    first_clause = _CLAUSE_END.split(head, maxsplit=1)[0]
    if _SPOKEN_START.match(head) and not (
        head.startswith(("так", "не ", "все", "только", "как")) and piece[0].islower()
    ):
        return False
    if spoken_before[-1:].isalnum():  # with no punctuation to go by, only «сказал он» is sure enough
        return bool(_NARRATIVE_VERB.match(head))
    if piece[0].islower():
        return not _SPOKEN_WORD.search(first_clause) and not head.startswith(("я ", "мы "))
    punctuated = spoken_before.rstrip(_QUOTES).endswith(tuple(",.!?…"))
    return punctuated and not _SPOKEN_WORD.search(head) and not _FIRST_PERSON.search(first_clause)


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
    return body[:-1] + ("" if body[-2:-1] in ".!?…" else piece[len(body) :])
