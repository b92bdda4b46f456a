"""A cache for what is asked of every word of every line."""

from collections.abc import Callable
from typing import TypeVar

V = TypeVar("V")


class Memo(dict[str, V]):
    """`memo[key]` calls the function once. When full it starts afresh.

    `lru_cache` relinks a list on each hit, which with this many entries costs several trips to main memory.
    """

    def __init__(self, function: Callable[[str], V], size: int = 600_000) -> None:
        self._function, self._size = function, size

    def __missing__(self, key: str) -> V:
        if len(self) >= self._size:
            self.clear()
        value = self[key] = self._function(key)
        return value
