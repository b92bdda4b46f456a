"""A task for each active chat: chats run side by side, and each in order."""

import asyncio
import logging
import time
from collections import deque
from collections.abc import Coroutine
from contextlib import AsyncExitStack, suppress
from functools import partial

import telegram
from sqlalchemy.exc import DBAPIError
from telegram.error import ChatMigrated, Forbidden, TelegramError

from otklik.bot.batching import Overloaded
from otklik.bot.persona import fill
from otklik.bot.telegram import buttons, phrases, sending
from otklik.bot.telegram.addressing import Incoming, understand
from otklik.bot.telegram.calls import persist
from otklik.bot.telegram.responder import ORDERS, Answer, Responder
from otklik.bot.telegram.sending import Quota
from otklik.database import first_line
from otklik.settings import Persona

STALE_SECONDS = 120  # an older message gets no answer
MOST_WAITING = 100  # in one chat; more than it could be sent in that time

log = logging.getLogger(__name__)


class _Chat:
    def __init__(self, chat: telegram.Chat) -> None:
        self.waiting: deque[telegram.Message] = deque()
        self.woken = asyncio.Event()
        self.last_album: str | None = None
        self.quotas = [Quota(*sending.IN_A_CHAT)]
        if chat.type != chat.PRIVATE:
            self.quotas.append(Quota(*sending.IN_A_GROUP))


class Chats:
    def __init__(self, api: telegram.Bot, responder: Responder, persona: Persona) -> None:
        self._api, self._responder, self._persona = api, responder, persona
        self._active: dict[int, _Chat] = {}
        self._tasks: set[asyncio.Task[None]] = set()
        self._overall = Quota(*sending.IN_ALL)
        self._closing = False

    def accept(self, update: telegram.Update) -> None:
        if query := update.callback_query:
            self._start(self._acknowledge(query))
        if not (message := buttons.as_message(query) if query else update.message):  # an edit, a channel's post
            return
        if not (chat := self._active.get(message.chat.id)):
            chat = self._active[message.chat.id] = _Chat(message.chat)
            self._start(self._run(message.chat.id, chat))
        if len(chat.waiting) < MOST_WAITING * (5 if (message.text or "").startswith("/") else 1):
            chat.waiting.append(message)
            chat.woken.set()

    async def close(self, seconds: float) -> None:
        """Finish what has been accepted."""
        self._closing = True
        for chat in self._active.values():
            chat.woken.set()
        with suppress(TimeoutError):
            await asyncio.wait_for(asyncio.gather(*self._tasks), seconds)

    def _start(self, work: Coroutine[None, None, None]) -> None:
        self._tasks.add(task := asyncio.create_task(work))
        task.add_done_callback(self._tasks.discard)

    async def _acknowledge(self, query: telegram.CallbackQuery) -> None:
        with suppress(TelegramError):  # it only stops the button's spinner
            await self._api.answer_callback_query(query.id)

    async def _run(self, chat_id: int, chat: _Chat) -> None:
        """It stays until its quotas are fresh again, so that the next task can start with new ones."""
        while True:
            while chat.waiting:
                try:
                    await self._handle(chat, chat.waiting.popleft())
                except Forbidden:
                    log.info("Telegram: a chat has blocked or removed the bot")
                except (TelegramError, Overloaded) as error:
                    log.warning("Telegram: a message went unanswered: %r", error)
                except DBAPIError as error:
                    log.error("The database failed: %s", first_line(error))
                except Exception:
                    log.exception("Telegram: a message went unanswered")
            if self._closing or not (rest := max(quota.seconds_until_fresh for quota in chat.quotas)):
                del self._active[chat_id]
                return
            chat.woken.clear()
            with suppress(TimeoutError):
                await asyncio.wait_for(chat.woken.wait(), rest)

    async def _handle(self, chat: _Chat, message: telegram.Message) -> None:
        if message.migrate_to_chat_id or message.migrate_from_chat_id:
            old, new = message.migrate_from_chat_id or message.chat.id, message.migrate_to_chat_id or message.chat.id
            await self._responder.migrate(old, new)
        if not (incoming := understand(message, self._api.bot, self._persona.name)):
            return
        if message.media_group_id and message.media_group_id == chat.last_album and not incoming.text:
            return  # an album arrives as a message for each photo
        chat.last_album = message.media_group_id
        stale = time.time() - message.date.timestamp() > STALE_SECONDS
        if stale and incoming.command not in ORDERS:
            return
        try:
            answer = await self._responder.answer(incoming)
        except (DBAPIError, TelegramError):
            if incoming.addressed or incoming.command:  # above all, /forget must not seem to have worked
                await self._send(chat, incoming, Answer(fill(phrases.FAILED, self._persona)))
            raise
        if answer and not stale:
            await self._send(chat, incoming, answer)

    async def _send(self, chat: _Chat, incoming: Incoming, answer: Answer) -> None:
        chat_id, quoting = incoming.message.chat.id, None
        if not incoming.private:
            quoting = telegram.ReplyParameters(incoming.message.message_id, allow_sending_without_reply=True)

        async def send(part: str) -> None:
            async with AsyncExitStack() as spent:
                for quota in (*chat.quotas, self._overall):
                    await spent.enter_async_context(quota.spend())
                # No parse mode, so that nothing in a reply is taken for markup.
                await self._api.send_message(
                    chat_id,
                    part,
                    message_thread_id=incoming.topic,
                    reply_parameters=quoting,
                    reply_markup=buttons.keyboard(answer.options),
                )

        for part in sending.split(answer.text):
            try:
                await persist(partial(send, part), STALE_SECONDS)
            except ChatMigrated as migration:
                await self._responder.migrate(chat_id, migration.new_chat_id)
                chat_id, quoting = migration.new_chat_id, None
                await persist(partial(send, part), STALE_SECONDS)
