"""Counting right, wrong and refused answers to a FAQ's questions."""

from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path

from msgspec import Struct

from otklik.bot.bot import Bot
from otklik.bot.faq.answering import verdict
from otklik.bot.faq.from_table import cells_of, layouts
from otklik.bot.faq.taught import Taught
from otklik.bot.understanding import understand
from otklik.errors import BadFile, OtklikError
from otklik.tables import read_sheets
from otklik.text import clean


class Outcome(Struct):
    question: str
    expected: str  # empty if it should get no taught answer
    kind: str
    given: str  # the taught answer, if one was
    likeliest: str  # with no cut-off or guard


class FaqFigures(Struct):
    """In per cent of the questions that have a taught answer, and then of those that haven't."""

    questions: int
    top_1: float
    right: float
    wrong: float
    clarified: float
    refused: float
    untaught_questions: int
    untaught_answered: float
    untaught_clarified: float
    untaught_small_talk: float
    untaught_refused: float
    mistakes: list[Outcome]


def read_tests(path: Path) -> list[tuple[str, str]]:
    try:
        with path.open("rb") as file:
            found = layouts(read_sheets(file), lambda note: None)
        rows = [cells_of(row, layout) for layout in found for row in layout.body]
        if not (tests := [(clean(question), answer) for questions, answer in rows for question in questions]):
            raise BadFile("it has no questions")
    except BadFile as error:
        raise OtklikError(f"{path}: {error}") from None
    return tests


def asked(bot: Bot, taught: Taught, tests: list[tuple[str, str]]) -> Iterator[Outcome]:
    """An answer that isn't taught counts as none."""
    known = {clean(topic.answer) for topic in taught.topics}
    for (question, answer), reply in zip(tests, bot.reply_many(question for question, _ in tests), strict=True):
        expected, given = clean(answer) * (clean(answer) in known), clean(reply.text) * (reply.kind == "taught")
        yield Outcome(question, expected, reply.kind, given, clean(taught.matches(question)[0].topic.answer))


def left_out(taught: Taught, strictness: float) -> Iterator[Outcome]:
    """Each question is asked of the others. That of a topic with no other text shouldn't be answered."""
    texts = {topic.id: len(each) for topic, each in zip(taught.topics, taught.texts, strict=True)}
    for topic, question, guesses in taught.left_out():
        matches = taught.judged(guesses, understand([question])[0].whole)
        kind, likeliest = verdict(matches, strictness)[0], clean(matches[0].topic.answer)
        expected = clean(topic.answer) * (texts[topic.id] > 1)
        yield Outcome(question, expected, kind or "fallback", likeliest * (kind == "taught"), likeliest)


def faq_figures(outcomes: Iterable[Outcome]) -> FaqFigures:
    outcomes = list(outcomes)
    known, unknown = ([each for each in outcomes if bool(each.expected) == wanted] for wanted in (True, False))
    kinds, others = Counter(each.kind for each in known), Counter(each.kind for each in unknown)
    right = sum(each.given == each.expected for each in known)

    def share(count: int, of: list[Outcome]) -> float:
        return 100 * count / max(1, len(of))

    return FaqFigures(
        questions=len(known),
        top_1=share(sum(each.likeliest == each.expected for each in known), known),
        right=share(right, known),
        wrong=share(kinds["taught"] - right, known),
        clarified=share(kinds["clarify"], known),
        refused=share(len(known) - kinds["taught"] - kinds["clarify"], known),
        untaught_questions=len(unknown),
        untaught_answered=share(others["taught"], unknown),
        untaught_clarified=share(others["clarify"], unknown),
        untaught_small_talk=share(others["small_talk"], unknown),
        untaught_refused=share(others["fallback"] + others["guarded"], unknown),
        mistakes=[each for each in outcomes if each.given != each.expected],
    )
