"""Running a model folder's graphs in ONNX Runtime. No torch."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from otklik.ranker.features import Ids, featurise_batch
from otklik.ranker.model_folder import damaged, read_card, read_weights
from otklik.workers import batched

os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
import onnxruntime

Vectors = NDArray[np.float32]

BATCH = 256


class Graphs:
    """Safe to share between threads. Each call uses one core."""

    def __init__(self, folder: Path) -> None:
        self.folder, self.card = folder, read_card(folder)
        weights = read_weights(folder)
        self._sessions = {name: self._load(name, weights) for name in self.card.graphs}

    def run(self, graph: str, **inputs: NDArray[np.generic]) -> list[Vectors]:
        outputs: list[Vectors] = self._sessions[graph].run(None, inputs)
        return outputs

    def run_on_lines(self, graph: str, lines: list[list[str]]) -> list[Vectors]:
        """A graph that takes `parts` and `lines`, given each line's tokens; each output has a row for each line."""
        if len(lines) <= BATCH // 8:
            parts, words = featurise_batch(lines or [[]])
            return [output[: len(lines)] for output in self.run(graph, parts=parts, lines=words)]
        outputs: list[Vectors] = []
        for chosen, (parts, words) in _alike_in_length(lines):
            results = self.run(graph, parts=parts, lines=words)
            outputs = outputs or [np.empty((len(lines), each.shape[1]), np.float32) for each in results]
            for output, result in zip(outputs, results, strict=True):
                output[chosen] = result
        return outputs

    def _load(self, name: str, weights: dict[str, NDArray[np.generic]]) -> Any:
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


def _alike_in_length(texts: list[list[str]]) -> Iterator[tuple[list[int], tuple[Ids, Ids]]]:
    for chosen in batched(np.argsort(list(map(len, texts)), kind="stable").tolist(), BATCH):
        yield chosen, featurise_batch([texts[each] for each in chosen])
