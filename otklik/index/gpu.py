"""Copying indexes to the first card, which needs `faiss-gpu`."""

from functools import cache
from threading import Lock
from typing import Any

import faiss

from otklik.errors import OtklikError

WIDEST = 512  # results; asked for more, an index of 8-bit vectors aborts the process
MOST_PROBES = 2048
_SCRATCH = 512 << 20  # bytes; the default of 1.5 GB leaves little of a small card to a second server

lock = Lock()
"""GPU indexes share their scratch memory, so even searches must take turns."""


class NoRoom(OtklikError):
    pass


def obstacle() -> str:
    if not hasattr(faiss, "StandardGpuResources"):
        return "faiss-gpu is not installed"
    return "" if faiss.get_num_gpus() else "FAISS finds no card"


def copy_of(index: Any) -> Any:
    try:
        with lock:
            return vars(faiss)["index_cpu_to_gpu"](_resources(), 0, index)
    except RuntimeError as error:
        cause = str(error).strip().splitlines()[-1][-200:]
        raise NoRoom(f'the card can\'t take the index ({cause}); set device = "cpu"') from None


@cache
def _resources() -> Any:
    resources = vars(faiss)["StandardGpuResources"]()
    resources.setTempMemory(_SCRATCH)
    return resources
