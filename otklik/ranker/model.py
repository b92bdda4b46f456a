"""A trained model at work, in ONNX Runtime. No torch."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from otklik.ranker.features import TURNS, featurise, featurise_contexts
from otklik.ranker.model_folder import BUNDLED, damaged, read_card, read_weights
from otklik.workers import batched

os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
import onnxruntime

Vectors = NDArray[np.float32]

_BATCH = 256


class Model:
    """Safe to share between threads. Each call uses one core."""

    def __init__(self, folder: Path = BUNDLED) -> None:
        self.folder = folder
        self.card = read_card(folder)
        weights = read_weights(folder)
        self._graphs = {name: self._load_graph(name, weights) for name in self.card.graphs}

    def encode_contexts(self, contexts: Sequence[Sequence[str]]) -> Vectors:
        """[contexts, dimensions] unit vectors; each context is its turns, oldest first."""
        vectors = np.empty((len(contexts), self.card.shape.dimensions), np.float32)
        for chosen in _alike_in_length([context[-TURNS:] for context in contexts], 32):
            parts, words, _ = featurise_contexts([contexts[each] for each in chosen])
            vectors[chosen] = self._graphs["contexts"].run(None, {"parts": parts, "contexts": words})[0]
        return vectors

    def encode_lines(self, lines: Sequence[str]) -> tuple[Vectors, Vectors]:
        """Each line's unit vector as a context of one turn, and as a reply."""
        texts = featurise(lines)
        as_context, as_reply = np.empty((2, len(lines), self.card.shape.dimensions), np.float32)
        by_length = np.argsort(np.diff(texts.starts), kind="stable")  # so that little is padding
        for start in range(0, len(lines), _BATCH):
            batch = by_length[start : start + _BATCH]
            parts, words = texts.select(batch)
            as_context[batch], as_reply[batch] = self._graphs["lines"].run(None, {"parts": parts, "replies": words})
        return as_context, as_reply

    def score(self, context: Sequence[str], replies: Sequence[str]) -> Vectors:
        """A logit for each reply, from the towers and the joint scorer. Higher fits better."""
        parts = list(batched(replies, _BATCH))
        scores = self.score_many([context] * len(parts), parts, self.encode_contexts([context]).repeat(len(parts), 0))
        return np.concatenate([np.empty(0, np.float32), *scores])

    def score_many(
        self, contexts: Sequence[Sequence[str]], candidates: Sequence[Sequence[str]], vectors: Vectors
    ) -> list[Vectors]:
        """`score` for each context and its own candidates, given the contexts' vectors."""
        scores: dict[int, Vectors] = {}
        count = max(map(len, candidates), default=1)
        for chosen in _alike_in_length(candidates, max(1, _BATCH // 2 // count)):
            replies = [text for each in chosen for text in (*candidates[each], *[""] * (count - len(candidates[each])))]
            parts, turns, words = featurise_contexts([contexts[each] for each in chosen], replies)
            inputs = {"parts": parts, "contexts": turns, "vectors": vectors[chosen]}
            rows = self._graphs["scores"].run(None, inputs | {"candidates": words.reshape(len(chosen), count, -1)})[0]
            scores |= {each: row[: len(candidates[each])] for each, row in zip(chosen, rows, strict=True)}
        return [scores[each] for each in range(len(contexts))]

    def _load_graph(self, name: str, weights: dict[str, NDArray[np.generic]]) -> Any:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.enable_mem_pattern = False  # no two calls have the same shapes
        options.log_severity_level = 4
        try:
            names = self.card.graphs[name]
            values = [onnxruntime.OrtValue.ortvalue_from_numpy(weights[weight]) for weight in names]
            options.add_external_initializers([f"network.{weight}" for weight in names], values)
            graph = (self.folder / f"{name}.onnx").read_bytes()
            return onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])
        except Exception as error:  # ONNX Runtime's errors share no narrower base
            raise damaged(self.folder, f"{name}.onnx", error) from None


def _alike_in_length(groups: Sequence[Sequence[str]], size: int) -> Iterator[list[int]]:
    """The groups' numbers in batches that need little padding."""
    return batched(sorted(range(len(groups)), key=lambda each: max(map(len, groups[each]), default=0)), size)
