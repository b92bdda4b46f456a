"""Any number of distinct, realistic pairs, recombined from a mined home's real ones.

A turn is a real turn followed by a short real sentence from elsewhere. So a reply still answers its prompt, the words
and lengths are real, and hardly any two texts or vectors are the same.
"""

import argparse
import random
from collections.abc import Iterator
from pathlib import Path

import msgspec

from otklik.corpus_tools import reading
from otklik.database import open_database
from otklik.home import Home

LONGEST_TURN = 120  # characters
LONGEST_ADDITION = 30
PAIRS_IN_A_FILE = 50_000


def real_dialogues(home: Path) -> list[list[str]]:
    """Runs of short lines whose replies may all be said."""
    engine = open_database(Home(home).database_url)
    dialogues: list[list[str]] = []
    last = None
    for pair in reading.sayable_pairs(engine, [(each.start, each.stop) for each in reading.list_sources(engine)]):
        if max(len(pair.prompt), len(pair.text)) <= LONGEST_TURN:
            if pair.id - 1 != last:
                dialogues.append([pair.prompt])
            dialogues[-1].append(pair.text)
            last = pair.id
    engine.dispose()
    return dialogues


def recombined(real: list[list[str]], pairs: int) -> Iterator[list[str]]:
    """Dialogues with this many pairs in all. A smaller corpus is the start of a larger one."""
    chance = random.Random(0)
    additions = sorted({turn for turns in real for turn in turns[1:] if len(turn) <= LONGEST_ADDITION})
    while pairs:
        for turns in chance.sample(real, len(real)):
            added = chance.choices(additions, k=len(turns))
            yield (dialogue := [f"{turn} {more}" for turn, more in zip(turns, added, strict=True)][: pairs + 1])
            if not (pairs := pairs - len(dialogue) + 1):
                return


def write(real: list[list[str]], pairs: int, folder: Path) -> Path:
    """As JSON Lines files that `otklik mine` reads."""
    folder.mkdir(parents=True)
    lines, held, number = [], 0, 0
    for dialogue in recombined(real, pairs):
        lines.append({"turns": [{"text": text} for text in dialogue]})
        held += len(dialogue) - 1
        if held >= min(pairs, (number + 1) * PAIRS_IN_A_FILE):
            (folder / f"{number:04}.jsonl").write_bytes(msgspec.json.Encoder().encode_lines(lines))
            lines, number = [], number + 1
    return folder


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("home", type=Path, help="a home with real text mined into it")
    parser.add_argument("pairs", type=int)
    parser.add_argument("folder", type=Path)
    arguments = parser.parse_args()
    write(real_dialogues(arguments.home), arguments.pairs, arguments.folder)
