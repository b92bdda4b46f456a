"""The options of a clarifying question as buttons. Pressing one is like sending its text in reply."""

from collections.abc import Sequence
from datetime import UTC, datetime

from telegram import CallbackQuery, InlineKeyboardButton, InlineKeyboardMarkup, Message


def keyboard(options: Sequence[str]) -> InlineKeyboardMarkup | None:
    """A button's data holds only 64 bytes, so it is the option's number."""
    buttons = [InlineKeyboardButton(text, callback_data=str(number)) for number, text in enumerate(options)]
    return InlineKeyboardMarkup.from_column(buttons) if buttons else None


def as_message(query: CallbackQuery) -> Message | None:
    """None if the question is too old for Telegram to give it."""
    if not isinstance(asked := query.message, Message) or not asked.reply_markup:
        return None
    texts = {button.callback_data: button.text for row in asked.reply_markup.inline_keyboard for button in row}
    if query.data not in texts:
        return None
    return Message(
        asked.message_id,
        datetime.now(UTC),
        asked.chat,
        from_user=query.from_user,
        text=texts[query.data],
        reply_to_message=asked,
        message_thread_id=asked.message_thread_id,
        is_topic_message=asked.is_topic_message,
    )
