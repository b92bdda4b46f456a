"""Sentence vectors from the transformer that the meaning encoder imitates. It is slow, so each is kept on disk."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from uuid import uuid4

import numpy as np
import torch
from numpy.typing import NDArray
from transformers import AutoModel, AutoTokenizer

from otklik.files import replacing
from otklik.progress import Progress, silent
from otklik.workers import batched

TEACHER = "sentence-transformers/paraphrase-multilingual-mpnet-base-v2"
_SAVED_TOGETHER = 8192
_TOKENS_IN_A_BATCH = 1024


def teacher_vectors(texts: Sequence[str], cache: Path, progress: Progress = silent) -> NDArray[np.float16]:
    known: dict[str, NDArray[np.float16]] = {}
    for path in cache.glob("*.npz"):
        with np.load(path) as saved:
            known.update(zip(saved["texts"].tolist(), saved["vectors"], strict=True))
    if missing := [text for text in dict.fromkeys(texts) if text not in known]:
        model = AutoModel.from_pretrained(TEACHER, dtype=torch.bfloat16, attn_implementation="eager").eval()
        tokenizer = AutoTokenizer.from_pretrained(TEACHER)
        for number, part in enumerate(batched(missing, _SAVED_TOGETHER)):
            progress("Asking the teacher", number * _SAVED_TOGETHER, len(missing))
            vectors = _encode(model, tokenizer(part, truncation=True, max_length=48)["input_ids"])
            with replacing(cache / f"{uuid4().hex}.npz") as file:
                np.savez(file, texts=np.array(part), vectors=vectors)
            known.update(zip(part, vectors, strict=True))
    return np.array([known[text] for text in texts])


@torch.inference_mode()
def _encode(model: torch.nn.Module, tokens: list[list[int]]) -> NDArray[np.float16]:
    """Texts of one length go together, so nothing is padded."""
    by_length = defaultdict(list)
    for row, each in enumerate(tokens):
        by_length[len(each)].append(row)
    vectors = np.empty((len(tokens), model.config.hidden_size), np.float16)
    for length, rows in by_length.items():
        for batch in batched(rows, _TOKENS_IN_A_BATCH // length):
            vectors[batch] = model(torch.tensor([tokens[row] for row in batch])).last_hidden_state.float().mean(1)
    return vectors
