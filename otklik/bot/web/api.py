"""The widget's API: chat, reset, forget and feedback."""

import asyncio
from typing import Annotated, Literal

from msgspec import Meta, Struct

from otklik.bot import metrics
from otklik.bot.batching import Batcher
from otklik.bot.bot import Bot
from otklik.bot.messages import Kind, Message
from otklik.bot.web.characters import offered
from otklik.bot.web.sessions import Sessions
from otklik.bot.web.wire import Refusal, Token, checked_text


class ChatRequest(Struct):
    text: str
    session: Token | None = None
    character: Annotated[str, Meta(max_length=200)] | None = None


class ChatResponse(Struct):
    text: str
    kind: Kind
    session: str
    id: str
    options: tuple[str, ...]  # of a clarifying question: send one as the next message


class SessionRequest(Struct):
    session: Token


class FeedbackRequest(SessionRequest):
    rating: Literal["up", "down"] | None
    id: Token | None = None


class Done(Struct):
    ok: bool = True


class Api:
    """A method's docstring and annotations are its entry in the OpenAPI description."""

    def __init__(self, bot: Bot, batcher: Batcher, sessions: Sessions) -> None:
        self._bot, self._batcher, self._history, self._sessions = bot, batcher, bot.history, sessions

    async def chat(self, body: ChatRequest) -> ChatResponse:
        """Reply to a message. Without a session that this server issued, start one; send it back with the next."""
        text, session = checked_text(body.text), body.session or ""
        if (chat := self._sessions.chat(session)) is None:
            chat = self._chat(session := self._sessions.issue())
        reply = await self._batcher.reply(Message(text, chat, character=await offered(self._bot, body.character)))
        metrics.replies.labels("web", reply.kind).inc()
        return ChatResponse(reply.text, reply.kind, session, reply.id, reply.options)

    async def reset(self, body: SessionRequest) -> Done:
        """Start the conversation afresh. What was said stays stored until it expires."""
        self._history.reset(self._chat(body.session))
        return Done()

    async def forget(self, body: SessionRequest) -> Done:
        """Erase everything stored for the session."""
        await asyncio.to_thread(self._history.forget, chat=self._chat(body.session))
        return Done()

    async def feedback(self, body: FeedbackRequest) -> Done:
        """Rate the reply with this id, or else the last one. A null rating takes it back."""
        rating: Literal[1, -1] | None = None if body.rating is None else 1 if body.rating == "up" else -1
        if not await asyncio.to_thread(self._history.rate, self._chat(body.session), body.id, rating):
            raise Refusal(404, "this session has had no such reply")
        metrics.ratings.labels(body.rating or "none").inc()
        return Done()

    def _chat(self, session: str) -> str:
        if (chat := self._sessions.chat(session)) is None:
            raise Refusal(404, "this server issued no such session")
        return chat
