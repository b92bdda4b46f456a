"""Calling the Bot API through outages and flood control."""

import asyncio
import logging
import os
import time
from collections.abc import Awaitable, Callable
from datetime import timedelta
from typing import TypeVar

from telegram.error import BadRequest, Conflict, NetworkError, RetryAfter, TelegramError

from otklik.bot import metrics

T = TypeVar("T")

LONGEST_PAUSE = 30  # seconds between tries

os.environ.setdefault("PTB_TIMEDELTA", "true")  # or reading `retry_after` warns

log = logging.getLogger(__name__)


async def persist(call: Callable[[], Awaitable[T]], seconds: float = float("inf")) -> T:
    """Try until it works, fails for good, or another try would start more than `seconds` from now."""
    deadline, backoff = time.monotonic() + seconds, 0.5
    while True:
        try:
            return await call()
        except TelegramError as error:
            metrics.telegram_errors.labels(type(error).__name__).inc()
            if isinstance(error, RetryAfter):
                asked = error.retry_after
                pause = asked.total_seconds() if isinstance(asked, timedelta) else asked
            elif isinstance(error, BadRequest) or not (
                isinstance(error, NetworkError | Conflict) or type(error) is TelegramError
            ):
                raise
            else:  # a bare TelegramError is an answer that wasn't JSON, such as a proxy's page
                pause, backoff = backoff, min(2 * backoff, LONGEST_PAUSE)
            if time.monotonic() + pause > deadline:
                raise
            log.warning("Telegram: %s; trying again in %g s", error, pause)
        await asyncio.sleep(pause)
