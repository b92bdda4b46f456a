"""Who a request is from, and whether they have asked too often."""

import time
from collections import OrderedDict
from collections.abc import Iterable
from functools import lru_cache
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network

from aiohttp import web

from otklik.errors import OtklikError

Address = IPv4Address | IPv6Address

MOST_CLIENTS = 100_000  # remembered at once


@lru_cache(maxsize=4096)
def parse_address(text: str) -> Address | None:
    """Some proxies add a port: 192.0.2.1:5000, [2001:db8::1]:5000."""
    host = text.strip()
    host = (
        host[1:].partition("]")[0] if host.startswith("[") else host.partition(":")[0] if host.count(":") == 1 else host
    )
    try:
        address = ip_address(host)
    except ValueError:
        return None
    return (isinstance(address, IPv6Address) and address.ipv4_mapped) or address


class Proxies:
    def __init__(self, trusted: Iterable[str]) -> None:
        try:
            self._trusted = [ip_network(each, strict=False) for each in trusted]
        except ValueError as error:
            raise OtklikError(f"web.trusted_proxies: {error}") from None

    def client(self, request: web.Request) -> Address:
        """Each trusted proxy vouches for the hop before it. The client may have written what is further left."""
        address = parse_address(request.remote or "") or IPv4Address(0)
        hops = ",".join(request.headers.getall("X-Forwarded-For", ())).split(",")
        while hops and any(address in network for network in self._trusted):
            if (earlier := parse_address(hops.pop()[:64])) is None:
                break
            address = earlier
        return address


class RateLimit:
    """A client may spend a minute's requests at once, and earns them back evenly."""

    def __init__(self, per_minute: int) -> None:
        self._cost = 60 / per_minute if per_minute else 0
        self._paid_until: OrderedDict[bytes, float] = OrderedDict()

    def seconds_to_wait(self, address: Address) -> float:
        """0 if the request may go ahead, in which case it is counted."""
        if not self._cost:
            return 0
        client, now = address.packed[:8], time.monotonic()  # one IPv6 subscriber has a whole /64
        debt = max(self._paid_until.get(client, now) - now, 0) + self._cost
        if debt > 60.001:
            return debt - 60
        self._paid_until[client] = now + debt
        self._paid_until.move_to_end(client)
        while len(self._paid_until) > MOST_CLIENTS or next(iter(self._paid_until.values())) < now:
            self._paid_until.popitem(last=False)
        return 0
