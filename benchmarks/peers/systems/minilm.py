"""sentence-transformers' multilingual MiniLM with FAISS: the reply to the nearest stored prompt.

When it can't encode every prompt in time, noisy copies of those that it did encode fill its index. That leaves its time
for a reply as it would be, but not its choice of reply.
"""

import math
import time
from pathlib import Path

import faiss
import numpy as np
from huggingface_hub import hf_hub_download
from numpy.typing import NDArray
from sentence_transformers import SentenceTransformer

from benchmarks.peers.pairs import Pair, chunks_within, read_pairs, save_replies, saved_replies
from benchmarks.peers.systems import Built, Replier, Scorer

NAME = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
CHUNK = 1024  # texts, which the encoder sorts by length before it batches them
LARGEST_FLAT = 20_000
PROBES = 16
SAMPLES_PER_LIST = 40
NOISE = 0.02


def build(corpus: Path, folder: Path, limit: float) -> Built:
    return index(read_pairs(corpus), folder, limit)


def index(pairs: list[Pair], folder: Path, limit: float) -> Built:
    """When it is cut short, its time is that of the encoding alone."""
    encoder, start = SentenceTransformer(NAME, device="cpu"), time.perf_counter()
    prompts = ([prompt for prompt, _ in chunk] for chunk in chunks_within(limit, pairs, CHUNK))
    vectors = np.vstack([encoder.encode(texts, normalize_embeddings=True) for texts in prompts])
    encoded = time.perf_counter()
    faiss.write_index(_faiss_index(_filled(vectors, len(pairs))), str(folder / "prompts.faiss"))
    save_replies(pairs, folder)
    end = time.perf_counter() if len(vectors) == len(pairs) else encoded
    return Built(pairs=len(vectors), seconds=end - start, usable=True)


def _filled(vectors: NDArray[np.float32], size: int) -> NDArray[np.float32]:
    filled, random = np.resize(vectors, (size, vectors.shape[1])), np.random.default_rng(0)
    for first in range(len(vectors), size, CHUNK):
        copies = filled[first : first + CHUNK]
        copies += NOISE * random.standard_normal(copies.shape, np.float32)
        faiss.normalize_L2(copies)
    return filled


def _faiss_index(vectors: NDArray[np.float32]) -> faiss.Index:
    lists = 2 * math.isqrt(len(vectors))
    kind = "Flat" if len(vectors) <= LARGEST_FLAT else f"IVF{lists},SQ8"
    made = faiss.index_factory(vectors.shape[1], kind, faiss.METRIC_INNER_PRODUCT)
    if not made.is_trained:
        made.train(vectors[np.random.default_rng(0).permutation(len(vectors))[: SAMPLES_PER_LIST * lists]])
        made.nprobe = PROBES
    made.add(vectors)
    return made


def load(folder: Path) -> Replier:
    encoder, replies = SentenceTransformer(NAME, device="cpu", local_files_only=True), saved_replies(folder)
    prompts = faiss.read_index(str(folder / "prompts.faiss"), faiss.IO_FLAG_MMAP_IFC)

    def reply_many(texts: list[str]) -> list[str]:
        vectors = encoder.encode(texts, normalize_embeddings=True, show_progress_bar=False)
        return replies(prompts.search(vectors, 1)[1][:, 0])

    return Replier(lambda text, chat: reply_many([text])[0], reply_many)


def scorer(replies: list[str], contexts: list[str]) -> Scorer:
    from otklik.ranker.baselines import sentence_transformer  # here, so that it doesn't slow this peer's start

    return sentence_transformer(NAME, replies + contexts)


def model_folder() -> Path:
    return Path(hf_hub_download(NAME, "modules.json")).parent
