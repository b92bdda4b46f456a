"""Otklik: a Russian chatbot that picks its replies instead of generating them."""

from typing import TYPE_CHECKING

from otklik.errors import OtklikError

if TYPE_CHECKING:
    from otklik.bot import Bot, Message, Reply

__all__ = ["Bot", "Message", "OtklikError", "Reply"]


def __getattr__(name: str) -> object:
    # Imported on first use, so that `otklik --help` and mining workers don't load FAISS and ONNX Runtime.
    if name in __all__:
        from otklik import bot

        return getattr(bot, name)
    raise AttributeError(f"module 'otklik' has no attribute {name!r}")
