"""A typed method as an HTTP handler, and the OpenAPI description of several, so that the two can't drift apart."""

from collections.abc import Awaitable, Callable
from importlib.metadata import version
from types import UnionType
from typing import Any, get_args, get_type_hints

import msgspec
from aiohttp import web

from otklik.bot.web.wire import Error, json_response, read_json


class Endpoint:
    """POST if the method takes a `body`, GET if not."""

    def __init__(self, path: str, method: Callable[..., Awaitable[Any]]) -> None:
        hints = get_type_hints(method)
        self.path, self.method, self.body = path, method, hints.get("body")
        self.verb = "POST" if self.body else "GET"
        self.result, *self.streams = (
            get_args(hints["return"]) if isinstance(hints["return"], UnionType) else [hints["return"]]
        )

    async def handle(self, request: web.Request) -> web.StreamResponse:
        result = await (self.method(await read_json(request, self.body)) if self.body else self.method())
        return result if isinstance(result, web.StreamResponse) else json_response(result)


def describe(endpoints: list[Endpoint]) -> dict[str, Any]:
    shapes = list(dict.fromkeys([Error, *(shape for each in endpoints for shape in (each.body, each.result) if shape)]))
    schemas, components = msgspec.json.schema_components(shapes, ref_template="#/components/schemas/{name}")
    content = {shape: {"application/json": {"schema": schema}} for shape, schema in zip(shapes, schemas, strict=True)}
    paths = {}
    for each in endpoints:
        stream = {"text/event-stream": {"schema": {"type": "string"}}} if each.streams else {}
        operation = {
            "operationId": each.method.__name__,
            "summary": each.method.__doc__,
            "responses": {
                "200": {"description": "Done", "content": content[each.result] | stream},
                "default": {"description": "Refused, with the reason", "content": content[Error]},
            },
        }
        body = {"requestBody": {"required": True, "content": content[each.body]}} if each.body else {}
        paths[each.path] = {each.verb.lower(): operation | body}
    info = {"title": "Otklik", "version": version("otklik")}
    return {"openapi": "3.1.0", "info": info, "paths": paths, "components": {"schemas": components}}
