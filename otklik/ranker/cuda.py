"""Whether torch can use a card, asked without importing it where it is missing."""

from importlib.util import find_spec


def obstacle() -> str:
    if not all(map(find_spec, ("torch", "onnx"))):
        return "the train extra is not installed"
    import torch

    if not torch.version.cuda:
        return "this build of torch has no CUDA"
    return "" if torch.cuda.is_available() else "torch finds no card"
