"""A torch network to a model folder and back."""

import copy
import hashlib
import logging
import warnings
from pathlib import Path
from typing import Any

import msgspec
import onnx
import torch
from safetensors.torch import save
from torch import Tensor, nn

from otklik.files import replacing
from otklik.ranker.model_folder import CARD, FORMAT, WEIGHTS, Card, read_weights
from otklik.ranker.subwords import PackedSubwords, Subwords

_VARYING = (5, 7, 10, 11, 13, 17)  # sizes in an example input that stand for any size

Facts = dict[str, str | int | float]
Graph = tuple[bytes, list[str]]  # without its weights, and their names


class Exportable(nn.Module):
    subwords: Subwords

    def entries(self) -> dict[str, tuple[str, dict[str, Tensor]]]:
        """For each graph, the method that it runs and an example of its inputs."""
        raise NotImplementedError


class _Entry(nn.Module):
    def __init__(self, network: nn.Module, method: str) -> None:
        super().__init__()
        self.network, self._method = network, method

    def forward(self, *inputs: Tensor) -> Any:
        return getattr(self.network, self._method)(*inputs)


def whole_numbers(*sizes: int) -> Tensor:
    return torch.ones(sizes, dtype=torch.int64)


def export(trained: Exportable, shape: dict[str, int], folder: Path, training: Facts) -> Card:
    """The card is written last, so a folder that has one is complete."""
    network = copy.deepcopy(trained).cpu().eval().requires_grad_(False)
    network.add_module("subwords", PackedSubwords(network.subwords.table))
    state = network.state_dict()
    weights = save(
        {name: (each.half() if each.is_floating_point() else each).contiguous() for name, each in state.items()}
    )
    key = (type(network), *shape.items())
    if key not in _graphs:
        entries = network.entries().items()
        _graphs[key] = {name: _graph(_Entry(network, method), inputs) for name, (method, inputs) in entries}
    names = {name: weight_names for name, (_, weight_names) in _graphs[key].items()}
    card = Card(FORMAT, hashlib.sha256(weights).hexdigest()[:12], shape, names, training)
    files = {f"{name}.onnx": graph for name, (graph, _) in _graphs[key].items()}
    files |= {WEIGHTS: weights, CARD: msgspec.json.format(msgspec.json.encode(card)) + b"\n"}
    (folder / CARD).unlink(missing_ok=True)
    for name, data in files.items():
        with replacing(folder / name) as file:
            file.write(data)
    return card


def load_weights(network: Exportable, folder: Path) -> None:
    state = {name: torch.from_numpy(array) for name, array in read_weights(folder).items()}
    packed = PackedSubwords(network.subwords.table)
    packed.load_state_dict({name: state.pop(f"subwords.{name}") for name in packed.state_dict()})
    network.load_state_dict(state | {"subwords.table": packed.unpacked(), "subwords.squares": network.subwords.squares})


_graphs: dict[tuple[object, ...], dict[str, Graph]] = {}  # holding no weights, they depend on the shape alone


def _graph(module: _Entry, example: dict[str, Tensor]) -> Graph:
    varying = tuple(
        {axis: torch.export.Dim.DYNAMIC for axis, size in enumerate(value.shape) if size in _VARYING}
        for value in example.values()
    )
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)
    with warnings.catch_warnings(action="ignore"):
        # Unoptimised, because folding constants would copy weights into the graph. The runner optimises on loading.
        program = torch.onnx.export(
            module.eval(),
            tuple(example.values()),
            input_names=list(example),
            dynamic_shapes=(varying,),
            opset_version=20,
            optimize=False,
            verbose=False,
        )
    assert program is not None
    model = program.model_proto
    graph = model.graph
    used = {name for node in graph.node for name in node.input}
    weights = [tensor for tensor in graph.initializer if tensor.name in used]
    for tensor in weights:
        if tensor.name in module.state_dict():
            tensor.ClearField("raw_data")
            tensor.data_location = onnx.TensorProto.EXTERNAL
            tensor.external_data.add(key="location", value=WEIGHTS)
    graph.ClearField("initializer")
    graph.initializer.extend(weights)
    graph.ClearField("value_info")
    for part in (graph, *graph.node, *graph.input, *graph.output, *graph.initializer):
        part.ClearField("metadata_props")  # stack traces, with the paths of this machine
    names = sorted(tensor.name.removeprefix("network.") for tensor in weights if tensor.external_data)
    return model.SerializeToString(), names
