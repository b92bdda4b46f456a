"""A trained model at work, in ONNX Runtime. No torch."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from otklik.ranker.features import featurise, featurise_contexts
from otklik.ranker.model_folder import BUNDLED, damaged, read_card, read_weights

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
        parts, words, _ = featurise_contexts(contexts)
        vectors: Vectors = self._graphs["contexts"].run(None, {"parts": parts, "contexts": words})[0]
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
        scores = np.empty(len(replies), np.float32)
        for start in range(0, len(replies), _BATCH):
            parts, turns, words = featurise_contexts([context], replies[start : start + _BATCH])
            inputs = {"parts": parts, "contexts": turns, "replies": words}
            scores[start : start + _BATCH] = self._graphs["scores"].run(None, inputs)[0]
        return scores

    def _load_graph(self, name: str, weights: dict[str, NDArray[np.generic]]) -> Any:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.log_severity_level = 4
        try:
            names = self.card.graphs[name]
            values = [onnxruntime.OrtValue.ortvalue_from_numpy(weights[weight]) for weight in names]
            options.add_external_initializers([f"network.{weight}" for weight in names], values)
            graph = (self.folder / f"{name}.onnx").read_bytes()
            return onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])
        except Exception as error:  # ONNX Runtime's errors share no narrower base
            raise damaged(self.folder, f"{name}.onnx", error) from None
