"""The web server's routes."""

import asyncio
import json

from aiohttp import web
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest

from otklik.bot import metrics
from otklik.bot.batching import Batcher
from otklik.bot.bot import Bot
from otklik.bot.web.admin.routes import admin_routes
from otklik.bot.web.api import Api, Done
from otklik.bot.web.clients import Proxies
from otklik.bot.web.endpoints import Endpoint, describe
from otklik.bot.web.gate import make_gate
from otklik.bot.web.openai_api import MODEL, OpenAiApi
from otklik.bot.web.pages import Page, pages
from otklik.bot.web.sessions import Sessions
from otklik.bot.web.wire import Refusal
from otklik.database import quick_rows, signing_key


def make_app(bot: Bot, batcher: Batcher) -> web.Application:
    settings = bot.home.settings
    proxies = Proxies(settings.web.trusted_proxies)
    api, openai = Api(bot, batcher, Sessions(signing_key(bot.engine))), OpenAiApi(bot, batcher)

    async def health() -> Done:
        """Answer 200 when the bot is ready and its database answers."""
        await asyncio.to_thread(quick_rows, bot.engine, "SELECT 1")
        return Done()

    async def report_metrics(request: web.Request) -> web.Response:
        if proxies.client(request).is_global:
            raise Refusal(403, "metrics are for this machine and private networks")
        return web.Response(body=generate_latest(metrics.registry), headers={"Content-Type": CONTENT_TYPE_LATEST})

    endpoints = [
        Endpoint("/api/chat", api.chat),
        Endpoint("/api/reset", api.reset),
        Endpoint("/api/forget", api.forget),
        Endpoint("/api/feedback", api.feedback),
        Endpoint("/v1/chat/completions", openai.completions),
        Endpoint("/v1/models", openai.models),
        Endpoint(f"/v1/models/{MODEL}", openai.model),
        Endpoint("/healthz", health),
    ]
    static = pages(settings.web, bot.persona) | {
        "/openapi.json": Page(json.dumps(describe(endpoints)), "application/json")
    }
    app = web.Application(middlewares=[make_gate(settings.web, proxies)], client_max_size=settings.web.max_body)
    app.add_routes(web.route(each.verb, each.path, each.handle) for each in endpoints)
    app.add_routes(
        [web.get("/metrics", report_metrics), *(web.get(path, page.handle) for path, page in static.items())]
    )
    app.add_routes(admin_routes(bot))
    return app
