"""Getting updates from Telegram, by polling or by webhook."""

import asyncio
import hmac
import logging
import re
from collections import deque
from contextlib import suppress
from functools import partial
from typing import Any

import telegram
from aiohttp import web
from telegram.error import InvalidToken, TelegramError
from telegram.request import HTTPXRequest

from otklik.bot.batching import Batcher
from otklik.bot.bot import Bot
from otklik.bot.telegram import phrases
from otklik.bot.telegram.calls import LONGEST_PAUSE, persist
from otklik.bot.telegram.chats import Chats
from otklik.bot.telegram.responder import Responder
from otklik.bot.web.wire import Refusal, read_json
from otklik.database import signing_key
from otklik.errors import OtklikError

WEBHOOK_PATH = "/telegram/webhook"
POLL_SECONDS = 25
UPDATES = ("message", "callback_query")
_WRONG_TOKEN = "Telegram doesn't accept the token in telegram.token; copy it again from @BotFather"

log = logging.getLogger(__name__)


class TelegramChannel:
    def __init__(self, bot: Bot, batcher: Batcher, app: web.Application) -> None:
        settings = bot.home.settings.telegram
        if not re.fullmatch(r"\d+:[\w-]+", token := settings.token.strip(), re.ASCII):
            raise OtklikError("telegram.token should look like 123456:ABC-xyz; copy it again from @BotFather")
        if not settings.api_url.startswith(("http://", "https://")):
            raise OtklikError("telegram.api_url should look like https://api.telegram.org")
        self._requests = [HTTPXRequest(read_timeout=20), HTTPXRequest(connection_pool_size=1)]
        base_url = f"{settings.api_url.rstrip('/').removesuffix('/bot')}/bot"
        self._api = telegram.Bot(token, base_url, request=self._requests[0], get_updates_request=self._requests[1])
        self._chats = Chats(self._api, Responder(bot, batcher, self._api), bot.persona)
        self._ready = False
        self._offset: int | None = None
        self._seen: deque[int] = deque(maxlen=1000)  # Telegram sends an update again if our answer was lost
        self._secret = hmac.digest(signing_key(bot.engine), f"webhook {token}".encode(), "sha256").hex()
        self._webhook = (
            settings.webhook_url and settings.webhook_url.rstrip("/").removesuffix(WEBHOOK_PATH) + WEBHOOK_PATH
        )
        if self._webhook:
            app.router.add_post(WEBHOOK_PATH, self._on_webhook)

    async def receive(self) -> None:
        """Connect, waiting out an outage, and then poll until cancelled; with a webhook, return."""
        try:
            await persist(self._api.initialize)
            self._ready = True
            with suppress(TelegramError):  # the menu is only a convenience
                await self._api.set_my_commands(list(phrases.COMMANDS.items()))
            hook = partial(self._api.set_webhook, self._webhook, secret_token=self._secret, allowed_updates=UPDATES)
            await persist(hook if self._webhook else self._api.delete_webhook)
        except InvalidToken:
            raise OtklikError(_WRONG_TOKEN) from None  # the library's own message holds the token
        except TelegramError as error:
            cause = str(error).replace(self._api.token.partition(":")[2], "<token>")
            raise OtklikError(f"Telegram refused to connect: {cause}") from None
        log.info("Telegram: answering as @%s, by %s", self._api.username, "webhook" if self._webhook else "polling")
        if not self._webhook:
            await self._poll()

    async def close(self, seconds: float) -> None:
        if self._offset is not None:
            with suppress(TelegramError, TimeoutError):  # confirm the last updates, or the next start gets them again
                await asyncio.wait_for(self._api.get_updates(self._offset, limit=1), 3)
        await self._chats.close(seconds)
        for request in self._requests:
            await request.shutdown()

    async def _poll(self) -> None:
        while True:
            try:
                poll = partial(self._api.get_updates, self._offset, timeout=POLL_SECONDS, allowed_updates=UPDATES)
                updates = await persist(poll)
            except InvalidToken:
                log.error("%s. The web server goes on without Telegram.", _WRONG_TOKEN)
                return
            except Exception:
                log.exception("Telegram: can't get updates")
                await asyncio.sleep(LONGEST_PAUSE)
                continue
            # An empty answer has confirmed everything, and after a quiet week ids start again from a random one.
            self._offset = updates[-1].update_id + 1 if updates else None
            for update in updates:
                self._chats.accept(update)

    async def _on_webhook(self, request: web.Request) -> web.Response:
        given = request.headers.get("X-Telegram-Bot-Api-Secret-Token", "")
        if not (given.isascii() and hmac.compare_digest(given, self._secret)):
            raise Refusal(403, "the secret token is wrong")
        if not self._ready:
            raise Refusal(503, "not connected to Telegram yet")
        data = await read_json(request, dict[str, Any])
        try:
            update = telegram.Update.de_json(data, self._api)
        except (TypeError, KeyError, ValueError, AttributeError):
            raise Refusal(400, "the body is not a Telegram update") from None
        if update.update_id not in self._seen:
            self._seen.append(update.update_id)
            self._chats.accept(update)
        return web.Response()
