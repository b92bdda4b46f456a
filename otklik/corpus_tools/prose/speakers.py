"""Who speaks: from the author's words where they say, and from alternation where they don't."""

import re
from typing import NamedTuple

from otklik.corpus_tools.dialogue import Dialogue, Gender
from otklik.corpus_tools.morphology import analyse
from otklik.corpus_tools.prose.speech import opening_words

NARRATOR = "рассказчик"
_PRONOUNS: dict[str, Gender] = {"он": "male", "она": "female"}
_VAGUE = frozenset({"голос", "человек", "кто-то", "другой", "тот", "та"})
_FULL_NAME = re.compile(r" ([А-ЯЁ][а-яё]+ [А-ЯЁ][а-яё]+(?:ич|вна|чна)) ([А-ЯЁ][а-яё]+)\b")
_SENTENCE_START = re.compile(r"(?<=[.!?…;]) ")
_SET_APART = re.compile(r"(?:^|[,.!?…] )([А-ЯЁа-яё][а-яё]+)( [А-ЯЁ][а-яё]+)?(?=[,.!?…])")
_OWN_DEED = re.compile(r"\b[Яя] (?:(?:не|же|уже|бы|ведь|так|только|просто) )?([а-яё]+л(?:а|ся|ась)?)\b")
_FORMAL = re.compile(r"\b(?:[Вв]ы|[Вв]а[мс])\b")
_FAMILIAR = re.compile(r"\b(?:[Тт]ы|[Тт]еб[ея])\b")
_GLANCE = 300  # characters of a speech to look for such signs in


class Subject(NamedTuple):
    name: str | None = None
    gender: Gender | None = None


NOBODY = Subject()


def subject(text: str) -> Subject:
    """Of the first clause: «сказала Нина» names her, and «сказал он Нине» gives only a gender."""
    words = opening_words(text)
    gender = next((reading.gender for word in words if (reading := analyse(word)).narrating), None)
    title = None
    for at, word in enumerate(words):
        reading, lower = analyse(word), word.lower()
        if lower == "я" or lower in _PRONOUNS:
            return Subject(title or (NARRATOR if lower == "я" else None), _PRONOUNS.get(lower, gender))
        if at and analyse(words[at - 1]).part_of_speech == "PREP":
            continue
        capitalised = word[0].isupper() and (at > 0 or reading.personal_name or not reading.known)
        if capitalised and (reading.may_be_subject or not reading.known):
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


class Cast:
    """Gives one name to a character whom the book calls now «Пётр Ильич» and now «Лужин», once it has said both."""

    def __init__(self) -> None:
        self._names: dict[str, str] = {}

    def learn(self, narration: str) -> None:
        if "ич " in narration or "на " in narration:
            for given, surname in _FULL_NAME.findall(narration):
                if analyse(surname).may_be_subject or not analyse(surname).known:
                    self._names[f"{given} {surname}"] = given
                    self._names.setdefault(surname, given)

    def subject(self, text: str) -> Subject:
        name, gender = subject(text)
        return Subject(name and self._names.get(name, name), gender)

    def last_actor(self, narration: str, gender: Gender | None) -> Subject:
        """The last one named as a sentence's subject, of that gender if one is given."""
        for sentence in _SENTENCE_START.split(narration[-_GLANCE * 2 :])[:-4:-1]:
            actor = self.subject(sentence)
            if actor.name and gender in (None, actor.gender):
                return actor
            gender = gender or actor.gender
        return NOBODY

    def addressed(self, speech: str) -> list[str]:
        """«Сядь, Нина, и слушай»: a person in the nominative, set apart by punctuation."""
        names = [
            (first if analyse(first).personal_name or not analyse(first).known else first.lower()) + second
            for first, second in _SET_APART.findall(speech[:_GLANCE])
            if analyse(first).may_be_subject or (first[0].isupper() and not analyse(first).known)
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
            neighbours = [each.speaker for each in order[at - 1 : at + 2 : 2]]
            genders_agree = not turn.gender or not same.gender or turn.gender == same.gender
            if not turn.speaker and same.speaker and same.speaker not in neighbours and genders_agree:
                turn.speaker, turn.gender = same.speaker, turn.gender or same.gender
