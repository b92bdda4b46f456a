"""Running a model folder's graphs in ONNX Runtime. No torch."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from otklik.ranker.features import Ids, numbered, parts_of
from otklik.ranker.model_folder import damaged, read_card, read_weights
from otklik.workers import batched

os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
import onnxruntime

Vectors = NDArray[np.float32]

BATCH = 256
KEPT_WORDS = 1 << 17  # about 100 MB


class Graphs:
    """Safe to share between threads. Each call uses one core."""

    def __init__(self, folder: Path) -> None:
        self.folder, self.card = folder, read_card(folder)
        weights = read_weights(folder)
        self._sessions = {name: self._load(name, weights) for name in self.card.graphs}
        self._known: dict[str, bytes] = {}
        self._padding = self.run("words", parts=parts_of([]))[0].tobytes()

    def run(self, graph: str, **inputs: NDArray[np.generic]) -> list[Vectors]:
        outputs: list[Vectors] = self._sessions[graph].run(None, inputs)
        return outputs

    def look_up(self, texts: Sequence[list[str]]) -> tuple[Vectors, Ids]:
        """What the other graphs take: a row for each distinct token, and [texts, longest] numbers of rows.

        The rows are kept, because unpacking a word's parts costs more than all else that is done with it.
        """
        words, numbers = numbered(texts)
        if len(known := self._known) > KEPT_WORDS:
            known = self._known = {}  # not cleared, since another thread may be reading it
        for new in batched([word for word in words if word not in known], 4 * BATCH):
            known.update(zip(new, map(np.ndarray.tobytes, self.run("words", parts=parts_of(new))[0][1:]), strict=True))
        rows = b"".join([self._padding, *map(known.__getitem__, words)])
        return np.frombuffer(rows, np.float32).reshape(1 + len(words), -1), numbers

    def run_on_lines(self, graph: str, lines: list[list[str]]) -> list[Vectors]:
        """A graph that takes `words` and `lines`, given each line's tokens; each output has a row for each line."""
        if len(lines) <= BATCH // 8:
            words, numbers = self.look_up(lines or [[]])
            return [output[: len(lines)] for output in self.run(graph, words=words, lines=numbers)]
        outputs: list[Vectors] = []
        for chosen in batched(np.argsort(list(map(len, lines)), kind="stable").tolist(), BATCH):  # for little padding
            words, numbers = self.look_up([lines[each] for each in chosen])
            results = self.run(graph, words=words, lines=numbers)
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
