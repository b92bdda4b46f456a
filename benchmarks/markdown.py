"""Tables for the docs."""

from collections.abc import Iterable, Sequence


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [f"| {' | '.join(row)} |" for row in (header, *rows)]
    return "\n".join([lines[0], "|---" * len(header) + "|", *lines[1:]])


def number(value: float | None) -> str:
    """Small values keep more decimals; what wasn't measured is an empty cell."""
    return "" if value is None else f"{value:,.{2 if value < 1 else 1 if value < 100 else 0}f}"
