"""Finding the questions and answers in a spreadsheet."""

import re
from collections.abc import Callable, Iterator
from itertools import chain
from typing import NamedTuple

from otklik.bot.faq.entries import Entry, entry, excerpt, role_of
from otklik.errors import BadFile
from otklik.tables import Row

HEADER_WITHIN = 30  # rows

_NAME_THEM = "name two columns Вопрос and Ответ"
_NEXT_QUESTION = re.compile(r"\n|\||(?<=\?)\s*;")


class Layout(NamedTuple):
    questions: list[int]
    answer: int
    header: list[str]  # empty if there is none
    body: list[Row]


def table_entries(sheets: list[list[Row]], fill_down: bool, note: Callable[[str], None]) -> Iterator[Entry]:
    for layout in layouts(sheets, note):
        above = ""
        for row in layout.body:
            questions, answer = cells_of(row, layout)
            if not questions and not answer:
                continue
            if not answer and not (fill_down and above):
                if not any("?" in question for question in questions):
                    note(f"{row.place}: «{excerpt(questions[0])}» has no answer, so it is skipped as a heading")
                    continue
                hint = "; if it shares the one above, as merged cells do, use --fill-down" * bool(above)
                raise BadFile(f"{row.place}: the question «{excerpt(questions[0])}» has no answer{hint}")
            yield entry(row.place, questions, above := answer or above)


def layouts(sheets: list[list[Row]], note: Callable[[str], None]) -> list[Layout]:
    headed = [_headed(sheet) for sheet in sheets]
    if not any(headed):
        return list(map(_headless, sheets))
    for sheet, layout in zip(sheets, headed, strict=True):
        if not layout:
            note(f"{sheet[0].place.rpartition(',')[0]} is skipped; to teach it, {_NAME_THEM}")
    return list(filter(None, headed))


def cells_of(row: Row, layout: Layout) -> tuple[list[str], str]:
    """Nothing for a header that is repeated further down."""
    if row.cells == layout.header:
        return [], ""
    if layout.header and any(row.cells[len(layout.header) :]):
        raise BadFile(
            f"{row.place} has more cells than the header; put text that holds the separator in quotation marks"
        )
    cells = row.cells + [""] * (max(layout.answer, *layout.questions) + 1 - len(row.cells))
    return list(chain.from_iterable(_questions(cells[at]) for at in layout.questions)), cells[layout.answer]


def _questions(cell: str) -> list[str]:
    """One to a line, unless the lines are one sentence that was wrapped."""
    lines = [line.strip() for line in _NEXT_QUESTION.split(cell) if line.strip()]
    wrapped = (
        cell.count("?") == 1
        and cell.endswith("?")
        and cell[0].isupper()
        and all(each[0].islower() for each in lines[1:])
    )
    return [" ".join(lines)] if wrapped else lines


def _headed(rows: list[Row]) -> Layout | None:
    for at, row in enumerate(rows[:HEADER_WITHIN]):
        roles = list(map(role_of, row.cells))
        if "question" in roles and "answer" in roles:
            if roles.count("answer") > 1:
                raise BadFile(f"{row.place}: several columns are named as answers; rename all but one")
            questions = [column for column, role in enumerate(roles) if role == "question"]
            return Layout(questions, roles.index("answer"), row.cells, rows[at + 1 :])
    return None


def _headless(rows: list[Row]) -> Layout:
    """Two columns of text, beside any of row numbers, under any title."""
    start = next((at for at, row in enumerate(rows) if sum(map(bool, row.cells)) > 1 or "?" in "".join(row.cells)), 0)
    body = rows[start:]
    columns = [
        [row.cells[at] for row in body if any(row.cells[at : at + 1])]
        for at in range(max(len(row.cells) for row in body))
    ]
    filled = [at for at, cells in enumerate(columns) if cells]
    if len(filled) > 2 and all(re.fullmatch(r"\d+[.)]?", cell) for cell in columns[filled[0]]):
        del filled[0]
    if len(filled) != 2:
        odd = next((row for row in body if sum(map(bool, row.cells)) != 2), body[0])
        raise BadFile(
            f"{odd.place}: expected two columns, a question and its answer, and found {len(filled)}; {_NAME_THEM}"
        )
    first, second = (sum(cell.endswith("?") for cell in columns[at]) for at in filled)
    question, answer = filled[::-1] if second > len(body) / 2 > 2 * first else filled
    return Layout([question], answer, [], body)
