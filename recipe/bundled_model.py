"""Rebuild the bundled model: `python recipe/bundled_model.py DATA`, where DATA/train holds the training text."""

import argparse
import re
import tempfile
from importlib.metadata import distribution
from pathlib import Path

import numpy as np
from navec import Navec

from otklik.bot.training_text import training_examples
from otklik.cli.display import progress_bars
from otklik.corpus_tools.mining import mine
from otklik.database import open_database
from otklik.ranker.initial_weights import WordVectors
from otklik.ranker.model_folder import BUNDLED, Shape
from otklik.ranker.training import Plan, train
from otklik.workers import process_pool

CHATS = Path(__file__).with_name("chats")
CHAT_REPEATS = 4  # they are under 1% of the pairs, and the only modern messenger talk among them
NAVEC = "natasha/data/emb/navec_news_v1_1B_250K_300d_100q.tar"


def navec_vectors() -> WordVectors:
    navec = Navec.load(distribution("natasha").locate_file(NAVEC))
    russian = [row for row, word in enumerate(navec.vocab.words) if re.fullmatch("[а-яё]{1,30}", word)]
    words = [navec.vocab.words[row] for row in russian]
    return WordVectors(words, navec.pq.unpack()[russian], np.array(navec.vocab.counts, np.int64)[russian])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--out", type=Path, default=BUNDLED, help="the model's folder (default: the bundled one)")
    parser.add_argument("--work", type=Path, help="keep the database and checkpoint here, so that a run can resume")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary, progress_bars() as progress:
        work = arguments.work or Path(temporary)
        work.mkdir(parents=True, exist_ok=True)
        engine = open_database(work / "corpus.db")
        with process_pool() as pool:
            mine(engine, [arguments.data / "train"], "train", work / "scratch", pool, progress)
            mine(engine, [CHATS], "chats", work / "scratch", pool, progress)
        examples = training_examples(engine, progress=progress, repeats={"chats": CHAT_REPEATS})
        checkpoint = work / "checkpoint.safetensors"
        card = train(examples, Plan(Shape(), epochs=1), arguments.out, checkpoint, progress, navec_vectors())
    print(f"Model {card.id} is in {arguments.out}: {card.training}")


if __name__ == "__main__":
    main()
