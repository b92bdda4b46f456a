"""Which characters a visitor may ask for."""

import asyncio

from otklik.bot.bot import Bot
from otklik.bot.characters import UnknownCharacter
from otklik.bot.web.wire import Refusal


async def offered(bot: Bot, character: str | None) -> str | None:
    """A real person who isn't listed in the settings gets the same answer as a name that nobody has."""
    try:
        if not character or (await asyncio.to_thread(bot.speaker, character)).public:
            return character or None
    except UnknownCharacter:
        pass
    raise Refusal(404, "this server has no such character")
