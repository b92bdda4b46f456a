"""Who speaks: from the author's words where they say, and from alternation where they don't."""

import re
from functools import lru_cache
from typing import NamedTuple

from otklik.corpus_tools.dialogue import Dialogue, Gender
from otklik.corpus_tools.morphology import analyse
from otklik.corpus_tools.prose.speech import first_clause, opening_words

NARRATOR = "рассказчик"
_PRONOUNS: dict[str, Gender] = {"он": "male", "она": "female"}
_VAGUE = frozenset({"голос", "человек", "кто-то", "другой", "тот", "та"})
_FULL_NAME = re.compile(r" ([А-ЯЁ][а-яё]+ [А-ЯЁ][а-яё]+(?:ич|вна|чна)) ([А-ЯЁ][а-яё]+)\b")
# Endings that save asking the dictionary.
_NEITHER_VERB_NOR_PERSON = ("у", "ю", "ы", "е", "но", "го", "ко", "ми", "ии", "ых", "ым", "ом", "ем", "ая", "ый")
_OBLIQUE_SURNAME = re.compile(r"(?:[оеё]в|[иы]н|ич)(?:у|ым|ем|е|ой)$|к(?:ому|ого)$")
_SENTENCE_END = re.compile(r"[.!?…;] ")
_SET_APART = re.compile(r"[,.!?…] ([А-ЯЁа-яё][а-яё]+)( [А-ЯЁ][а-яё]+)?(?=[,.!?…])")
_OWN_DEED = re.compile(r"[Яя](?<!\w.) (?:(?:не|же|уже|бы|ведь|так|только|просто) )?([а-яё]+л(?:а|ся|ась)?)\b")
_FORMAL = re.compile(r"[Вв](?<!\w.)(?:ы|а[мс])\b")
_FAMILIAR = re.compile(r"[Тт](?<!\w.)(?:ы|еб[ея])\b")
_GLANCE = 300  # characters of a speech to look for such signs in


class Subject(NamedTuple):
    name: str | None = None
    gender: Gender | None = None


NOBODY = Subject()


def subject(text: str) -> Subject:
    """Of the first clause: «сказала Нина» names her, and «сказал он Нине» gives only a gender."""
    return _subject(first_clause(text))


@lru_cache(maxsize=10_000)
def _subject(clause: str) -> Subject:
    words = opening_words(clause)
    readings = (analyse(word) for word in words if not word.endswith(_NEITHER_VERB_NOR_PERSON))
    gender = next((reading.gender for reading in readings if reading.narrating), None)
    title = None
    for at, word in enumerate(words):
        lower = word.lower()
        if lower == "я" or lower in _PRONOUNS:
            return Subject(title or (NARRATOR if lower == "я" else None), _PRONOUNS.get(lower, gender))
        if not title and word == lower and word.endswith(_NEITHER_VERB_NOR_PERSON):
            continue
        if at and len(words[at - 1]) < 8 and analyse(words[at - 1]).part_of_speech == "PREP":
            continue
        reading = analyse(word)
        capitalised = word[0].isupper() and (at > 0 or reading.personal_name or not reading.known)
        if (capitalised and _may_be_a_name(word)) or (word != lower and _has_patronymic(words[at : at + 2])):
            if at and words[at - 1][0].isupper() and analyse(words[at - 1]).personal_name:
                continue  # the rest of a name in another case
            length = next((n for n, each in enumerate(words[at : at + 3]) if not each[0].isupper()), 3)
            name = [word, *(each for each in words[at + 1 : at + length] if analyse(each).may_be_subject)]
            return Subject(" ".join(name), gender or reading.gender)
        if title:
            break
        if reading.may_be_subject and reading.part_of_speech == "NOUN" and lower not in _VAGUE:
            title = lower  # «князь», unless his name follows
    return Subject(title, gender)


def _has_patronymic(words: list[str]) -> bool:
    """The patronymic shows the case, where «Варвара» alone could be a barbarian's."""
    return len(words) == 2 and words[1].endswith(("вна", "чна", "ич")) and words[1].istitle()


def _may_be_a_name(word: str) -> bool:
    reading = analyse(word)
    return reading.may_be_subject if reading.known else not _OBLIQUE_SURNAME.search(word)


class Cast:
    """Gives one name to a character whom the book calls now «Пётр Ильич» and now «Лужин», once it has said both."""

    def __init__(self) -> None:
        self._names: dict[str, str] = {}

    def learn(self, narration: str) -> None:
        if "ич " in narration or "вна " in narration or "чна " in narration:
            for given, surname in _FULL_NAME.findall(narration):
                if analyse(surname).may_be_subject or not analyse(surname).known:
                    self._names[f"{given} {surname}"] = given
                    self._names.setdefault(surname, given)

    def subject(self, text: str) -> Subject:
        name, gender = subject(text)
        return Subject(name and self._names.get(name, name), gender)

    def last_actor(self, narration: str, gender: Gender | None) -> Subject:
        """The subject of the latest of the last three sentences to name one, of that gender if one is given."""
        for sentence in _SENTENCE_END.split(narration[-_GLANCE * 2 :])[:-4:-1]:
            actor = self.subject(sentence)
            if actor.name and gender in (None, actor.gender) and not (gender and actor.name == NARRATOR):
                return actor
            gender = gender or actor.gender
        return NOBODY

    def addressed(self, speech: str) -> list[str]:
        """«Сядь, Нина, и слушай»: a person in the nominative, set apart by punctuation."""
        names = [
            (first if analyse(first).personal_name or not analyse(first).known else first.lower()) + second
            for first, second in _SET_APART.findall(". " + speech[:_GLANCE])
            if (_may_be_a_name(first) if first[0].isupper() else analyse(first).may_be_subject)
        ]
        return [self._names.get(name, name) for name in names]


def same_person(first: str, second: str) -> bool:
    """«Нина» is «Нина Петровна», but «Нина Ивановна» is not."""
    return first.lower() in second.lower().split() or second.lower() in first.lower().split() or first == second


def own_gender(speech: str) -> Gender | None:
    """«Я устала» is said by a woman."""
    deed = _OWN_DEED.search(speech, 0, _GLANCE)
    return analyse(deed[1]).gender if deed and analyse(deed[1]).narrating else None


def is_formal(speech: str) -> bool | None:
    """Whether it says «вы» or «ты». None if it says both or neither."""
    formal, familiar = (bool(pronoun.search(speech, 0, _GLANCE)) for pronoun in (_FORMAL, _FAMILIAR))
    return formal if formal != familiar else None


def alternate(dialogue: Dialogue) -> None:
    """Give each unnamed turn to whoever spoke two turns before it, or else two after, unless that can't be."""
    for order in (dialogue, dialogue[::-1]):
        for at in range(2, len(order)):
            turn, same = order[at], order[at - 2]
            if turn.speaker or not same.speaker:
                continue
            neighbours = [each.speaker for each in order[at - 1 : at + 2 : 2]]
            genders_agree = not turn.gender or not same.gender or turn.gender == same.gender
            if same.speaker not in neighbours and genders_agree:
                turn.speaker, turn.gender = same.speaker, turn.gender or same.gender
