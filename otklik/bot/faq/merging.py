"""Carrying the owner's edits over to a new version of a file, and what the owner should be told."""

from collections import Counter
from collections.abc import Container, Iterator
from typing import Literal, NamedTuple

from otklik.bot.faq.topics import Topic, distinct
from otklik.ranker.features import exact_key

TELLING_ANSWER = 40  # characters; a shorter answer, such as «Да» or «300 ₽», doesn't identify its topic


class Notice(NamedTuple):
    """Something that the owner should know after teaching a file; `texts` are questions, and last an answer if any."""

    kind: Literal[
        "edit_kept",
        "still_deleted",
        "edit_replaced",
        "left_file",
        "questions_lost",
        "overrides",
        "twice",
        "alike",
        "banned",
    ]
    texts: tuple[str, ...]


def carry_edits(old: list[Topic], new: list[Topic], others: list[Topic]) -> Iterator[Notice]:
    by_answer = {topic.file_answer: topic for topic in new if len(topic.file_answer) >= TELLING_ANSWER}
    by_question = {exact_key(text): topic for topic in new for text in topic.file_questions}
    for was in old:
        shared = [by_question[key] for key in map(exact_key, was.file_questions) if key in by_question]
        votes = Counter(each.file_answer for each in shared)
        now = max(shared, key=lambda each: votes[each.file_answer], default=by_answer.get(was.file_answer))
        if now and was.edited and now.file_answer not in by_answer:
            now = _split_off(now, was.file_questions, new)
        if now and not now.id:
            now.id, now.lost_edit = was.id, was.lost_edit
        if was.edited:
            yield from _carry(was, now, by_question.keys()) if now else _orphan(was, others)


def _split_off(topic: Topic, questions: list[str], new: list[Topic]) -> Topic:
    """Rows that merely share a short answer, such as «Да», don't share its edit."""
    keys = set(map(exact_key, questions))
    own, rest = (
        [text for text in topic.file_questions if (exact_key(text) in keys) == wanted] for wanted in (True, False)
    )
    if not rest or not own:
        return topic
    topic.questions, topic.file_questions = [text for text in topic.questions if text not in own], rest
    new.append(Topic(topic.file_answer, list(own), topic.origin, topic.place, topic.file_answer, own))
    return new[-1]


def _carry(was: Topic, now: Topic, in_file: Container[str]) -> Iterator[Notice]:
    same_answer, name = now.file_answer == was.file_answer, (was.questions or was.file_questions)[0]
    dropped = set(map(exact_key, was.file_questions)) - set(map(exact_key, was.questions)) if same_answer else set()
    added = [text for text in _added(was) if exact_key(text) not in in_file]
    now.questions = distinct([*(text for text in now.questions if exact_key(text) not in dropped), *added])
    if same_answer:
        now.answer = was.answer
    if not same_answer and was.answer not in ("", was.file_answer, now.answer):
        now.lost_edit = was.answer
        yield Notice("edit_replaced", (name, was.answer))
    elif now.edited:
        yield Notice("edit_kept" if now.answer else "still_deleted", (name,))


def _orphan(was: Topic, others: list[Topic]) -> Iterator[Notice]:
    if was.answer not in ("", was.file_answer) and was.questions:
        others.append(Topic(was.answer, was.questions))
        yield Notice("left_file", (was.questions[0],))
    elif added := _added(was):
        yield Notice("questions_lost", tuple(added))


def _added(topic: Topic) -> list[str]:
    from_file = set(map(exact_key, topic.file_questions))
    return [text for text in topic.questions if exact_key(text) not in from_file]


def clashes(new: list[Topic], others: list[Topic]) -> Iterator[Notice]:
    """The file's questions win over the same ones elsewhere, and its later rows over its earlier ones."""
    asked: dict[str, Topic] = {}
    for topic in filter(lambda each: each.answer, new):
        for text in topic.questions:
            if (earlier := asked.get(key := exact_key(text))) and earlier.answer != topic.answer:
                yield Notice("twice", (text, earlier.place, topic.place))
            asked[key] = topic
    for topic in others:
        for text in topic.questions if topic.answer else ():
            if (winner := asked.get(exact_key(text))) and winner.answer != topic.answer:
                yield Notice("overrides", (text, topic.answer))
