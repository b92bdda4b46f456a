"""The README's chart: the median reply time of each system at each size."""

from pathlib import Path

from matplotlib.figure import Figure

from benchmarks.markdown import number
from benchmarks.peers.systems import SYSTEMS
from benchmarks.peers.tables import FILLED, Results, is_filled, rows_of

OWN, OTHER, FAINT = "#4f46e5", "#8b93a1", "#e5e7eb"


def draw(results: Results, path: Path) -> None:
    """Dots, because a bar's length means nothing on a log scale."""
    rows = list(rows_of(results))
    sizes, names = (list(dict.fromkeys(row[at] for row in rows)) for at in (0, 1))
    medians = [row["p50_ms"] for *_, row in rows if "p50_ms" in row]
    low, high = min(medians) / 2, max(medians) * 8
    figure = Figure(figsize=(9, 3), layout="constrained")
    panels = dict(zip(sizes, figure.subplots(1, len(sizes), sharey=True, squeeze=False)[0], strict=True))
    for size, axes in panels.items():
        axes.set(xscale="log", xlim=(low, high), ylim=(len(names) - 0.5, -0.5))
        axes.set_title(f"{size:,} pairs", fontsize=10)
        axes.set_yticks(range(len(names)), [SYSTEMS[name].title for name in names])
        axes.xaxis.set_major_formatter("{x:,g}")
        axes.tick_params(which="both", length=0, labelsize=9)
        axes.grid(color=FAINT)
        axes.spines[:].set_color(FAINT)
    for size, name, row in rows:
        axes, place = panels[size], names.index(name)
        if median := row.get("p50_ms"):
            axes.plot(median, place, "o", color=OWN if name.startswith("otklik") else OTHER, markersize=8)
        label = number(median) + " †" * is_filled(size, name, row) if median else f"not indexed in {row['limit']:g} s"
        backing = {"color": "white", "pad": 1}
        axes.annotate(label, (median or low, place), (8, 0), textcoords="offset points", va="center", bbox=backing)
    figure.suptitle("Median time for a reply on one core, ms (log scale; less is better)", fontsize=11, weight="bold")
    if any(is_filled(*each) for each in rows):
        figure.supxlabel(FILLED, fontsize=8, x=0.99, ha="right")
    figure.savefig(path, dpi=110)
