"""What a line gives away about its speaker and listener: their genders, ты or вы, and facts about the speaker."""

import re
from collections.abc import Iterator
from enum import IntFlag
from functools import cache, lru_cache
from itertools import count, pairwise
from typing import Any, NamedTuple

from otklik.corpus_tools.morphology import PERSONAL
from otklik.memo import Memo
from otklik.text import fold, load_analyzer


class Voice(IntFlag):
    """Stored with each line, so the values never change."""

    FEMALE = 1
    MALE = 2
    TY = 4
    VY = 8
    LISTENERS_GENDER = 16  # «ты устала», «спасибо, сударь»
    ABOUT_SELF = 32  # the speaker's name, age, home, standing or favourites


class Mark(NamedTuple):
    start: int
    stop: int
    voice: int
    certain: bool  # false where the word may be about somebody else


class _Word(NamedTuple):
    role: str = ""
    gender: int = 0
    address: int = 0
    titled: bool = False
    from_a_place: bool = False  # «питерская»
    of_oneself: bool = False


class _Sentence(NamedTuple):
    marks: tuple[Mark, ...]  # they count tokens, not characters
    voice: int
    subject: str  # what the next sentence inherits


_TOKEN = re.compile(
    r"[а-яёА-ЯЁ]+(?:-нибудь|(?:(?<=\b[уУаАоО]х)|(?<=\b[иИ]шь)) ты\b|(?<=рт) возьми)?|\d+|[.!?…)]+|[,;:—(]"
)
_FROM_A_PLACE = re.compile("ск(?:ий|ая|ой)$")
_SENTENCE = re.compile(r"[^.?]*[.?]")  # in `_pattern`
_ROLES = {
    **dict.fromkeys(["он", "она", "кто", "никто", "каждый", "тот", "который", "которая"], "other"),
    **dict.fromkeys(["меня", "мне", "мой", "моя", "мое", "мои", "моем", "моего", "нас"], "mine"),
    **dict.fromkeys(["зовут", "звать", "звали", "зови", "зовите", "имя", "фамилия", "кличут", "величают"], "fact"),
    **dict.fromkeys(["лет", "год", "года", "годик", "годков", "любимый", "любимая", "любимое", "любимые"], "fact"),
    **dict.fromkeys(["зовусь", "живу", "живем", "проживаю", "обитаю", "родом", "родился", "родилась"], "claim"),
    **dict.fromkeys(["замужем", "женат", "холост", "местный", "местная", "здешний", "здешняя"], "claim"),
    **dict.fromkeys(
        ["все", "это", "уже", "тут", "пожалуй", "мол", "нем", "пусть", "боже", "господи", "черт", "блин"], ""
    ),
    **dict.fromkeys(["работаю", "служу", "учусь", "обожаю"], "claim"),
    "я": "me",
    "из": "from",
}
_MOSTLY_OF_ONESELF = frozenset(
    "понял поняла согласен согласна рад рада готов готова уверен уверена виноват виновата забыл забыла "
    "благодарен благодарна услышал услышала догадался догадалась передумал передумала пошутил пошутила".split()
)
_SUBJECTS = ("me", "you", "other")
_THIRD_PERSONS = frozenset({"other", "person"})
_FEMALE, _MALE, _TY, _VY, _LISTENERS, _SELF = (each.value for each in Voice)  # arithmetic on an IntFlag is slow


def voice_of(text: str) -> int:
    voice, subject = 0, ""
    for sentence in _SENTENCE.findall(_pattern(_TOKEN.findall(text))):
        _, shown, subject = _read(sentence, subject)
        voice |= shown
    return voice


def marks(text: str) -> Iterator[Mark]:
    tokens, subject = list(_TOKEN.finditer(text)), ""
    for sentence in _SENTENCE.finditer(_pattern([token[0] for token in tokens])):
        found, _, subject = _read(sentence[0], subject)
        yield from (Mark(*tokens[sentence.start() + at].span(), voice, certain) for at, _, voice, certain in found)


def _pattern(tokens: list[str]) -> str:
    """A sign for each token's kind. Far fewer sentences differ in these than in their words, so few need reading."""
    return "".join(map(_signs.__getitem__, tokens)) + "."


_Clause = list[tuple[_Word, int]]  # with each word's place in its sentence


