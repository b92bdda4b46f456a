"""What a Telegram message is to the bot: whose it is, which conversation it is in, and whether it is meant for it."""

import re
from dataclasses import dataclass

from telegram import Message, User
from telegram.constants import ChatType

from otklik.text import fold

_COMMAND = re.compile(r"/(\w+)(?:@(\w+))?(?:\s+|$)", re.ASCII)


@dataclass(frozen=True)
class Incoming:
    message: Message
    sender: str
    command: str | None
    text: str  # without the command, or the mention or name that called the bot
    addressed: bool

    @property
    def private(self) -> bool:
        return self.message.chat.type == ChatType.PRIVATE

    @property
    def topic(self) -> int | None:
        """Outside forums, a chain of replies has a thread id too, and sending to it fails."""
        return self.message.message_thread_id if self.message.is_topic_message else None

    @property
    def chat(self) -> str:
        return chat_name(self.message.chat.id, self.topic)


def chat_name(chat_id: int, topic: int | None = None) -> str:
    return f"telegram:{chat_id}:{topic}" if topic else f"telegram:{chat_id}"


def understand(message: Message, me: User, name: str) -> Incoming | None:
    """None for what must get no answer: other bots, their commands, a channel's posts and service messages."""
    # An anonymous admin, or a person writing as their channel, has a stand-in bot for `from_user`.
    author = message.sender_chat or message.from_user
    if author is None or message.is_automatic_forward or (isinstance(author, User) and author.is_bot):
        return None
    text, sender = message.text or message.caption or "", f"telegram:{author.id}"
    if not text and not message.effective_attachment:
        return None
    private = message.chat.type == ChatType.PRIVATE
    if command := _COMMAND.match(text):
        if message.forward_origin or (command[2] and command[2].lower() != (me.username or "").lower()):
            return None  # forwarding somebody's /forget is not asking for it
        return Incoming(message, sender, command[1].lower(), text[command.end() :], private or bool(command[2]))

    text, mentions = re.subn(rf"(?<!\w)@{re.escape(me.username or '')}\b[,:]?", "", text, flags=re.IGNORECASE)
    called = re.escape(fold(name)).replace("е", "[её]")
    named = re.search(rf"(?<!\w){called}(?!\w)", text, re.IGNORECASE)
    text = re.sub(rf"^\s*{called}(?!\w)[\s,:!]*|,\s*{called}(?=\W*$)", "", text, flags=re.IGNORECASE)
    earlier = message.reply_to_message
    # In a forum, every message that replies to nothing else replies to the one that opened its topic.
    answers_me = earlier and earlier.from_user and earlier.from_user.id == me.id and not earlier.forum_topic_created
    return Incoming(message, sender, None, text.strip(), bool(private or mentions or named or answers_me))
