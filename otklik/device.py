"""Whether a job runs on a GPU, and why."""

import ctypes
import os
from collections.abc import Callable
from typing import Literal, NamedTuple

from otklik.errors import OtklikError

Device = Literal["auto", "cpu", "gpu"]


class Placement(NamedTuple):
    on_gpu: bool
    why: str

    @property
    def name(self) -> str:
        return "gpu" if self.on_gpu else "cpu"


def place(device: Device, obstacle: Callable[[], str], optional: bool = False) -> Placement:
    """`obstacle` says what keeps the job's library off the card, if anything does. It may be slow to ask.

    An `optional` job stays on the CPU even when the setting asks for a GPU.
    """
    if device == "cpu":
        return Placement(False, 'the device setting is "cpu"')
    if not (why := obstacle() if _has_driver() else "there is no NVIDIA driver"):
        return Placement(True, "a card was found" if device == "auto" else 'the device setting is "gpu"')
    if device == "gpu" and not optional:
        raise OtklikError(f'the device setting is "gpu", but {why}; set it to "auto" or "cpu", or see docs/scale.md')
    return Placement(False, why)


def _has_driver() -> bool:
    try:
        ctypes.CDLL("nvcuda.dll" if os.name == "nt" else "libcuda.so.1")
    except OSError:
        return False
    return True
