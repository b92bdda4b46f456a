"""Each command once, from its start to its exit."""

import os
import shlex
import sys
from contextlib import chdir
from pathlib import Path

from benchmarks.commands import OTKLIK, watch_command
from benchmarks.interfaces.inputs import Inputs, table_rows
from otklik.tables import write_csv

LIMIT = 20  # seconds, after which a command is stopped

# They run in this order, in the inputs' folder. The first list leaves the FAQ taught for the server.
BEFORE_SERVING = (
    "--help",
    "init",
    "admin",
    "status",
    "status --sources",
    "status --speakers",
    "words кошка",
    "export",
    "export --replies",
    "mine corpus --dry-run",
    "mine corpus --base new",
    "remove --base new",
    "model use bundled",
    "teach faq.csv",
    "teach 'Есть ли парковка?' 'Да, во дворе.'",
    "export --faq",
    "chat < message.txt",
    "chat < lines.txt",
    "why MESSAGE",
    "ban MESSAGE",
    "ban --list",
    "unanswered",
    "eval ranking ranking.jsonl",
    "eval bot ranking.jsonl",
    "eval report ranking.jsonl",
    "eval sheet ranking.jsonl",
    "eval judged sheet.csv",
    "eval faq asked.csv",
    "eval faq",
)
# Training comes last, because it may be stopped half-way through changing the home's model.
AFTER_SERVING = ("remove faq.csv", "train --minutes 0.05")


def time_commands(lines: tuple[str, ...], inputs: Inputs) -> dict[str, dict[str, float]]:
    times = {}
    with chdir(inputs.folder):
        for line in lines:
            command, _, piped = line.partition(" < ")
            arguments = [inputs.messages[-1] if each == "MESSAGE" else each for each in shlex.split(command)]
            if "judged" in arguments and not _judge(Path(arguments[-1])):
                continue
            with Path(piped or os.devnull).open("rb") as stdin:
                times[line] = watch_command([*OTKLIK, "--home", inputs.home, *arguments], stdin, LIMIT)
            print(f"  {line}: {times[line]['seconds']} s", file=sys.stderr)
    return times


def _judge(sheet: Path) -> bool:
    """Mark every reply as good. False if `eval sheet` was stopped before it wrote any."""
    if not sheet.exists():
        return False
    header, *rows = table_rows(sheet)
    sheet.write_bytes(write_csv([header, *([*row[: header.index("sensible")], "1", "1"] for row in rows)]))
    return True
