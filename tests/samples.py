"""Text and waiting shared by tests."""

import io
import json
import time
import zipfile
from pathlib import Path
from random import Random

from otklik.corpus_tools import formats
from otklik.corpus_tools.dialogue import Options

ROOT = Path(__file__).parent.parent
CHATS = ROOT / "recipe" / "chats" / "strangers-1.txt"
SHOP = ROOT / "config" / "example-faq.csv"
HOMES = ROOT / "tests" / "fixtures" / "homes"

LIGHTHOUSE = ["Кто зажигает маяк по вечерам?", "Старый смотритель с острова.", "А если он заболеет?", "Тогда его дочь."]
BEES = ["Где зимуют ваши пчёлы?", "В омшанике за садом."]
BOAT = ["Чем конопатят лодку?", "Паклей и горячей смолой."]


def read(suffix, content, chat=None):
    data = content.encode() if isinstance(content, str) else content
    return list(formats.read(suffix, io.BytesIO(data), Options(chat)))


def texts(suffix, content):
    return [[turn.text for turn in dialogue] for dialogue in read(suffix, content)]


def zipped(members):
    with zipfile.ZipFile(data := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return data.getvalue()


def message(id, sender, text=None, minute=0, **fields):
    """As Telegram Desktop exports it."""
    head = {"id": id, "type": "message", "date": f"2026-05-01T10:{minute:02}:00", "from": f"Имя {sender}"}
    return head | {"from_id": f"user{sender}", "text": f"м{id}" if text is None else text} | fields


def export(*messages, name="Дача", type="private_group", id=1):
    return {"name": name, "type": type, "id": id, "messages": list(messages)}


def wait_until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "waited too long"
        time.sleep(0.02)


def many_pairs(path, pairs, seed=0):
    """Distinct pairs of two of the chats' lines each, as JSON Lines."""
    lines, random = [line[2:] for line in CHATS.read_text("utf-8").splitlines() if line.startswith("- ")], Random(seed)
    turns = ([{"text": " ".join(random.sample(lines, 2))} for _ in range(11)] for _ in range(pairs // 10))
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(json.dumps({"turns": each}, ensure_ascii=False) + "\n" for each in turns), "utf-8")
    return path


def index_files(home):
    return sorted(path.read_bytes() for path in home.glob("index/*.faiss"))
