"""One process with every channel over one `Bot`: starting, logging and stopping."""

import asyncio
import gc
import logging
import signal
import sys
from contextlib import AsyncExitStack, suppress
from urllib.parse import quote

from aiohttp import web

from otklik.bot.batching import Batcher
from otklik.bot.bot import Bot
from otklik.bot.web.app import make_app
from otklik.errors import OtklikError

STOP_SECONDS = 20  # for what is in flight

log = logging.getLogger(__name__)


class _WithoutToken(logging.Formatter):
    """The token is part of every Bot API address, so any library's message or traceback may hold it."""

    def __init__(self, token: str) -> None:
        super().__init__("%(asctime)s %(levelname)s %(message)s")
        secret = token.strip().rpartition(":")[2]
        self._secrets = {secret, quote(secret)} - {""}

    def format(self, record: logging.LogRecord) -> str:
        line = super().format(record)
        for secret in self._secrets:
            line = line.replace(secret, "<token>")
        return line


def run(bot: Bot, host: str, port: int) -> None:
    handler = logging.StreamHandler(sys.stderr)
    handler.setFormatter(_WithoutToken(bot.home.settings.telegram.token))
    logging.basicConfig(level=logging.WARNING, handlers=[handler], force=True)
    logging.getLogger("otklik").setLevel(logging.INFO)
    # These write a traceback for each broken HTTP request or answer. Our own handlers log what matters of them.
    for noisy in ("aiohttp.server", "telegram.request"):
        logging.getLogger(noisy).setLevel(logging.CRITICAL)

    async def until_signalled() -> None:
        stop = asyncio.Event()
        for each in (signal.SIGINT, signal.SIGTERM):
            with suppress(NotImplementedError):  # on Windows, Ctrl-C cancels this task instead
                asyncio.get_running_loop().add_signal_handler(each, stop.set)
        await serve(bot, host, port, stop)

    gc.freeze()  # a full collection of everything that start-up made would stall replies for tens of milliseconds
    asyncio.run(until_signalled())


async def serve(bot: Bot, host: str, port: int, stop: asyncio.Event) -> None:
    async with AsyncExitStack() as stack:
        batcher = Batcher(bot.reply_many)
        stack.push_async_callback(batcher.close)
        app, telegram = make_app(bot, batcher), None
        if bot.home.settings.telegram.token.strip():
            from otklik.bot.telegram.channel import TelegramChannel

            telegram = TelegramChannel(bot, batcher, app)
            stack.push_async_callback(telegram.close, STOP_SECONDS)

        # No access log, which would record visitors' addresses; no unpacking of bodies, which could be bombs.
        runner = web.AppRunner(app, access_log=None, auto_decompress=False, shutdown_timeout=STOP_SECONDS)
        await runner.setup()
        stack.push_async_callback(runner.cleanup)
        try:
            await web.TCPSite(runner, host, port, backlog=1024).start()
        except OSError as error:
            raise OtklikError(
                f"can't listen on {host}:{port} ({error.strerror}); try another --host or --port"
            ) from None
        log.info(
            "Listening on http://%s:%d/ (for the owner's page, run `otklik admin`)",
            f"[{host}]" if ":" in host else host,
            runner.addresses[0][1],
        )

        async def receive() -> None:
            if telegram:
                await telegram.receive()
            await stop.wait()

        tasks = [asyncio.create_task(receive()), asyncio.create_task(stop.wait())]
        done, pending = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
        for task in pending:
            task.cancel()
        await asyncio.gather(*pending, return_exceptions=True)
        for task in done:
            task.result()
