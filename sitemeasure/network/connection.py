"""The crawl's HTTP session: its trust, proxy, cookies and limits."""

import asyncio
import os
import socket
import ssl
import urllib.request
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property

import aiohttp
from scrapy.http import Response
from scrapy.settings import BaseSettings
from yarl import URL

from analysis.errors import UsageError
from analysis.web import responses
from sitemeasure.network import bodies
from sitemeasure.network.addresses import GuardedResolver
from sitemeasure.network.failures import (
    BadCertificate,
    BadResponse,
    CannotConnect,
    HostNotFound,
    NoAnswer,
    TimedOut,
)
from sitemeasure.options import CrawlOptions

CONNECT_TIMEOUT = 15
MAX_HEADER_BYTES = 2**16


class Connection:
    def __init__(self, site_host: str, options: CrawlOptions, settings: BaseSettings) -> None:
        self._ca_file = options.ca_file
        if self._ca_file:
            _ = self._tls  # a bad file is bad usage, to be told before anything is fetched
        self._proxies = _proxies(site_host, options.proxy)
        self.resolver = GuardedResolver(site_host, (url.host for url in self._proxies.values()))
        self._limit = settings.getint("DOWNLOAD_MAXSIZE")
        self._timeout = settings.getfloat("DOWNLOAD_TIMEOUT")
        self._session = aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(resolver=self.resolver, limit=0, ttl_dns_cache=300),
            # This jar, unlike Scrapy's, downloads no public suffix list.
            cookie_jar=aiohttp.CookieJar(unsafe=True, quote_cookie=False),
            headers={
                "User-Agent": settings["USER_AGENT"],
                "Accept": "text/html,application/xhtml+xml,*/*;q=0.8",
                "Accept-Encoding": "gzip",
            },
            timeout=aiohttp.ClientTimeout(sock_connect=min(CONNECT_TIMEOUT, self._timeout / 2)),
            auto_decompress=False,
            max_line_size=MAX_HEADER_BYTES,
            max_field_size=MAX_HEADER_BYTES,
        )

    @property
    def has_cookies(self) -> bool:
        return len(self._session.cookie_jar) > 0

    async def get(self, url: str, headers: list[tuple[str, str]], *, any_type: bool) -> Response:
        """One request, no redirect followed. Only a 2xx body is read, and as a rule only HTML."""
        with self._named_failures():
            address = URL(url, encoded=True)
            async with asyncio.timeout(self._timeout):
                await self.resolver.check(address.raw_host or "")
                async with self._session.get(
                    address,
                    headers=headers,
                    allow_redirects=False,
                    proxy=self._proxies.get(address.scheme),
                    ssl=self._tls if self._ca_file else True,
                ) as answer:
                    body = await self._read(answer, any_type) if answer.status // 100 == 2 else b""
        return Response(url, answer.status, answer.raw_headers, body)

    async def close(self) -> None:
        await self._session.close()

    async def _read(self, answer: aiohttp.ClientResponse, any_type: bool) -> bytes:
        media = responses.media_type(answer.headers.get("Content-Type", ""))
        if not (any_type or responses.may_be_html(media)):
            return b""
        coding = answer.headers.get("Content-Encoding", "")
        must_be_html = not (any_type or coding)
        body = bytearray()
        while chunk := await answer.content.readany():
            body += chunk
            if must_be_html and len(body) >= responses.SNIFF_BYTES:
                if not responses.is_html(media, head := bytes(body[: responses.SNIFF_BYTES])):
                    return head
                must_be_html = False
            if len(body) > self._limit:
                body.clear()  # which the error's traceback would keep in memory
                raise bodies.too_large(self._limit)
        return bodies.decode_content(bytes(body), coding, self._limit)

    @cached_property
    def _tls(self) -> ssl.SSLContext:
        context = ssl.create_default_context()
        try:
            context.load_verify_locations(self._ca_file)
        except OSError as error:
            raise UsageError(
                f"Cannot read certificates from {self._ca_file}: {error.strerror}. Name a PEM file."
            ) from None
        return context

    @contextmanager
    def _named_failures(self) -> Iterator[None]:
        # No message of aiohttp's own is passed on: some quote the proxy's password.
        try:
            yield
        except aiohttp.ClientConnectorCertificateError as error:
            cause = getattr(error.certificate_error, "verify_message", "not trusted")
            raise BadCertificate(f"bad certificate: {cause.rstrip('.')}") from error
        except aiohttp.ClientProxyConnectionError as error:
            raise NoAnswer("cannot connect to the proxy") from error
        except aiohttp.ClientHttpProxyError as error:
            raise CannotConnect(f"the proxy answered {error.status}") from error
        except aiohttp.ClientConnectorError as error:
            raise _connect_failure(error.os_error) from error
        except aiohttp.ConnectionTimeoutError as error:
            raise CannotConnect("connection timed out") from error
        except TimeoutError as error:
            raise TimedOut(f"timeout after {self._timeout:g} s") from error
        except aiohttp.ClientPayloadError as error:
            raise NoAnswer("body is cut off") from error
        except aiohttp.ClientResponseError as error:
            raise NoAnswer("malformed response") from error
        except (aiohttp.ClientError, OSError) as error:
            raise NoAnswer("connection lost") from error
        except ValueError as error:
            raise BadResponse("URL cannot be requested") from error


def _connect_failure(error: OSError) -> NoAnswer:
    if isinstance(error, socket.gaierror):
        return HostNotFound("host name not found")
    if isinstance(error, ssl.SSLError):
        return CannotConnect("TLS handshake failed")
    return CannotConnect(os.strerror(error.errno).lower() if error.errno else "cannot connect")


def _proxies(site_host: str, proxy: str) -> dict[str, URL]:
    """By scheme: the proxy asked for, or else the environment's."""
    if proxy:
        named = {"http": proxy, "https": proxy}
    else:
        named = {} if urllib.request.proxy_bypass(site_host) else urllib.request.getproxies()
    try:
        return {
            scheme: URL(address if "://" in address else f"http://{address}")
            for scheme in ("http", "https")
            if (address := named.get(scheme))
        }
    except ValueError:
        raise UsageError("The proxy is no URL. Write it as http://HOST:PORT.") from None
