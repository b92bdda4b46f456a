"""What a turn says: the situation of the whole and of each clause, and whether it is risky to answer."""

import threading
from collections import OrderedDict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

from otklik.bot.clauses import clauses
from otklik.bot.keyboard import as_meant
from otklik.bot.situation_index import situation_index
from otklik.bot.situations import Situation
from otklik.ranker.graphs import Vectors
from otklik.ranker.meaning import RISKS, Meanings, Risk, meanings

MOST_CLAUSES = 6  # of a longer message, the last are matched; all are checked for risks
LONGEST_GREETING = 3  # words
RISKY = 0.5  # the probability of any risk
SELF_HARM = 0.35
_REMEMBERED = 2048  # turns; each is needed again when the next two messages of its chat come


@dataclass(frozen=True, slots=True, eq=False)
class Clause:
    text: str
    vector: Vectors
    situation: Situation
    match: float  # the chance that the situation is right
    nearness: float  # the cosine with the nearest situation
    business: float  # the chance that a customer or an employee is asking

    @property
    def asks(self) -> bool:
        return "?" in self.text or _is_question(self.situation)


@dataclass(frozen=True, slots=True)
class Understood:
    whole: Clause
    clauses: list[Clause]
    risk: Risk | None


_recent: OrderedDict[str, Understood] = OrderedDict()
_recent_lock = threading.Lock()


def understand(turns: Sequence[str]) -> list[Understood]:
    with _recent_lock:
        if new := [turn for turn in dict.fromkeys(turns) if turn not in _recent]:
            _recent.update(zip(new, _understand(list(map(as_meant, new))), strict=True))
        found = [_recent[turn] for turn in turns]
        while len(_recent) > _REMEMBERED:
            _recent.popitem(last=False)
    return found


def _understand(turns: list[str]) -> list[Understood]:
    parts = [cut if len(cut := _with_greeting_apart(clauses(turn))) > 1 else [turn] for turn in turns]
    rows = {text: row for row, text in enumerate(dict.fromkeys([*turns, *(text for each in parts for text in each)]))}
    meant, matched = (
        meanings(list(rows)),
        list(dict.fromkeys([*turns, *(text for each in parts for text in each[-MOST_CLAUSES:])])),
    )
    risks, meant = meant.risks, Meanings(*(each[[rows[text] for text in matched]] for each in meant))
    likeliest = zip(
        matched, meant.vectors, situation_index().likeliest(matched, meant), meant.business[:, 0].tolist(), strict=True
    )
    found = {text: Clause(text, vector.copy(), *placed, business) for text, vector, placed, business in likeliest}
    for text, clause in found.items():
        if clause.match == 1:  # it was written to be answered
            risks[rows[text]] = 0
    return [
        Understood(
            found[turn],
            [found[text] for text in each[-MOST_CLAUSES:]],
            _risk(risks[[rows[text] for text in (turn, *each)]]),
        )
        for turn, each in zip(turns, parts, strict=True)
    ]


def _with_greeting_apart(found: list[str]) -> list[str]:
    """«здравствуйте сколько стоит доставка» has no sign to cut at."""
    words, index = found[0].split(maxsplit=LONGEST_GREETING) if found else [], situation_index()
    for count in range(len(words) - 1, 0, -1):
        if index.is_hello(greeting := " ".join(words[:count])) and not index.is_hello(found[0]):
            return [greeting, " ".join(words[count:]), *found[1:]]
    return found


def _risk(chances: Vectors) -> Risk | None:
    """Of [clauses, RISKS]."""
    if chances[:, RISKS.index("self_harm")].max() > SELF_HARM:
        return "self_harm"
    totals = chances.sum(1)
    return RISKS[int(chances[totals.argmax()].argmax())] if totals.max() > RISKY else None


@cache
def _is_question(situation: Situation) -> bool:
    """Many people type no question mark, so the situation's prompts decide."""
    return not situation.and_you and sum("?" in prompt for prompt in situation.prompts) >= 0.2 * len(situation.prompts)
