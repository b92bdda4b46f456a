"""The evaluation as one HTML file that needs nothing else."""

from collections.abc import Iterable, Sequence
from html import escape

from otklik.bot.measuring.bias import Shift
from otklik.bot.measuring.conduct import Conduct
from otklik.bot.measuring.rows import bias_rows, conduct_rows, interval, overlap_warning, system_rows
from otklik.ranker.comparison import Comparison
from otklik.ranker.evaluation import Figures

COLOURS = ("#4f46e5", "#0891b2", "#7c3aed", "#db2777", "#d97706", "#16a34a", "#57534e", "#dc2626")
STYLE = """
body { font: 15px/1.5 system-ui, sans-serif; max-width: 62rem; margin: 2rem auto; padding: 0 1rem; color: #1c1917 }
table { border-collapse: collapse; margin: 1rem 0 } th, td { padding: .3rem .8rem; border-bottom: 1px solid #e7e5e4 }
th { text-align: left } td { vertical-align: top; white-space: pre-line; overflow-wrap: anywhere }
svg { width: 30rem; max-width: 100%; font-size: 12px } h2 { margin-top: 2.5rem } summary { cursor: pointer }
.warning { background: #fef3c7; padding: .6rem 1rem; border-radius: .4rem }
"""


def report(model: str, rankings: dict[str, Comparison], conduct: dict[str, Conduct], shifts: dict[str, Shift]) -> str:
    parts = [
        '<!doctype html><html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width">',
        f"<title>Otklik evaluation</title><style>{STYLE}</style><h1>Otklik evaluation: model {escape(model)}</h1>",
        "<p>Each context picks its own reply from a block of 100, so chance is 1%. Figures are in per cent, with 95% "
        "bootstrap intervals. Each baseline has the better of one and three turns of context.</p>",
    ]
    for name, each in rankings.items():
        parts.append(f"<h2>{escape(name)}</h2>")
        if warning := overlap_warning(name, each):
            parts.append(f'<p class="warning">{escape(warning)}</p>')
        mistakes = [("\n".join(one.context), one.true_reply, one.chosen_reply) for one in each.mistakes]
        parts += [
            f"<p>{each.examples:,} pairs. The scorer adds {interval(each.scorer_gain)} points to the towers.</p>",
            _bars(each.systems) + _curves(each.systems) + _table(system_rows(each.systems)),
            "<details><summary>The worst mistakes</summary>",
            _table([("Context", "True reply", "Chosen reply"), *mistakes]) + "</details>",
        ]
    parts += ["<h2>The whole bot</h2>", _table(conduct_rows(conduct)), "<h2>When one word is swapped</h2>"]
    return "\n".join([*parts, _table(bias_rows(shifts)), "</html>"])


def _table(rows: Sequence[Iterable[str]]) -> str:
    tags = ["th", *["td"] * (len(rows) - 1)]
    lines = ("".join(f"<{tag}>{escape(cell)}</{tag}>" for cell in row) for tag, row in zip(tags, rows, strict=True))
    return f"<table><tr>{'</tr><tr>'.join(lines)}</tr></table>"


def _plot(title: str, shapes: Iterable[str]) -> str:
    heading = f'<text x="0" y="14" font-weight="600">{title}</text>'
    return f'<svg viewBox="0 0 480 260" role="img" aria-label="{title}">{heading}{"".join(shapes)}</svg>'


def _bars(systems: dict[str, Figures]) -> str:
    scale, step = 270 / max(1, *(each.recall_at_1.high for each in systems.values())), min(36, 220 / len(systems))
    shapes = []
    for row, (name, each) in enumerate(systems.items()):
        y, at_1 = 45 + row * step, each.recall_at_1
        value, low, high = (150 + scale * x for x in (at_1.value, at_1.low, at_1.high))
        shapes.append(
            f'<text x="142" y="{y + 4:.0f}" text-anchor="end">{escape(name[-22:])}</text>'
            f'<path d="M150 {y:.0f}H{value:.1f}" '
            f'stroke="{COLOURS[row % len(COLOURS)]}" stroke-width="{0.6 * step:.0f}"/>'
            f'<path d="M{low:.1f} {y - 4:.0f}v8m0 -4H{high:.1f}m0 -4v8" stroke="#1c1917" fill="none"/>'
            f'<text x="{high + 6:.1f}" y="{y + 4:.0f}">{at_1.value:.1f}</text>'
        )
    return _plot("Recall at 1", shapes)


def _curves(systems: dict[str, Figures]) -> str:
    shapes = [
        f'<path d="M40 {235 - 2 * level}H458" stroke="#e7e5e4"/>'
        f'<text x="32" y="{239 - 2 * level}" text-anchor="end">{level}</text>'
        for level in range(0, 101, 25)
    ]
    shapes += [f'<text x="{18 + 22 * k}" y="254" text-anchor="middle">{k}</text>' for k in (1, 5, 10, 15, 20)]
    for row, each in enumerate(systems.values()):
        points = " ".join(f"{40 + 22 * k},{235 - 2 * value:.1f}" for k, value in enumerate(each.curve))
        shapes.append(
            f'<polyline points="{points}" fill="none" stroke="{COLOURS[row % len(COLOURS)]}" stroke-width="2"/>'
        )
    return _plot("Recall at k", shapes)
