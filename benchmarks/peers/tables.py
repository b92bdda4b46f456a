"""The saved figures as Markdown."""

from collections.abc import Iterator
from pathlib import Path
from statistics import fmean
from typing import Any

from benchmarks.markdown import number, table
from benchmarks.peers.systems import SYSTEMS, Built

RESULTS = Path(__file__).parents[1] / "results" / "peers.json"
COLUMNS = {
    "p50_ms": "Median, ms",
    "p99_ms": "p99, ms",
    "messages": "Messages",
    "batched_per_second": "Batched, a second",
    "startup_s": "Start-up, s",
    "private_mb": "Private, MB",
    "mapped_mb": "Mapped, MB",
}
FILLED = "† Noisy copies of the prompts that it had time to encode fill its index."

Results = dict[str, Any]


def rows_of(results: Results) -> Iterator[tuple[int, str, dict[str, Any]]]:
    """Each size and system with its figures, in order."""
    for size in sorted(results["sizes"], key=int):
        yield from ((int(size), name, row) for name in SYSTEMS if (row := results["sizes"][size].get(name)))


def is_filled(size: int, name: str, row: dict[str, Any]) -> bool:
    return name == "minilm" and row["indexing"]["pairs"] < size


def tables(results: Results) -> str:
    parts = [_replying(results), _indexing(results), _ratios(results)] if results["sizes"] else []
    return "\n\n".join(parts + ([_systems(results)] if results["systems"] else []))


def _replying(results: Results) -> str:
    rows = [
        [f"{size:,}", SYSTEMS[name].title + " †" * is_filled(size, name, row), *map(_cell, map(row.get, COLUMNS))]
        for size, name, row in rows_of(results)
        if "p50_ms" in row
    ]
    note = f"\n\n{FILLED}" if any(is_filled(*each) for each in rows_of(results)) else ""
    return table(["Pairs", "Replying on one core", *COLUMNS.values()], rows) + note


def _cell(value: float | None) -> str:
    return f"{value:,}" if isinstance(value, int) else number(value)


def _rate(built: Built) -> float:
    return built["pairs"] / built["seconds"]


def _indexing(results: Results) -> str:
    def cells(size: int, title: str, built: Built, note: str = "") -> list[str]:
        return [f"{size:,}", title, number(_rate(built)), number(built["seconds"]), f"{built['pairs']:,}{note}"]

    rows, shown = [], set()
    for size, name, row in rows_of(results):
        if (key := (size, SYSTEMS[name].module)) in shown:
            continue
        shown.add(key)
        built, title = row["indexing"], SYSTEMS[name].title.partition(",")[0]
        if alone := built.get("alone"):
            rows.append(cells(size, f"{title}, all of `mine`", built))
            rows.append(cells(size, f"{title}, encoding and indexing", alone, ", those that may be said"))
        else:
            note = f"; stopped, as all would take {size / _rate(built):,.0f} s and the limit is {row['limit']:g}"
            rows.append(cells(size, title, built, note * (built["pairs"] < size)))
    return table(["Pairs", "Indexing on all cores", "Pairs a second", "Seconds", "Pairs done"], rows)


def _ratios(results: Results) -> str:
    ratios: dict[str, dict[int, float]] = {}
    for size, name, own in rows_of(results):
        if not (alone := own["indexing"].get("alone")):
            continue
        peers = results["sizes"][str(size)]
        for peer in ("minilm", "chatterbot"):
            if median := peers.get(peer, {}).get("p50_ms"):
                title = f"Median reply: {SYSTEMS[peer].title} / {SYSTEMS[name].title}"
                ratios.setdefault(title, {})[size] = median / own["p50_ms"]
        if "minilm" in peers:
            for title, built in (("all of `otklik mine`", own["indexing"]), ("Otklik's encoding and indexing", alone)):
                ratio = _rate(built) / _rate(peers["minilm"]["indexing"])
                ratios.setdefault(f"Pairs a second: {title} / MiniLM's", {})[size] = ratio
    sizes = sorted(map(int, results["sizes"]))
    rows = [[title, *(number(found.get(size)) for size in sizes)] for title, found in sorted(ratios.items())]
    return table(["Ratio", *(f"{size:,}" for size in sizes)], rows)


def _systems(results: Results) -> str:
    found = {SYSTEMS[name].title: row for name in SYSTEMS if (row := results["systems"].get(name))}
    sets = list(next(iter(found.values()))["accuracy"])
    rows = [
        [
            title,
            *map(_cell, (len(row["versions"]), row["packages_mb"], row["model_mb"] or None, row["ranked_pairs"])),
            *(f"{each:.1f}" for each in (*map(row["accuracy"].get, sets), fmean(row["accuracy"].values()))),
        ]
        for title, row in found.items()
    ]
    return table(["System", "Packages", "Installed, MB", "Download, MB", "Pairs ranked", *sets, "Mean, %"], rows)
