"""Changing what is taught: a whole file, one answer, or one topic."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from sqlalchemy import Connection, Engine

from otklik.bot.faq.entries import Entry
from otklik.bot.faq.merging import Notice, carry_edits, clashes
from otklik.bot.faq.topics import Topic, distinct, editing
from otklik.errors import OtklikError
from otklik.ranker.features import exact_key


class Conflict(OtklikError):
    """The topic is no longer as the editor saw it."""


def teach_file(
    database: Engine | Connection, origin: str, entries: Iterable[Entry], only: bool = False
) -> list[Notice]:
    """Replace what the file taught before, keeping edits wherever it hasn't itself changed. `only` drops all else."""
    fresh: dict[str, Topic] = {}
    for place, questions, answer in entries:
        fresh.setdefault(answer, Topic(answer, [], origin, place, answer)).questions += questions
    for topic in fresh.values():
        topic.questions = distinct(topic.questions)
        topic.file_questions = list(topic.questions)
    new = list(fresh.values())  # their `teaching` is 0, so even an unchanged one is stored as the latest
    with editing(database) as every:
        if only:
            every.clear()
        same = {each for each in {topic.origin for topic in every} if _is_same_file(each, origin)}
        old, others = ([topic for topic in every if (topic.origin in same) == wanted] for wanted in (True, False))
        notices = list(carry_edits(old, new, others))
        every[:] = others + new
        return notices + list(clashes(new, others))


def teach_one(engine: Engine, taught: Entry, existing: bool = False) -> None:
    """The questions move to the topic with this answer, which is made unless it should be `existing`."""
    with editing(engine) as every:
        if not (topic := next((each for each in every if each.answer == taught.answer), None)):
            if existing:
                raise Conflict("the topic has changed meanwhile")
            every.append(topic := Topic(taught.answer, []))
        _give(every, topic, [*topic.questions, *taught.questions])


def edit_topic(engine: Engine, seen_answer: str, seen_questions: Sequence[str], now: Entry | None) -> None:
    """Change or delete the topic that has this answer. Questions added meanwhile stay."""
    with editing(engine) as every:
        if not (parts := [each for each in every if each.answer == seen_answer != ""]):
            raise Conflict("the topic has changed meanwhile")
        seen = set(map(exact_key, seen_questions))
        added = [text for part in parts for text in part.questions if exact_key(text) not in seen]
        _take_away(every, seen_questions)  # from older files too, whose answers would otherwise come back
        for part in parts:
            part.answer, part.lost_edit = now.answer if now and part is parts[0] else "", ""
        _give(every, parts[0], [*now.questions, *_unclaimed(added, every, parts)] if now else [])


def forget_taught(engine: Engine, name: str) -> int:
    """A file, by its name or path, or the topic that has this question. Returns how many topics went."""
    with editing(engine) as every:
        paths = {topic.origin for topic in every if topic.origin and name in (topic.file, topic.origin)}
        if len(paths) > 1:
            raise OtklikError(f"several taught files are called {name!r}; give one's path: {', '.join(sorted(paths))}")
        if paths:
            gone = [each for each in every if each.origin in paths]
        else:
            key = exact_key(name)
            gone = [each for each in every if each.answer and key in map(exact_key, each.questions)]
        for topic in gone:
            topic.answer = ""  # while its file stays, it is remembered as deleted
        every[:] = [topic for topic in every if topic.answer or (topic.origin and topic.origin not in paths)]
        return len(gone)


def _is_same_file(known: str, given: str) -> bool:
    """A file of the same name is too, if either is an upload or the earlier one has moved."""
    if not known or Path(known).name != Path(given).name:
        return False
    return known == given or not Path(given).is_absolute() or not (Path(known).is_absolute() and Path(known).exists())


def _take_away(every: list[Topic], questions: Iterable[str]) -> None:
    keys = set(map(exact_key, questions))
    for topic in every:
        topic.questions = [text for text in topic.questions if exact_key(text) not in keys]


def _give(every: list[Topic], topic: Topic, questions: list[str]) -> None:
    _take_away(every, questions)
    topic.questions = distinct(questions)
    every[:] = [each for each in every if each.origin or (each.answer and each.questions)]


def _unclaimed(questions: list[str], every: list[Topic], parts: list[Topic]) -> list[str]:
    """Without those that another topic has taken over, and that the editor therefore never saw."""
    claimed = {exact_key(text) for each in every if each.answer and each not in parts for text in each.questions}
    return [text for text in questions if exact_key(text) not in claimed]
