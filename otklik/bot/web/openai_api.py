"""The part of OpenAI's API that chat front ends and game plug-ins use. It stores nothing: they send the history."""

import time
from typing import Annotated, Literal
from uuid import uuid4

import msgspec
from aiohttp import web
from msgspec import Meta, Struct, field

from otklik.bot import metrics
from otklik.bot.batching import Batcher
from otklik.bot.bot import Bot
from otklik.bot.messages import Message
from otklik.bot.web.characters import offered
from otklik.bot.web.wire import Refusal, checked_text

MODEL = "otklik"


class ContentPart(Struct):
    text: str = ""  # parts of other types have none


class Turn(Struct):
    role: str
    content: str | list[ContentPart] | None = None


class StreamOptions(Struct):
    include_usage: bool | None = False


class CompletionRequest(Struct):
    """The model "otklik:NAME" is a character. Other models, and fields such as `temperature`, are ignored."""

    messages: Annotated[list[Turn], Meta(min_length=1)]
    model: str | None = None
    stream: bool | None = False
    stream_options: StreamOptions | None = None


class Choice(Struct):
    message: Turn
    index: int = 0
    finish_reason: str = "stop"


class Usage(Struct):
    """Counted in words."""

    prompt_tokens: int
    completion_tokens: int
    total_tokens: int


class Completion(Struct):
    choices: list[Choice]
    usage: Usage
    id: str = field(default_factory=lambda: f"chatcmpl-{uuid4().hex}")
    created: int = field(default_factory=lambda: int(time.time()))
    model: str = MODEL
    object: Literal["chat.completion"] = "chat.completion"


class ModelEntry(Struct):
    created: int
    id: str = MODEL
    object: Literal["model"] = "model"
    owned_by: str = MODEL


class ModelList(Struct):
    data: list[ModelEntry]
    object: Literal["list"] = "list"


class OpenAiApi:
    def __init__(self, bot: Bot, batcher: Batcher) -> None:
        self._bot, self._batcher, self._entry = bot, batcher, ModelEntry(int(time.time()))

    async def models(self) -> ModelList:
        """List the one model."""
        return ModelList([self._entry])

    async def model(self) -> ModelEntry:
        """Describe the one model."""
        return self._entry

    async def completions(self, body: CompletionRequest) -> Completion | web.Response:
        """Reply to the last user message, ignoring system ones. With `stream`, as server-sent events."""
        spoken = [turn for turn in body.messages if turn.role in ("user", "assistant")]
        while spoken and spoken[-1].role != "user":
            spoken.pop()
        if not spoken:
            raise Refusal(400, "messages has none with the role 'user'")
        *history, text = map(_text, spoken)
        model, _, name = (body.model or "").partition(":")
        character = await offered(self._bot, name if model == MODEL and name else None)
        reply = await self._batcher.reply(Message(checked_text(text), history=history, character=character))
        metrics.replies.labels("openai", reply.kind).inc()
        asked, answered = sum(len(turn.split()) for turn in (*history, text)), len(reply.text.split())
        completion = Completion([Choice(Turn("assistant", reply.text))], Usage(asked, answered, asked + answered))
        if body.stream:
            return _as_stream(completion, with_usage=bool(body.stream_options and body.stream_options.include_usage))
        return completion


def _text(turn: Turn) -> str:
    return " ".join(part.text for part in turn.content) if isinstance(turn.content, list) else turn.content or ""


def _as_stream(completion: Completion, with_usage: bool) -> web.Response:
    """The reply is whole from the start, so its events are sent at once."""
    head = {"id": completion.id, "object": "chat.completion.chunk", "created": completion.created, "model": MODEL}
    steps: list[tuple[object, str | None]] = [(completion.choices[0].message, None), ({}, "stop")]
    chunks = [head | {"choices": [{"index": 0, "delta": delta, "finish_reason": end}]} for delta, end in steps]
    chunks += [head | {"choices": [], "usage": completion.usage}] * with_usage
    events = b"".join(b"data: %b\n\n" % data for data in (*map(msgspec.json.encode, chunks), b"[DONE]"))
    return web.Response(body=events, content_type="text/event-stream", charset="utf-8")
