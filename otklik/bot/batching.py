"""`Bot.reply` for an event loop: messages that arrive while one batch is being scored form the next."""

import asyncio
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor

from otklik.bot.messages import Message, Reply

LARGEST_BATCH = 64
MOST_WAITING = 2000


class Overloaded(Exception):
    """More messages are waiting than could be answered in a few seconds."""


class Batcher:
    def __init__(self, reply_many: Callable[[Sequence[Message]], list[Reply]]) -> None:
        self._reply_many = reply_many
        self._waiting: deque[tuple[Message, asyncio.Future[Reply]]] = deque()
        self._thread = ThreadPoolExecutor(1, "otklik-replies")  # its own, so that slow writes never hold replies up
        self._task: asyncio.Task[None] | None = None

    async def reply(self, message: Message) -> Reply:
        if len(self._waiting) >= MOST_WAITING:
            raise Overloaded
        future: asyncio.Future[Reply] = asyncio.get_running_loop().create_future()
        self._waiting.append((message, future))
        if self._task is None or self._task.done():
            self._task = asyncio.create_task(self._work())
        return await future

    async def close(self) -> None:
        if self._task:
            await self._task
        self._thread.shutdown()

    async def _work(self) -> None:
        while self._waiting:
            batch = [self._waiting.popleft() for _ in range(min(LARGEST_BATCH, len(self._waiting)))]
            scoring = asyncio.wrap_future(self._thread.submit(self._reply_many, [message for message, _ in batch]))
            await asyncio.wait([scoring])
            for number, (_, future) in enumerate(batch):
                if future.done():  # its caller was cancelled
                    continue
                if error := scoring.exception():
                    future.set_exception(error)
                else:
                    future.set_result(scoring.result()[number])
