"""Choosing a reply, and the channels that ask for one."""

from otklik.bot.bot import Bot
from otklik.bot.messages import Message, Reply

__all__ = ["Bot", "Message", "Reply"]
