"""The page's files and its API, behind the home's secret.

The secret travels in a header that the page's own script sets. There is no cookie, so another site has nothing to ride
on, and no origin is ever allowed to read an answer.
"""

import hmac
from pathlib import Path

from aiohttp import web
from aiohttp.typedefs import Handler

from otklik.bot.bot import Bot
from otklik.bot.web.admin.api import AdminApi
from otklik.bot.web.endpoints import Endpoint
from otklik.bot.web.pages import Page
from otklik.bot.web.wire import Refusal

STATIC = Path(__file__).with_name("static")
LARGEST_BODY = 16 << 20
_TYPES = {".css": "text/css", ".js": "text/javascript"}


def admin_routes(bot: Bot) -> list[web.RouteDef]:
    def for_the_owner(handler: Handler) -> Handler:
        async def handle(request: web.Request) -> web.StreamResponse:
            given = request.headers.get("Authorization", "").removeprefix("Bearer ")
            if not hmac.compare_digest(given.encode(errors="replace"), bot.home.admin_secret().encode()):
                raise Refusal(401, "the secret is wrong; `otklik admin` prints the page's address with it")
            if request.headers.get("Sec-Fetch-Site", "same-origin") != "same-origin":
                raise Refusal(403, "only the owner's page may call this")
            response = await handler(request.clone(client_max_size=LARGEST_BODY))
            response.headers["Cache-Control"] = "no-store"
            return response

        return handle

    api = AdminApi(bot)
    calls = (api.inbox, api.dismiss, api.topics, api.teach, api.edit, api.upload, api.download, api.conversations)
    endpoints = [
        Endpoint(f"/admin/api/{call.__name__}", call) for call in (*calls, api.why, api.ban, api.bases, api.days)
    ]
    files = {f"/admin/{path.name}": (path, _TYPES[path.suffix]) for path in STATIC.iterdir() if path.suffix in _TYPES}
    files["/admin"] = STATIC / "index.html", "text/html"

    async def without_slash(request: web.Request) -> web.Response:
        return web.Response(status=308, headers={"Location": "../admin"})

    return [
        *(web.route(each.verb, each.path, for_the_owner(each.handle)) for each in endpoints),
        *(web.get(url, Page(path.read_text("utf-8"), kind).handle) for url, (path, kind) in files.items()),
        web.get("/admin/", without_slash),
    ]
