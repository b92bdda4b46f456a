"""The compressed index against brute force over the same vectors, for real messages."""

from pathlib import Path

import faiss
import numpy as np

from benchmarks.replying import messages
from otklik.bot import indexing
from otklik.bot.mined_replies import FETCHED
from otklik.bot.model_choice import model_in_use
from otklik.corpus_tools import reading
from otklik.database import open_database
from otklik.home import Home
from otklik.index import catalogue
from otklik.index.searching import Searcher
from otklik.ranker.model import Model
from otklik.workers import batched


def measure(data: Path, home_path: Path) -> dict[str, float]:
    home = Home(home_path)
    engine, model = open_database(home.database_url), Model(model_in_use(home))
    base = catalogue.load(home.index, indexing.stamp(engine, model.card.id)).bases["main"]
    queries = model.encode_contexts([[line] for line in messages(data)[:500]])
    exact = faiss.ResultHeap(len(queries), 10, keep_max=True)
    for pairs in batched(reading.sayable_pairs(engine, base.covered), 20_000):
        ids, vectors = indexing.encode_pairs(
            (model.folder, *map(list, zip(*(pair[:3] for pair in pairs), strict=True)))
        )
        scores, rows = faiss.knn(queries, vectors, min(10, len(ids)), faiss.METRIC_INNER_PRODUCT)
        exact.add_result(scores, ids[rows])
    exact.finalize()
    found = Searcher(home.index, [base]).search(queries, FETCHED[0])
    hits = np.array([[id in candidates for id in row] for row, candidates in zip(exact.I, found, strict=True)])
    return {"exact_top_1_found": round(hits[:, 0].mean(), 3), "exact_top_10_found": round(hits.mean(), 3)}
