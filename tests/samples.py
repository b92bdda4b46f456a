"""Text and waiting shared by tests."""

import io
import time
from itertools import pairwise
from pathlib import Path

from otklik.corpus_tools.formats import readers

ROOT = Path(__file__).parent.parent
CHATS = ROOT / "recipe" / "chats"

LIGHTHOUSE = ["Кто зажигает маяк по вечерам?", "Старый смотритель с острова.", "А если он заболеет?", "Тогда его дочь."]
BEES = ["Где зимуют ваши пчёлы?", "В омшанике за садом."]
BOAT = ["Чем конопатят лодку?", "Паклей и горячей смолой."]


def read(suffix, content):
    data = content.encode() if isinstance(content, str) else content
    return list(readers()[suffix](io.BytesIO(data)))


def texts(suffix, content):
    return [[turn.text for turn in dialogue] for dialogue in read(suffix, content)]


def pairs(suffix, content):
    return [list(pair) for dialogue in texts(suffix, content) for pair in pairwise(dialogue)]


def wait_until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "waited too long"
        time.sleep(0.02)
