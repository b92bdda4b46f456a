"""The two inputs' times side by side, as Markdown."""

import json
import sys
import tempfile
from pathlib import Path

from benchmarks.commands import run
from benchmarks.interfaces.command_times import AFTER_SERVING, BEFORE_SERVING, LIMIT, time_commands
from benchmarks.interfaces.endpoint_times import time_endpoints
from benchmarks.interfaces.inputs import Inputs, prepare
from benchmarks.markdown import number, table

Cells = dict[str, list[str]]  # for each row


def measure(data: Path, home: Path) -> str:
    with tempfile.TemporaryDirectory() as folder:
        small, large = map(_columns, prepare(data, home, Path(folder)))
    headers = (
        ["Input", "Small", "Large"],
        ["`otklik`", "Small, s", "Peak, MB", "Large, s", "Peak, MB"],
        ["Endpoint", "Small, ms", "Slowest", "Large, ms", "Slowest"],
    )
    return "\n\n".join(
        table(header, ([name, *cells, *second.get(name, ["", ""])] for name, cells in first.items()))
        for header, first, second in zip(headers, small, large, strict=True)
    )


def _columns(inputs: Inputs) -> tuple[Cells, Cells, Cells]:
    """What the input is, and the commands' and the endpoints' figures on it."""
    print(f"Timing the {inputs.folder.name} input", file=sys.stderr)
    commands = time_commands(BEFORE_SERVING, inputs)
    sizes = _sizes(inputs)
    ready, endpoints = time_endpoints(inputs)
    commands |= time_commands(AFTER_SERVING, inputs)
    return (
        {name: [f"{size:,}"] for name, size in sizes.items()},
        {
            f"`{line}`": [
                number(each["seconds"]) if each["seconds"] < LIMIT else f"over {LIMIT}",
                f"{each['peak_mb']:,}",
            ]
            for line, each in commands.items()
        }
        | {"`serve` on one core, until `/healthz` answers": [number(ready), ""]},
        {f"`{name}`": list(map(number, each.values())) for name, each in endpoints.items()},
    )


def _sizes(inputs: Inputs) -> dict[str, int]:
    status = json.loads(run("status", "--json", "--home", inputs.home))
    return {
        "Pairs in the home": sum(base["pairs"] for base in status["bases"].values()),
        "Pairs in `corpus`": inputs.scale.new_pairs,
        "Taught topics": status["taught_topics"],
        "Stored exchanges": inputs.scale.exchanges,
        "Characters in a message": len(inputs.messages[-1]),
        "Messages in a completion request": inputs.scale.turns,
        "Lines in `lines.txt`, `ranking.jsonl` and `asked.csv`": inputs.scale.lines,
    }
