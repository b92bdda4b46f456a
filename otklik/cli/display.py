"""Progress bars and tables. Progress and remarks go to standard error, results to standard output."""

import sys
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager

import click

from otklik.progress import Progress

LOG_SECONDS = 15  # between progress lines when nobody is watching a terminal


def remark(message: str) -> None:
    print(message, file=sys.stderr, flush=True)  # not click.echo: a live bar must see it to draw around it


@contextmanager
def progress_bars() -> Iterator[Progress]:
    if not sys.stderr.isatty():
        yield _progress_lines()
        return
    with ExitStack() as stack:
        bars, tasks = None, {}

        def show(step: str, done: int, total: int) -> None:
            nonlocal bars
            if bars is None:  # only now, so that a command with nothing to wait for starts sooner
                from rich import console, progress

                bars = progress.Progress(console=console.Console(stderr=True), transient=True, redirect_stdout=False)
                stack.enter_context(bars)
            if step not in tasks:
                tasks[step] = bars.add_task(step)
            bars.update(tasks[step], completed=done, total=total)

        yield show


def _progress_lines() -> Progress:
    last = time.monotonic()

    def show(step: str, done: int, total: int) -> None:
        nonlocal last
        if time.monotonic() - last > LOG_SECONDS:
            last = time.monotonic()
            remark(f"{step}: {done / max(total, 1):.0%}")

    return show


def print_json(value: object) -> None:
    import msgspec

    click.echo(msgspec.json.encode(value))


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Names on the left, figures on the right. Nothing is cut to fit, so the output is safe to pipe."""
    lines = [[f"{cell:,}" if isinstance(cell, int) else str(cell) for cell in row] for row in (header, *rows)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    for number, (name, *figures) in enumerate(lines):
        cells = [name.ljust(widths[0]), *map(str.rjust, figures, widths[1:])]
        click.secho("  ".join(cells).rstrip(), bold=not number)
