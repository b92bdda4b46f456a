"""What every request passes through: origins, the rate limit, errors as JSON, and metrics."""

import logging
import math
import time

from aiohttp import web
from aiohttp.typedefs import Handler, Middleware
from sqlalchemy.exc import DBAPIError

from otklik.bot import metrics
from otklik.bot.batching import Overloaded
from otklik.bot.web.clients import Proxies, RateLimit
from otklik.bot.web.origins import Origins
from otklik.bot.web.wire import Refusal
from otklik.database import first_line
from otklik.errors import OtklikError, is_disk_full
from otklik.settings import WebSettings

GUARDED = ("/api/", "/v1/")

log = logging.getLogger(__name__)


def make_gate(settings: WebSettings, proxies: Proxies) -> Middleware:
    origins, limit = Origins(settings.origins), RateLimit(settings.rate_limit)

    async def guard(request: web.Request, handler: Handler, headers: dict[str, str]) -> web.StreamResponse:
        headers |= {"Vary": "Origin", "Cache-Control": "no-store"}
        if (origin := request.headers.get("Origin")) is not None:
            if not (origin.isascii() and origins.allow(origin, request.host)):
                raise Refusal(403, "this site may not use the bot; its owner can add it to web.origins in otklik.toml")
            headers |= {"Access-Control-Allow-Origin": origin, "Access-Control-Expose-Headers": "Retry-After"}
        if request.method == "OPTIONS":  # no cookies are involved, so any header is harmless
            headers |= {"Access-Control-Allow-Headers": "*, Authorization", "Access-Control-Max-Age": "7200"}
            return web.Response(status=204, headers={"Access-Control-Allow-Methods": "GET, POST"})
        if wait := math.ceil(limit.seconds_to_wait(proxies.client(request))):
            raise Refusal(429, f"over {settings.rate_limit} requests a minute", {"Retry-After": str(wait)})
        return await handler(request)

    @web.middleware
    async def gate(request: web.Request, handler: Handler) -> web.StreamResponse:
        start, headers = time.perf_counter(), {"X-Content-Type-Options": "nosniff"}
        try:
            response = await (
                guard(request, handler, headers) if request.path.startswith(GUARDED) else handler(request)
            )
        except Exception as error:
            response = _refusal(error).response()
        response.headers.update(headers)
        resource = request.match_info.route.resource
        route = resource.canonical if resource else "other"
        metrics.requests.labels(route, response.status).inc()
        metrics.request_seconds.labels(route).observe(time.perf_counter() - start)
        return response

    return gate


def _refusal(error: Exception) -> Refusal:
    if isinstance(error, Refusal):
        return error
    if isinstance(error, web.HTTPException):
        allowed = {"Allow": error.headers["Allow"]} if "Allow" in error.headers else None
        return Refusal(error.status, f"{error.reason.lower()}; /openapi.json describes the API", allowed)
    if isinstance(error, DBAPIError):
        log.error("The database failed: %s", first_line(error))
    elif isinstance(error, OtklikError) or is_disk_full(error):
        log.error("%s", error)
    elif not isinstance(error, Overloaded):
        log.error("A request failed", exc_info=error)
        return Refusal(500, "the server failed; its log has the cause")
    return Refusal(503, "the bot can't answer just now; try again", {"Retry-After": "2"})
