"""Questions with their answer, as any FAQ file gives them."""

import re
from collections.abc import Iterable
from typing import Literal, NamedTuple

from otklik.errors import BadFile
from otklik.ranker.features import tokens
from otklik.text import clean, clean_lines, wording

LONGEST_QUESTION = 1000
LONGEST_ANSWER = 20_000

_QUALIFIER = (
    r"(?:(?:текст|част\w+|вариант\w*|друг\w+|похож\w+|доп\w*|пример\w*|готов\w+|наш|user|other|alt\w*|bot|faq) )*"
)
_AFTER = r"(?: ?\d+| клиент\w+| покупател\w+| пользовател\w+| бота| оператора| text| ru| варианты?)*"
_QUESTION = re.compile(
    rf"{_QUALIFIER}(?:вопрос(?:ы|а|ов)?|questions?|q|запросы?|фраз[аы]|формулировк[аи]|синонимы|prompts?|quer(?:y|ies)){_AFTER}"
)
_ANSWER = re.compile(rf"{_QUALIFIER}(?:ответ[ыа]?|answers?|a|repl(?:y|ies)|responses?){_AFTER}")


class Entry(NamedTuple):
    place: str  # "row 12"
    questions: list[str]
    answer: str


def role_of(heading: str) -> Literal["question", "answer"] | None:
    if len(heading) > 60 or heading.startswith(("№", "#")):
        return None
    name = wording(re.sub(r"\(.*\)", "", heading))
    return "question" if _QUESTION.fullmatch(name) else "answer" if _ANSWER.fullmatch(name) else None


def entry(place: str, questions: Iterable[str], answer: str) -> Entry:
    """Checked, with the answer word for word."""
    asked, answer = [text for text in map(clean, questions) if tokens(text)], clean_lines(answer)
    where = f"{place}: " if place else ""
    if not asked:
        raise BadFile(
            f"{where}the answer «{excerpt(answer)}» has no question" if answer else f"{where}there is no question"
        )
    if not answer:
        raise BadFile(f"{where}the question «{excerpt(asked[0])}» has no answer")
    if max(map(len, asked)) > LONGEST_QUESTION or len(answer) > LONGEST_ANSWER:
        raise BadFile(
            f"{where}a question may have up to {LONGEST_QUESTION:,} characters, and an answer {LONGEST_ANSWER:,}"
        )
    return Entry(place, asked, answer)


def excerpt(text: str, length: int = 60) -> str:
    return line if len(line := clean(text)) <= length else f"{line[: length - 1]}…"
