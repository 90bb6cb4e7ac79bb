"""A public site must not be able to point the crawler at a private network."""

import asyncio
import socket
import time
from ipaddress import ip_address
from typing import Self

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured
from scrapy.utils.httpobj import urlparse_cached

from analysis.web.responses import BadResponse

_KEPT_SECONDS = 300

Addresses = list[tuple[str, int]]


class AddressMiddleware:
    """Looks up each host, refuses a private one unless the site is private too, and pins it."""

    def __init__(self, site_host: str) -> None:
        self._site_host = site_host
        self._known: dict[tuple[str, int], tuple[float, Addresses]] = {}
        self._site_is_private: bool | None = None

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        if not (site_host := crawler.settings["SITE_HOST"]):
            raise NotConfigured
        return cls(site_host)

    async def process_request(self, request: Request) -> None:
        url = urlparse_cached(request)
        if url.scheme in {"http", "https"} and url.hostname:
            port = url.port or (443 if url.scheme == "https" else 80)
            request.meta["addresses"] = await self.allowed_addresses(url.hostname, port)

    async def allowed_addresses(self, host: str, port: int) -> Addresses:
        """Empty for a name that only a proxy may know."""
        addresses = await self._look_up(host, port)
        if host != self._site_host and _any_private(addresses) and not await self.site_is_private():
            raise BadResponse("leads from a public site to a private address")
        return addresses

    async def site_is_private(self) -> bool:
        if self._site_is_private is None:
            self._site_is_private = _any_private(await self._look_up(self._site_host, 80))
        return self._site_is_private

    async def _look_up(self, host: str, port: int) -> Addresses:
        expires, addresses = self._known.get((host, port), (0, []))
        if time.monotonic() > expires:
            try:
                found = await asyncio.to_thread(
                    socket.getaddrinfo, host, port, 0, socket.SOCK_STREAM
                )
            except (OSError, UnicodeError):
                return []
            addresses = [(str(address[0]), int(address[1])) for *_, address in found]
            self._known[host, port] = time.monotonic() + _KEPT_SECONDS, addresses
        return addresses


def _any_private(addresses: Addresses) -> bool:
    return not all(ip_address(host).is_global for host, _ in addresses)
