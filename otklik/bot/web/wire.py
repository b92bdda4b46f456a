"""JSON in and out, and refusals that give their reason."""

import asyncio
from typing import Annotated, TypeVar

import msgspec
from aiohttp import web
from msgspec import Meta, Struct

from otklik.bot.bot import LONGEST_MESSAGE
from otklik.text import clean

T = TypeVar("T")

BODY_SECONDS = 10

Token = Annotated[str, Meta(max_length=200, pattern=r"^[ -~]*$")]


class ErrorDetail(Struct):
    message: str
    type: str


class Error(Struct):
    """In the shape that OpenAI's clients expect."""

    error: ErrorDetail


class Refusal(Exception):
    def __init__(self, status: int, reason: str, headers: dict[str, str] | None = None) -> None:
        super().__init__(reason)
        self.status, self.headers = status, headers

    def response(self) -> web.Response:
        kind = "invalid_request_error" if self.status < 500 else "server_error"
        response = json_response(Error(ErrorDetail(str(self), kind)), self.status)
        response.headers.update(self.headers or {})
        return response


def json_response(value: object, status: int = 200) -> web.Response:
    return web.Response(
        body=msgspec.json.encode(value), status=status, content_type="application/json", charset="utf-8"
    )


async def read_json(request: web.Request, shape: type[T]) -> T:
    too_large = Refusal(413, f"the body is over {request.client_max_size:,} bytes")
    if (request.content_length or 0) > request.client_max_size:
        raise too_large
    if request.headers.get("Content-Encoding", "identity") != "identity":
        raise Refusal(415, "send the body uncompressed")
    try:
        async with asyncio.timeout(BODY_SECONDS):
            return msgspec.json.decode((await request.read()).removeprefix(b"\xef\xbb\xbf"), type=shape)
    except web.HTTPRequestEntityTooLarge:
        raise too_large from None
    except (TimeoutError, ConnectionError, web.RequestPayloadError):
        raise Refusal(408, "the body didn't arrive whole") from None
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        raise Refusal(400, f"the body is not the JSON in UTF-8 that was expected: {str(error)[:200]}") from None


def checked_text(text: str) -> str:
    if len(text) > LONGEST_MESSAGE:
        raise Refusal(413, f"the message is over {LONGEST_MESSAGE:,} characters")
    if not clean(text):
        raise Refusal(400, "the message is empty")
    return text
