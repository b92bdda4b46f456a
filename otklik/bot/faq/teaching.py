"""Changing what is taught: a whole file, one answer, or one topic."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Literal, NamedTuple

from sqlalchemy import Engine

from otklik.bot.faq.entries import Entry
from otklik.bot.faq.topics import Topic, distinct, editing
from otklik.errors import OtklikError
from otklik.ranker.features import exact_key


class Conflict(OtklikError):
    """The topic is no longer as the editor saw it."""


class Notice(NamedTuple):
    """Something that the owner should know after teaching a file; `texts` are questions, and last an answer if any."""

    kind: Literal["edit_kept", "edit_replaced", "left_file", "questions_lost", "overrides", "twice", "alike", "banned"]
    texts: tuple[str, ...]


def teach_file(engine: Engine, origin: str, entries: Iterable[Entry], only: bool = False) -> list[Notice]:
    """Replace what the file taught before, keeping edits wherever it hasn't itself changed. `only` drops all else."""
    fresh: dict[str, Topic] = {}
    for place, questions, answer in entries:
        fresh.setdefault(answer, Topic(answer, [], origin, place, answer)).questions += questions
    for topic in fresh.values():
        topic.questions, topic.file_questions = distinct(topic.questions), distinct(topic.questions)
    new = list(fresh.values())
    with editing(engine) as every:
        same = {each for each in {topic.origin for topic in every} if _is_same_file(each, origin)}
        old, others = ([topic for topic in every if (topic.origin in same) == wanted] for wanted in (True, False))
        notices = [] if only else list(_carry_edits(old, new, others))
        every[:] = new if only else others + new
        return notices + list(_clashes(new, [] if only else others))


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
        for part in parts:
            part.answer, part.lost_edit = now.answer if now and part is parts[0] else "", ""
        _give(every, parts[0], [*now.questions, *_unclaimed(added, every, parts)] if now else [])


def forget_taught(engine: Engine, name: str) -> int:
    """A file, by its name or path, or the topic that has this question. Returns how many topics went."""
    with editing(engine) as every:
        paths = {topic.origin for topic in every if topic.origin and name in (topic.file, topic.origin)}
        if len(paths) > 1:
            raise OtklikError(f"several taught files are called {name!r}; give one's path: {', '.join(sorted(paths))}")
        asked = [each for each in every if each.answer and exact_key(name) in map(exact_key, each.questions)]
        gone = [each for each in every if each.origin in paths] or asked
        for topic in gone:
            topic.answer, topic.origin = "", "" if paths else topic.origin
        every[:] = [topic for topic in every if topic.answer or topic.origin]
        return len(gone)


def _is_same_file(known: str, given: str) -> bool:
    """A file of the same name is too, if either is an upload or the earlier one has moved."""
    if not known or Path(known).name != Path(given).name:
        return False
    return known == given or not Path(given).is_absolute() or not (Path(known).is_absolute() and Path(known).exists())


def _give(every: list[Topic], topic: Topic, questions: list[str]) -> None:
    keys = set(map(exact_key, questions))
    for other in every:
        other.questions = [text for text in other.questions if exact_key(text) not in keys]
    topic.questions = distinct(questions)
    every[:] = [each for each in every if each.origin or (each.answer and each.questions)]


def _unclaimed(questions: list[str], every: list[Topic], parts: list[Topic]) -> list[str]:
    """Without those that another topic has taken over, and that the editor therefore never saw."""
    claimed = {exact_key(text) for each in every if each.answer and each not in parts for text in each.questions}
    return [text for text in questions if exact_key(text) not in claimed]


def _carry_edits(old: list[Topic], new: list[Topic], others: list[Topic]) -> Iterator[Notice]:
    by_answer = {topic.file_answer: topic for topic in new}
    by_question = {exact_key(text): topic for topic in new for text in topic.file_questions}
    for was in old:
        votes = Counter(
            by_question[key].file_answer for key in map(exact_key, was.file_questions) if key in by_question
        )
        now = by_answer.get(was.file_answer) or by_answer.get(max(votes, key=votes.__getitem__, default=""))
        if now and not now.id:
            now.id, now.lost_edit = was.id, was.lost_edit
        if not was.edited:
            continue
        kept, from_file = set(map(exact_key, was.questions)), set(map(exact_key, was.file_questions))
        added = [text for text in was.questions if exact_key(text) not in from_file]
        reworded, name = was.answer != was.file_answer, (was.questions or was.file_questions)[0]
        if now is None:
            if reworded and was.answer:
                others.append(Topic(was.answer, was.questions))
                yield Notice("left_file", (name,))
            elif added:
                yield Notice("questions_lost", tuple(added))
            continue
        dropped = from_file - kept if now.file_answer == was.file_answer else set()
        unplaced = [text for text in added if exact_key(text) not in by_question]
        now.questions = distinct([*(text for text in now.questions if exact_key(text) not in dropped), *unplaced])
        if now.file_answer == was.file_answer:
            now.answer = was.answer
        elif reworded and was.answer not in ("", now.answer):
            now.lost_edit = was.answer
            yield Notice("edit_replaced", (name, was.answer))
            continue
        if now.edited:
            yield Notice("edit_kept", (name,))


def _clashes(new: list[Topic], others: list[Topic]) -> Iterator[Notice]:
    """The file's questions win over the same ones elsewhere, and its later rows over its earlier ones."""
    asked: dict[str, Topic] = {}
    for topic in filter(lambda each: each.answer, new):
        for text in topic.questions:
            if (earlier := asked.get(key := exact_key(text))) and earlier.answer != topic.answer:
                yield Notice("twice", (text, earlier.place, topic.place))
            asked[key] = topic
        topic.teaching = 0  # so that it is stored as the latest, even if it is as it was
    for topic in others:
        for text in topic.questions if topic.answer else ():
            if (winner := asked.get(exact_key(text))) and winner.answer != topic.answer:
                yield Notice("overrides", (text, topic.answer))
