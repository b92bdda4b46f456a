"""The widget's script and the demo page, packed once at start."""

import gzip
import hashlib
import json
from pathlib import Path

from aiohttp import web

from otklik.bot.persona import fill
from otklik.settings import Persona, WebSettings

STATIC = Path(__file__).with_name("static")
GREETING = "{Привет|Здравствуйте}! Я {name}. О чём поговорим?"
POLICY = "default-src 'self'; img-src data:; frame-ancestors 'none'; base-uri 'none'"


class Page:
    def __init__(self, text: str, content_type: str) -> None:
        self._body, self._content_type = text.encode(), content_type
        self._packed = gzip.compress(self._body, mtime=0)
        self._tag = f'W/"{hashlib.sha256(self._body).hexdigest()[:16]}"'

    async def handle(self, request: web.Request) -> web.Response:
        headers = {"ETag": self._tag, "Cache-Control": "max-age=300", "Vary": "Accept-Encoding"}
        if self._tag in request.headers.get("If-None-Match", ""):
            return web.Response(status=304, headers=headers)
        packed = "gzip" in request.headers.get("Accept-Encoding", "")
        headers |= {"Content-Security-Policy": POLICY, "Cross-Origin-Resource-Policy": "cross-origin"}
        headers |= {"Content-Encoding": "gzip"} if packed else {}
        body = self._packed if packed else self._body
        return web.Response(body=body, headers=headers, content_type=self._content_type, charset="utf-8")


def pages(settings: WebSettings, persona: Persona) -> dict[str, Page]:
    def source(name: str) -> str:
        return (STATIC / name).read_text("utf-8")

    built_in = {
        "title": settings.title or persona.name,
        "greeting": settings.greeting or fill(GREETING, persona),
        "color": settings.color,
        "css": source("widget.css"),
    }
    return {
        "/": Page(source("demo.html"), "text/html"),
        "/demo.css": Page(source("demo.css"), "text/css"),
        "/demo.js": Page(source("demo.js"), "text/javascript"),
        "/widget.js": Page(source("widget.js").replace("BUILT_IN", json.dumps(built_in), 1), "text/javascript"),
    }
