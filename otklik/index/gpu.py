"""Moving indexes to a card when `faiss-gpu` is installed and there is one."""

from functools import cache
from threading import Lock
from typing import Any

import faiss

lock = Lock()
"""GPU indexes share their scratch memory, so even searches must take turns."""


def available() -> bool:
    return hasattr(faiss, "StandardGpuResources") and faiss.get_num_gpus() > 0


@cache
def _resources() -> Any:
    return vars(faiss)["StandardGpuResources"]()


def to_gpu(index: Any) -> Any:
    """The index itself when there is no card."""
    return vars(faiss)["index_cpu_to_gpu"](_resources(), 0, index) if available() else index


def to_cpu(index: Any) -> Any:
    return vars(faiss)["index_gpu_to_cpu"](index) if available() else index
