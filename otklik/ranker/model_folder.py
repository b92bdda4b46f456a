"""A model on disk: `model.json`, `weights.safetensors`, and weightless ONNX graphs that read those weights."""

from pathlib import Path

import msgspec
import numpy as np
from msgspec import Struct
from numpy.typing import NDArray
from safetensors import SafetensorError
from safetensors.numpy import load_file

from otklik.errors import OtklikError

FORMAT = 3
BUNDLED = Path(__file__).with_name("bundled")
CARD = "model.json"
WEIGHTS = "weights.safetensors"


class _Versioned(Struct, frozen=True):
    format: int


class Card(_Versioned, frozen=True):
    id: str  # a digest of the weights
    shape: dict[str, int]
    graphs: dict[str, list[str]]  # the weights that each graph reads
    training: dict[str, str | int | float] = {}


def read_card(folder: Path) -> Card:
    try:
        data = (folder / CARD).read_bytes()
        if (found := msgspec.json.decode(data, type=_Versioned).format) != FORMAT:
            cure = "upgrade Otklik" if found > FORMAT else "run `otklik model use bundled`"
            raise OtklikError(f"the model in {folder} has format {found}; this Otklik reads {FORMAT}: {cure}")
        return msgspec.json.decode(data, type=Card)
    except (OSError, msgspec.DecodeError) as error:
        raise damaged(folder, CARD, error) from None


def read_weights(folder: Path) -> dict[str, NDArray[np.generic]]:
    """Floats are stored in 16 bits and used in 32."""
    try:
        stored = load_file(folder / WEIGHTS)
    except (OSError, SafetensorError) as error:
        raise damaged(folder, WEIGHTS, error) from None
    return {name: array.astype(np.float32) if array.dtype == np.float16 else array for name, array in stored.items()}


def damaged(folder: Path, file: str, error: Exception) -> OtklikError:
    cause = getattr(error, "strerror", None) or error
    cure = "reinstall Otklik" if folder.parent == BUNDLED.parent else "`otklik model use bundled` restores the default"
    return OtklikError(f"can't read the model's {folder / file} ({cause}); {cure}")