@lru_cache(maxsize=1 << 16)
def _read(sentence: str, subject: str) -> _Sentence:
    """A clause without a subject takes that of the clause before; the first is the speaker's, unless it asks."""
    found: list[Mark] = []
    clauses, asks = _clauses(sentence[:-1]), sentence[-1] == "?"
    for clause in clauses:
        roles, first = {word.role for word, _ in clause}, clause[0][1]
        named = "me" if "me" in roles else "you" if "you" in roles else "other" if roles & _THIRD_PERSONS else ""
        if len(clauses) > 1 and roles <= {"person", "quality", "mine"} and roles != {"mine"}:
            found.append(Mark(first, first + 1, _LISTENERS, False))  # a form of address
            continue
        if "claim" in roles or ("mine" in roles and roles & {"fact", "number"}) or _describes_speaker(clause, roles):
            found.append(Mark(first, first + 1, _SELF, False))
        subject, thing = named or subject, 0
        for word, at in clause:
            if word.address:
                found.append(Mark(at, at + 1, word.address, True))
            if word.role == "thing":
                thing |= word.gender
            elif word.gender and (word.role == "verb" or (named in ("me", "you") and word.role != "other")):
                if word.role == "quality" and (thing or roles & {"thing", "object"}):
                    continue  # it describes the thing
                if named != "me" and named != "you" and word.gender & thing:
                    continue
                if subject == "you" or (not subject and asks):
                    found.append(Mark(at, at + 1, _LISTENERS, False))
                elif subject != "other":
                    sure = (named == "me" or word.of_oneself) and word.role != "person" and "other" not in roles
                    found.append(Mark(at, at + 1, word.gender, sure))
        if asks:
            subject = ""
    return _Sentence(tuple(found), sum({mark.voice for mark in found}), subject)


def _describes_speaker(clause: _Clause, roles: set[str]) -> bool:
    """«Я Света», «я с 1985 года», «я питерская», «я студент», «я из Твери», «у нас в Омске»."""
    if "me" not in roles:
        return "place" in roles and ("mine" in roles or clause[0][0].role == "from")
    gives_a_name = any(word.role == "me" and after.titled for (word, _), (after, _) in pairwise(clause))
    if gives_a_name or roles >= {"number", "fact"} or clause[-1][0].from_a_place:
        return True
    return bool(roles & {"person", "place"}) or ("from" in roles and roles.isdisjoint(("verb", "doing")))


def _clauses(sentence: str) -> list[_Clause]:
    clause: _Clause = []
    clauses, has_subject = [clause], False
    for at, sign in enumerate(sentence):
        if sign in ",—":
            if sign == "," or len(clause) > 1:  # «я — студент» is one clause
                clauses.append(clause := [])
                has_subject = False
            continue
        if (word := _kinds[sign]).role in _SUBJECTS:
            if has_subject:  # «ты ушёл и я ушла»
                clauses.append(clause := [])
            has_subject = True
        clause.append((word, at))
    return list(filter(None, clauses))


def _sign(token: str) -> str:
    if token[0] in ".!?…)":
        return "?" if "?" in token else "."
    if token[0] in ",;:—(":
        return "—" if token == "—" else ","
    spelling = token.istitle(), bool(_FROM_A_PLACE.search(token)), fold(token) in _MOSTLY_OF_ONESELF
    return _sign_of_kind(_Word(*_word(token)[:3], *spelling))


_signs, _free_signs = Memo(_sign), map(chr, count(ord("A")))
_kinds: dict[str, _Word] = {}


@cache
def _sign_of_kind(word: _Word) -> str:
    _kinds[sign := next(_free_signs)] = word
    return sign


def _word(token: str) -> _Word:
    if (word := fold(token[:40])).isdigit():
        return _Word("number")
    if word in _ROLES or not word.isalpha():
        return _Word(_ROLES.get(word, ""))
    _, tag, lemma, *_ = load_analyzer().parse(token[:40].lower())[0]
    if lemma in ("ты", "твой", "вы", "ваш"):
        return _Word("you" if word in ("ты", "вы") else "", 0, _TY if lemma[0] == "т" else _VY)
    return _by_tag(tag, lemma in ("сам", "один"), token[0].isupper())


@cache
def _by_tag(tag: Any, agrees_like_verb: bool, capitalised: bool) -> _Word:
    has = tag.grammemes
    gender = 0 if "sing" not in has else _FEMALE if "femn" in has else _MALE if "masc" in has else 0
    if "VERB" in has and ("2per" in has or ("impr" in has and "excl" in has)):
        return _Word("doing", 0, _TY if "sing" in has else _VY)
    if ("VERB" in has and "past" in has) or "ADJS" in has or "PRTS" in has:
        return _Word("verb", gender)
    if "VERB" in has:
        return _Word("doing")
    if "NUMR" in has and "Coll" not in has:
        return _Word("number")
    if "Geox" in has and capitalised:
        return _Word("place")
    if "nomn" in has and ("ADJF" in has or "PRTF" in has) and (agrees_like_verb or gender):
        return _Word("quality", gender)
    if "NOUN" in has and "anim" in has and ("nomn" in has or "voct" in has) and "sing" in has:
        return _Word("person", gender) if capitalised or has.isdisjoint(PERSONAL) else _Word()
    if "NOUN" in has:
        return _Word("thing", gender) if "nomn" in has or ("accs" in has and "masc" in has) else _Word("object")
    return _Word()
