"""What to say to a Telegram message, if anything."""

import asyncio
import random
import re
from typing import NamedTuple

import telegram
from telegram.constants import ChatMemberStatus

from otklik.bot import metrics
from otklik.bot.batching import Batcher
from otklik.bot.bot import Bot
from otklik.bot.messages import Message
from otklik.bot.persona import fill
from otklik.bot.telegram import groups, phrases
from otklik.bot.telegram.addressing import Incoming, chat_name
from otklik.corpus_tools.removal import forget_sender
from otklik.text import words

ORDERS = frozenset({"forget", "reset", "chance", "mute"})
"""Commands that change something, and so are carried out however late they come."""


class Answer(NamedTuple):
    text: str
    options: tuple[str, ...] = ()


class Responder:
    def __init__(self, bot: Bot, batcher: Batcher, api: telegram.Bot) -> None:
        self._bot, self._batcher, self._api, self._persona = bot, batcher, api, bot.persona

    async def answer(self, incoming: Incoming) -> Answer | None:
        if incoming.command is not None and not (incoming.command == "say" and incoming.text):
            phrase = await self._obey(incoming)
        elif incoming.command or (incoming.addressed and incoming.text.strip("?!., ")):
            return await self._reply(incoming, unasked=False)
        elif incoming.addressed:
            phrase = _about_attachment(incoming.message) if incoming.message.effective_attachment else phrases.LISTENING
        elif words(incoming.text) and 100 * random.random() < await self._chance(incoming):
            return await self._reply(incoming, unasked=True)
        else:
            return None
        return Answer(fill(phrase, self._persona)) if phrase else None

    async def migrate(self, group: int, supergroup: int) -> None:
        await asyncio.to_thread(groups.move, self._bot.engine, group, supergroup)
        await asyncio.to_thread(self._bot.history.rename, chat_name(group), chat_name(supergroup))

    async def _reply(self, incoming: Incoming, unasked: bool) -> Answer | None:
        reply = await self._batcher.reply(
            Message(incoming.text, incoming.chat, sender=incoming.sender, unasked=unasked)
        )
        if unasked and reply.evades:
            return None
        metrics.replies.labels("telegram", reply.kind).inc()
        return Answer(reply.text, reply.options)

    async def _obey(self, incoming: Incoming) -> str | None:
        match incoming.command:
            case "start" | "help" if not incoming.private:
                return phrases.GROUP_HELP
            case "start":
                return phrases.START
            case "help":
                return phrases.PRIVATE_HELP
            case "say":
                return phrases.SAY_WHAT
            case "reset":
                self._bot.history.reset(incoming.chat, incoming.sender)
                return phrases.RESET
            case "forget":
                await asyncio.to_thread(forget_sender, self._bot.engine, incoming.sender)
                await asyncio.to_thread(self._bot.history.forget, sender=incoming.sender)
                return phrases.FORGOTTEN
            case "chance" | "mute":
                return phrases.GROUPS_ONLY if incoming.private else await self._set_chance(incoming)
        return phrases.UNKNOWN_COMMAND if incoming.addressed else None  # in a group, it may be another bot's

    async def _set_chance(self, incoming: Incoming) -> str:
        number = re.fullmatch(
            r"(\d{1,3}(?:[.,]\d{1,3})?) ?%?", "0" if incoming.command == "mute" else incoming.text.strip()
        )
        if not number or (percent := float(number[1].replace(",", "."))) > 100:
            return phrases.CHANCE_NOW % _written(await self._chance(incoming))
        if not await self._from_admin(incoming.message):
            return phrases.ADMINS_ONLY
        await asyncio.to_thread(groups.set_chance, self._bot.engine, incoming.message.chat.id, percent)
        if not percent:
            return phrases.MUTED
        return phrases.CHANCE_SET % _written(percent) + (
            "" if self._api.bot.can_read_all_group_messages else phrases.PRIVACY_MODE
        )

    async def _chance(self, incoming: Incoming) -> float:
        return await asyncio.to_thread(groups.chance, self._bot.engine, incoming.message.chat.id)

    async def _from_admin(self, message: telegram.Message) -> bool:
        if message.sender_chat or not message.from_user:  # only admins can write as the group itself
            return message.sender_chat == message.chat
        member = await self._api.get_chat_member(message.chat.id, message.from_user.id)
        return member.status in (ChatMemberStatus.OWNER, ChatMemberStatus.ADMINISTRATOR)


def _written(percent: float) -> str:
    return f"{percent:g}".replace(".", ",")


def _about_attachment(message: telegram.Message) -> str:
    choices: tuple[str, ...] = phrases.OTHER
    if message.sticker or message.animation:
        choices = phrases.STICKER
    elif message.photo:
        choices = phrases.PHOTO
    elif message.voice or message.video_note:
        choices = phrases.VOICE
    return choices[message.message_id // 2 % len(choices)]  # the bot's own messages take every other id
