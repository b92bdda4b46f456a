"""The text that the bundled weights are trained on, mined once into a working folder."""

import argparse
from collections.abc import Iterator
from pathlib import Path

from sqlalchemy import Engine

from otklik.corpus_tools import reading
from otklik.corpus_tools.mining import mine
from otklik.database import open_database
from otklik.progress import Progress
from otklik.workers import process_pool

CHATS = Path(__file__).with_name("chats")
SCENES = Path(__file__).with_name("scenes")
SAFETY = Path(__file__).with_name("safety")


def arguments(description: str | None, out: Path) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("data", type=Path, help="the folder that holds train/")
    parser.add_argument("--out", type=Path, default=out, help="where to write (default: over the bundled weights)")
    parser.add_argument("--work", type=Path, default=Path("build/recipe"), help="for what a second run can reuse")
    return parser.parse_args()


def mined(data: Path, work: Path, progress: Progress) -> Engine:
    """A database with the bases `train`, `chats` and `scenes`."""
    work.mkdir(parents=True, exist_ok=True)
    engine = open_database(work / "corpus.db")
    with process_pool() as pool:
        for folder in (data / "train", CHATS, SCENES):
            mine(engine, [folder], folder.name, work / "scratch", pool, progress)
    return engine


def lines(engine: Engine, *beginnings: str) -> Iterator[str]:
    """Every turn of the sources whose base and name, as in `train/films`, begin so."""
    for source in reading.list_sources(engine):
        if f"{source.base}/{source.name}".startswith(beginnings):
            yield from (turn.text for dialogue in reading.dialogues(engine, source) for turn in dialogue)


def labelled(folder: str) -> dict[str, list[str]]:
    """The model-written lines in a folder of `safety`, by the name of their file."""
    files = sorted((SAFETY / folder).glob("*.txt"))
    return {path.stem: list(filter(None, path.read_text("utf-8").splitlines())) for path in files}
