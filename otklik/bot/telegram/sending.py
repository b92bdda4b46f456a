"""Sending within Telegram's limits of length and rate."""

import asyncio
import time
from collections import deque
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

LONGEST = 4096  # UTF-16 units

# (messages, seconds)
IN_ALL = (30, 1.0)
IN_A_CHAT = (1, 1.0)
IN_A_GROUP = (20, 60.0)


class Quota:
    """At most so many sends in any window. A send counts from when it ends, so that delays can't bunch them."""

    def __init__(self, messages: int, seconds: float) -> None:
        self._seconds, self._turns = seconds, asyncio.Semaphore(messages)
        self._free_at = deque([0.0] * messages)

    @property
    def seconds_until_fresh(self) -> float:
        return max(0.0, max(self._free_at, default=0) - time.monotonic())

    @asynccontextmanager
    async def spend(self) -> AsyncIterator[None]:
        async with self._turns:
            free_at = self._free_at.popleft()
            try:
                await asyncio.sleep(free_at - time.monotonic())
                yield
            finally:
                self._free_at.append(time.monotonic() + self._seconds)


def split(text: str) -> list[str]:
    """Into messages that fit, at a line break or a space where there is one in the second half."""
    parts = []
    while text := text.strip():
        head = text[:LONGEST].encode("utf-16-le")[: 2 * LONGEST].decode("utf-16-le", "ignore")
        if len(head) < len(text):
            breaks = (head.rfind(mark, len(head) // 2) for mark in ("\n", " "))
            head = head[: next((at for at in breaks if at > 0), len(head))]
        parts.append(head.rstrip())
        text = text[len(head) :]
    return parts
