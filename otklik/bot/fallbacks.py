"""What the bot says when nothing fits."""

from zlib import crc32

from otklik.bot.conversation import Conversation
from otklik.bot.messages import Reply
from otklik.bot.persona import fill
from otklik.settings import Persona

FALLBACKS = (
    "Тут я не найдусь с ответом. {Расскажешь|Расскажете} подробнее?",
    "Кажется, я не совсем {поняла/понял}. {Скажи|Скажите}, пожалуйста, другими словами.",
    "Об этом я почти ничего не знаю, но с интересом послушаю.",
    "Хм, {ты меня озадачиваешь|вы меня озадачили}. Можно чуть проще?",
    "Честно говоря, не знаю, что на это сказать.",
    "Вот тут я пас. Может, поговорим о книгах или о кино?",
    "Не хочу отвечать невпопад. Что {ты имеешь|вы имеете} в виду?",
    "На это у меня слов пока не припасено. А что ещё у {тебя|вас} нового?",
    "Боюсь, в этой теме я не {сильна/силён}.",
    "Что-то я {потеряла/потерял} нить. {Давай|Давайте} зайдём с другой стороны?",
    "Мне такое ещё не встречалось. {Объяснишь|Объясните}?",
    "Подходящего ответа у меня нет, а выдумывать не хочется.",
)


def fallback(conversation: Conversation, persona: Persona) -> Reply:
    """One that this chat hasn't had, or else the one that it had longest ago."""
    first = crc32(conversation.message.encode()) % len(FALLBACKS)
    template = min(FALLBACKS[first:] + FALLBACKS[:first], key=lambda each: conversation.last_said(fill(each, persona)))
    return Reply(fill(template, persona), f"fallback:{crc32(template.encode()):08x}", 0.0, "fallback", "fallback")
