"""A torch network to a model folder and back."""

import copy
import hashlib
import logging
import warnings
from functools import cache
from pathlib import Path

import msgspec
import onnx
import torch
from safetensors.torch import save
from torch import Tensor, nn

from otklik.files import replacing
from otklik.ranker.features import PARTS, TURNS
from otklik.ranker.model_folder import CARD, FORMAT, WEIGHTS, Card, Shape, read_card, read_weights
from otklik.ranker.network import Network

_VARYING = (5, 7, 11, 13, 17)  # in the example inputs: contexts, replies, their two lengths, words


class _ByteBag(nn.Module):
    """The subword EmbeddingBag as it is stored and served: a byte for each number and a scale for each row."""

    codes: Tensor
    scales: Tensor

    def __init__(self, table: Tensor) -> None:
        super().__init__()
        scales = (table.abs().amax(1, keepdim=True) / 127).clamp(min=1e-4).half().float()
        self.register_buffer("codes", (table / scales).round().clamp(-127, 127).to(torch.int8))
        self.register_buffer("scales", scales)

    def forward(self, rows: Tensor) -> Tensor:
        scales, codes = (nn.functional.embedding(rows, table) for table in (self.scales, self.codes))
        return (scales.transpose(1, 2) @ codes.float())[:, 0]


class _Graph(nn.Module):
    def __init__(self, network: Network) -> None:
        super().__init__()
        self.network = network


class _Contexts(_Graph):
    def forward(self, parts: Tensor, contexts: Tensor) -> Tensor:
        return self.network.encode_contexts(self.network.words(parts), contexts)


class _Lines(_Graph):
    def forward(self, parts: Tensor, replies: Tensor) -> tuple[Tensor, Tensor]:
        words = self.network.words(parts)
        return self.network.encode_lone_turns(words, replies), self.network.encode_replies(words, replies)


class _Scores(_Graph):
    def forward(self, parts: Tensor, contexts: Tensor, vectors: Tensor, candidates: Tensor) -> Tensor:
        network, words = self.network, self.network.words(parts)
        replies = network.encode_replies(words, candidates.flatten(0, 1)).reshape(*candidates.shape[:2], -1)
        products = vectors[:, None] * replies
        return network.logits(products.sum(-1)) + network.corrections(words, contexts, candidates, products)


def export(trained: Network, folder: Path, training: dict[str, str | int | float]) -> Card:
    """The card is written last, so a folder that has one is complete."""
    state = _as_served(trained).state_dict()
    weights = save(
        {name: (each.half() if each.is_floating_point() else each).contiguous() for name, each in state.items()}
    )
    graphs = _graphs(trained.shape)
    names = {name: weight_names for name, (_, weight_names) in graphs.items()}
    card = Card(FORMAT, hashlib.sha256(weights).hexdigest()[:12], trained.shape, names, training)
    files = {f"{name}.onnx": graph for name, (graph, _) in graphs.items()}
    (folder / CARD).unlink(missing_ok=True)
    for name, data in (
        files | {WEIGHTS: weights, CARD: msgspec.json.format(msgspec.json.encode(card)) + b"\n"}
    ).items():
        with replacing(folder / name) as file:
            file.write(data)
    return card


def load_network(folder: Path) -> Network:
    network = Network(read_card(folder).shape)
    state = {name: torch.from_numpy(array) for name, array in read_weights(folder).items()}
    state["subwords.weight"] = state.pop("subwords.codes") * state.pop("subwords.scales")
    network.load_state_dict(state)
    return network


def _as_served(trained: Network) -> Network:
    network = copy.deepcopy(trained).cpu().eval().requires_grad_(False)
    network.subwords = _ByteBag(network.table)
    return network


@cache
def _graphs(shape: Shape) -> dict[str, tuple[bytes, list[str]]]:
    """Holding no weights, they depend on the shape alone."""

    def ones(*sizes: int) -> Tensor:
        return torch.ones(sizes, dtype=torch.int64)

    network, parts, contexts = _as_served(Network(shape)), ones(17, PARTS), ones(5, TURNS, 13)
    vectors, candidates = torch.ones(5, shape.dimensions), ones(5, 7, 11)
    return {
        "contexts": _graph(_Contexts(network), parts=parts, contexts=contexts),
        "lines": _graph(_Lines(network), parts=parts, replies=ones(7, 11)),
        "scores": _graph(_Scores(network), parts=parts, contexts=contexts, vectors=vectors, candidates=candidates),
    }


def _graph(module: _Graph, **example: Tensor) -> tuple[bytes, list[str]]:
    """The graph without its weights, and their names. The axes whose sizes are in _VARYING can vary."""
    varying = {
        name: {axis: torch.export.Dim.DYNAMIC for axis, size in enumerate(value.shape) if size in _VARYING}
        for name, value in example.items()
    }
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)
    with warnings.catch_warnings(action="ignore"):
        # Unoptimised, because folding constants would copy weights into the graph. The runner optimises on loading.
        program = torch.onnx.export(
            module.eval(), kwargs=example, dynamic_shapes=varying, opset_version=20, optimize=False, verbose=False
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
