"""bm25s on Snowball stems without stop words: the reply to the stored prompt that it puts first."""

import sys
import time
from collections.abc import Sequence
from functools import cache, partial
from pathlib import Path
from types import ModuleType

from Stemmer import Stemmer

from benchmarks.peers.pairs import read_pairs, save_replies, saved_replies
from benchmarks.peers.systems import Built, Replier, Scorer

TOKENS = {"stopwords": "ru", "stemmer": Stemmer("russian"), "show_progress": False}
UNKNOWN = ["?"]  # stands for a query with no words, which bm25s refuses


@cache
def _library(backend: str = "numpy") -> ModuleType:
    """bm25s imports these whenever they are installed, which would count against its start-up and memory."""
    sys.modules.update(dict.fromkeys({"numba", "scipy"} - {backend}))
    import bm25s

    return bm25s


def build(corpus: Path, folder: Path, limit: float) -> Built:
    """It indexes in one call, so it is never cut short."""
    bm25s, pairs, start = _library(), read_pairs(corpus), time.perf_counter()
    prompts = bm25s.BM25()
    prompts.index(bm25s.tokenize([prompt for prompt, _ in pairs], **TOKENS), show_progress=False)
    prompts.save(folder, show_progress=False)
    save_replies(pairs, folder)
    return Built(pairs=len(pairs), seconds=time.perf_counter() - start, usable=True)


def load(folder: Path, backend: str) -> Replier:
    bm25s, replies = _library(backend), saved_replies(folder)
    prompts = bm25s.BM25.load(folder, mmap=True, override_params={"backend": backend}, show_progress=False)

    def reply_many(texts: list[str]) -> list[str]:
        queries = [each or UNKNOWN for each in bm25s.tokenize(texts, return_ids=False, **TOKENS)]
        return replies(prompts.retrieve(queries, k=1, show_progress=False).documents[:, 0])

    return Replier(lambda text, chat: reply_many([text])[0], reply_many)


def scorer(replies: list[str], contexts: list[str]) -> Scorer:
    """It keeps the stop words, as the BM25 of `otklik eval` does."""
    tokenize = partial(_library().tokenize, **TOKENS | {"stopwords": None})
    documents, rows = _library().BM25(), {reply: row for row, reply in enumerate(replies)}
    documents.index(tokenize(replies), show_progress=False)

    def score(context: Sequence[str], candidates: Sequence[str]) -> list[float]:
        [query] = tokenize([" ".join(context)], return_ids=False)
        return documents.get_scores(query or UNKNOWN)[[rows[each] for each in candidates]].tolist()

    return score
