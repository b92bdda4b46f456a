"""Which web pages may call the API."""

from collections.abc import Iterable

from yarl import URL

from otklik.bot.web.clients import parse_address
from otklik.errors import OtklikError


class Origins:
    def __init__(self, allowed: Iterable[str]) -> None:
        self._any = "*" in allowed
        self._allowed = set()
        for each in set(allowed) - {"*"}:
            if (origin := _parse(each if "://" in each else f"https://{each}")) is None:
                raise OtklikError(f"web.origins: {each!r} should look like https://example.org")
            self._allowed.add(str(origin))

    def allow(self, header: str, host: str) -> bool:
        """Listed sites, pages on the caller's own machine, and this server's own."""
        if self._any:
            return True
        if (origin := _parse(header)) is None:
            return False
        address = parse_address(origin.host or "")
        if str(origin) in self._allowed or origin.host == "localhost" or (address and address.is_loopback):
            return True
        # A plain-http name could be a stranger's, pointed at this server to read a private bot (DNS rebinding).
        return header.partition("://")[2] == host and (origin.scheme == "https" or address is not None)


def _parse(text: str) -> URL | None:
    """As a browser writes it: lower case, punycode, no path and no default port."""
    try:
        origin = URL(text).origin()
        return origin if origin.scheme in ("http", "https") and origin.host and "*" not in origin.host else None
    except ValueError:
        return None
