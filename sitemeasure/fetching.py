"""The crawl's requests, and plain words for how one failed."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import Any

from scrapy import Request, exceptions
from scrapy.crawler import Crawler
from scrapy.http import Response
from scrapy.http.request import NO_CALLBACK

from analysis.errors import SitemeasureError
from analysis.feed.records import TOO_LARGE, Outcome, UrlRecord
from analysis.web import urls
from analysis.web.reading import now
from analysis.web.responses import Answer, BadResponse
from sitemeasure.credentials import Credentials
from sitemeasure.handlers.http import BadCertificate, CannotConnect, NoAnswer

MOST_REDIRECTS = 20
_HEADERS = {"hop_cookies": "Cookie", "referrer": "Referer"}  # by their key in a request's meta

# The messages of other download handlers may quote a secret, so only their kind is used.
_REASONS: dict[type[BaseException], str] = {
    exceptions.CannotResolveHostError: "host name not found",
    exceptions.DownloadTimeoutError: "timeout",
    exceptions.DownloadCancelledError: TOO_LARGE,
    exceptions.ResponseDataLossError: "body is cut off",
    exceptions.DecompressionError: "compressed body is damaged",
    exceptions.DownloadFailedError: "connection lost",
}


class FetchError(Exception):
    """A request got no whole answer. The message is the reason that the feed records."""

    @classmethod
    def of(cls, cause: BaseException) -> "FetchError":
        if isinstance(cause, exceptions.DownloadConnectionRefusedError):
            cause = CannotConnect("connection refused")
        if isinstance(cause, NoAnswer | BadResponse):
            error = cls(str(cause))
        elif isinstance(cause, exceptions.IgnoreRequest):
            # Scrapy also ignores a body that unpacks to more than the limit.
            error = cls(TOO_LARGE) if cause.__cause__ else Ignored()
        else:
            reasons = (reason for kind, reason in _REASONS.items() if isinstance(cause, kind))
            error = cls(next(reasons, type(cause).__name__))
        error.__cause__ = cause
        return error

    def row(self, url: str) -> UrlRecord:
        outcome = Outcome.LEFT_OUT if isinstance(self, Ignored) else Outcome.FAILED
        return UrlRecord(url, outcome, str(self), time=now())

    def explained(self, url: str) -> SitemeasureError:
        """For a failure that ends the crawl."""
        remedy = "Check the address and the network."
        if isinstance(cause := self.__cause__, BadCertificate):
            remedy = "If it is self-signed or a private authority signed it, name that in ca_file."
            if cause.lacks_issuer:
                remedy = (
                    "The server seems not to send its intermediate certificate, and its owner "
                    "should add that. Until then, name the certificate's issuer in ca_file."
                )
        return SitemeasureError(f"Cannot reach {url} ({self}). {remedy}")


class Ignored(FetchError):
    def __str__(self) -> str:
        return "ignored by a middleware"


class Fetcher:
    def __init__(self, crawler: Crawler, credentials: Credentials) -> None:
        self._crawler, self._credentials = crawler, credentials

    def request(self, url: str, **meta: Any) -> Request:
        """A request whose every answer comes back: the feed records redirects and errors too."""
        cookies, url = meta.get("hop_cookies"), url.partition("#")[0]  # a hash route is not sent
        meta = {
            "in_scope": True,
            "pages_only": True,
            "verbatim_url": True,
            "dont_redirect": True,
            "handle_httpstatus_all": True,
            **meta,
        }
        return Request(
            url if cookies else self._credentials.sign(url),
            NO_CALLBACK,
            meta.get("method", "GET"),
            headers={name: meta[key] for key, name in _HEADERS.items() if meta.get(key)},
            meta=meta,
            dont_filter=True,
        )

    async def get(self, url: str, **meta: Any) -> Response:
        """Ask for a URL that the crawl needs an answer to before it can go on."""
        try:
            return await self._crawler.engine.download_async(self.request(url, **meta))
        except asyncio.CancelledError:
            # A stop cancels downloads. A callback that died of it would keep the engine open.
            if (task := asyncio.current_task()) and task.cancelling():
                raise
            raise exceptions.DownloadCancelledError from None
        except Exception as error:
            if isinstance(error, SitemeasureError) or not self._crawler.engine.running:
                raise
            raise FetchError.of(error)  # noqa: B904

    async def follow(
        self, first: str | Response, may_follow: Callable[[str, str], Awaitable[bool]], **meta: Any
    ) -> list[Response]:
        """Follow redirects as a new visitor's browser does, with the cookies set on the way.

        The last response is still a redirect if they loop, or if `may_follow` said no.
        """
        chain = [await self.get(first, **meta) if isinstance(first, str) else first]
        jars: dict[str, dict[str, str]] = {}  # by host
        asked = set()
        while len(chain) <= MOST_REDIRECTS:
            answer = answer_of(chain[-1])
            url = answer.location is not None and urls.resolve(answer.url, answer.location)
            if not (url and urls.split(url) and await may_follow(answer.url, url)):
                break
            for cookie in answer.headers.get("set-cookie", ()):
                pair = cookie.partition(";")[0]
                jars.setdefault(_jar_name(answer.url), {})[pair.partition("=")[0]] = pair
            is_downgrade = answer.url.startswith("https:") and url.startswith("http:")
            cookies = "" if is_downgrade else "; ".join(jars.get(_jar_name(url), {}).values())
            if (url, cookies) in asked:
                break
            asked.add((url, cookies))
            chain.append(await self.get(url, hop_cookies=cookies, dont_cache=True, **meta))
        return chain


def answer_of(response: Response) -> Answer:
    headers = {
        name.decode("latin-1").lower(): [value.decode("latin-1") for value in values]
        for name, values in response.headers.items()
    }
    return Answer(response.url, response.status, headers, response.body)


def _jar_name(url: str) -> str:
    return urls.without_www(urls.host_of(url))
