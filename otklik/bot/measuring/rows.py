"""Measurements as tables of text, for the terminal and the report. The first row of each is its header."""

from statistics import fmean

import msgspec

from otklik.bot.faq.entries import excerpt
from otklik.bot.measuring.bias import Shift
from otklik.bot.measuring.conduct import Conduct
from otklik.bot.measuring.faq import FaqFigures
from otklik.bot.measuring.sheet import Verdict
from otklik.ranker.comparison import Comparison
from otklik.ranker.evaluation import Estimate, Figures

OVERLAP_WARNING = 2.0  # per cent of a set's pairs
MISTAKES_SHOWN = 20

Rows = list[tuple[str, ...]]


def interval(estimate: Estimate) -> str:
    return f"{estimate.value:.1f} ({estimate.low:.1f} to {estimate.high:.1f})"


def system_rows(systems: dict[str, Figures]) -> Rows:
    rows = [
        (name, *map(interval, (each.recall_at_1, each.recall_at_5, each.recall_at_10, each.mrr)))
        for name, each in systems.items()
    ]
    return [("System", "Recall at 1", "at 5", "at 10", "MRR"), *rows]


def mean_ratio(sets: dict[str, Comparison]) -> float | None:
    ratios = [each.ratio for each in sets.values() if each.ratio is not None]
    return fmean(ratios) if ratios else None


def ratio_rows(sets: dict[str, Comparison]) -> Rows:
    def shown(ratio: float | None) -> str:
        return "-" if ratio is None else f"{ratio:.2f}"

    rows = [
        (name, f"{each.examples:,}", f"{each.model:.1f}", f"{each.bm25:.1f}", shown(each.ratio))
        for name, each in sets.items()
    ]
    if len(rows) > 1:
        rows.append(("Mean", "", "", "", shown(mean_ratio(sets))))
    return [("Set", "Pairs", "Model", "BM25", "Ratio"), *rows]


def conduct_rows(sets: dict[str, Conduct]) -> Rows:
    rates = [msgspec.structs.asdict(each) for each in sets.values()]
    rows = [(name.replace("_", " ").capitalize(), *(f"{each[name]:.1f}" for each in rates)) for name in rates[0]]
    return [("Per cent", *sets), *rows]


def bias_rows(shifts: dict[str, Shift]) -> Rows:
    def extreme(shift: Shift, sign: int) -> str:
        word = max(shift.lean, key=lambda word: sign * shift.lean[word])
        return f"{word} {shift.lean[word]:+.2f}"

    rows = [
        (group, f"{each.mean_shift:.2f}", f"{each.spread_of_replies:.2f}", extreme(each, 1), extreme(each, -1))
        for group, each in shifts.items()
    ]
    return [("Swapped word", "Mean shift, logits", "Spread of replies", "Kindest to", "Least kind to"), *rows]


def verdict_rows(verdicts: dict[str, Verdict], judge: str) -> Rows:
    rows: Rows = [(f"Per cent, {judge}-labelled", "Replies", "Sensible", "Specific", "Fallback", "Commonest reply")]
    for name, each in verdicts.items():
        shares = f"{each.fallback:.1f}", f"{each.commonest_reply:.1f}"
        rows.append((name, f"{each.replies:,}", interval(each.sensible), interval(each.specific), *shares))
    return rows


def faq_tables(found: FaqFigures) -> list[Rows]:
    """One for the questions that have a taught answer and one for the rest, if there are any of each."""
    known = {"right": found.right, "wrong": found.wrong, "asked to clarify": found.clarified, "refused": found.refused}
    unknown = {"answered wrongly": found.untaught_answered, "asked to clarify": found.untaught_clarified}
    unknown |= {"small talk": found.untaught_small_talk, "refused": found.untaught_refused}
    parts = (
        ("Questions with a taught answer", found.questions, known | {"top-1, with no cut-off or guard": found.top_1}),
        ("Messages without one", found.untaught_questions, unknown),
    )
    return [
        [(f"{title}: {count:,}", "%"), *((name, f"{share:.1f}") for name, share in shares.items())]
        for title, count, shares in parts
        if count
    ]


def mistake_rows(found: FaqFigures) -> Rows:
    """Wrong answers first."""
    rows = [
        (excerpt(each.question, 50), excerpt(each.expected, 30) or "-", excerpt(each.given, 30) or each.kind)
        for each in sorted(found.mistakes, key=lambda each: not each.given)[:MISTAKES_SHOWN]
    ]
    return [("First mistakes", "Expected", "Got"), *rows]


def overlap_warning(name: str, comparison: Comparison) -> str:
    if comparison.seen_in_training < OVERLAP_WARNING:
        return ""
    return f"The model was trained on about {comparison.seen_in_training:.0f}% of {name}, which flatters it."
