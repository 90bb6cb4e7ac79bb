"""The browser's only network: what a page may ask for, fetched by the crawl's own rules."""

import asyncio
import json
import re
from base64 import b64encode
from collections import OrderedDict
from functools import partial
from typing import Any

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response

from analysis.feed.records import DISALLOWED, Outcome
from analysis.web import urls
from analysis.web.responses import BUSY_STATUSES, Answer, BadResponse
from sitemeasure.credentials import Credentials
from sitemeasure.fetching import Fetcher, FetchError, answer_of
from sitemeasure.policy.scope import Scope

# Requests, replies and resource types are those of the DevTools protocol's Fetch domain.
Message = dict[str, Any]

NO_ANSWER = "its scripts or data got no answer"
DATA = frozenset({"XHR", "Fetch"})
_CODE = frozenset({"Script", "Stylesheet", "Preflight"})
_PICTURES = frozenset({"Image", "Font"})
_PICTURE_FILE = re.compile(r"\.(?:avif|jpe?g|png|svg|webp|woff2?|[ot]tf)$", re.IGNORECASE)
_COUNTS_VISITORS = re.compile(
    r"//[^/]*\b(?:google-analytics|googletagmanager|googlesyndication|googleadservices|doubleclick"
    r"|connect\.facebook|bat\.bing|hotjar|clarity\.ms|segment\.(?:com|io)|mixpanel|amplitude"
    r"|plausible\.io|usefathom|cloudflareinsights|scorecardresearch|quantserve|statcounter"
    r"|mc\.yandex|hm\.baidu|stats\.wp|hs-analytics|omtrdc|adobedtm|nr-data|siteimproveanalytics"
    r"|goatcounter|gc\.zgo|posthog|chartbeat|snap\.licdn)\b"
    r"|/(?:(?:matomo|piwik)\.(?:js|php)|gtag/js|gtm\.js|g/collect|_vercel/insights|cdn-cgi/rum)\b",
    re.IGNORECASE,
)
_REPORTS = re.compile(
    r"log(?:s|ging)?\b|track|event|collect|analytic|metric|beacon|telemetr|rum\b|stats?\b|ping"
    r"|report|envelope|visit|views?\b|vitals|cdn-cgi",
    re.IGNORECASE,
)
# In a request's headers: it fetches ahead, or opens a stream that never ends.
_NOT_FOR_THIS_PAGE = re.compile(r"purpose': 'prefetch|router-prefetch'|text/event-stream", re.I)
_LONG_POLL = re.compile(r"transport=(?:long)?polling|/sockjs\b|/cometd/", re.IGNORECASE)
_MEDIA_FILE = re.compile(r"\.(?:m3u8|mpd|m4[as]|mp[34]|webm|ogg|glb|pdf|zip)$", re.IGNORECASE)
_GRAPHQL_QUERY = re.compile(r"\s*(?:\{|query\b|fragment\b)")
_OURS_TO_SEND = re.compile(r"user-agent|accept-encoding|sec-ch-.*|if-.*|range", re.IGNORECASE)
_NOT_PASSED_ON = {"content-encoding", "content-length", "transfer-encoding", "content-disposition"}
_MOST_AT_ONCE = 6  # as a browser asks of one host
_OUTSIDE_SECONDS = 10
_CACHE_BYTES = 2**26


class Refused(Exception):
    """The request gets no answer. With a reason, the page may lack content for want of it."""

    def __init__(self, reason: str = "") -> None:
        self.reason = reason


class Network:
    def __init__(
        self, crawler: Crawler, credentials: Credentials, scope: Scope, *, pictures: bool
    ) -> None:
        self._crawler, self._credentials, self._scope = crawler, credentials, scope
        self._fetcher, self._pictures = Fetcher(crawler, credentials), pictures
        self._at_once = asyncio.Semaphore(_MOST_AT_ONCE)
        self._cache: OrderedDict[str, asyncio.Task[Message]] = OrderedDict()
        self._sizes: dict[str, int] = {}
        self._cached_bytes = 0
        self.failing: set[str] = set()  # the site's code and data whose last answer was an error

    async def reply(self, request: Message, kind: str, page_url: str, *, is_paced: bool) -> Message:
        """Raises Refused."""
        await self._check(request, kind, page_url)
        if request["method"] != "GET":
            return await self._fetch(request, kind, is_paced=is_paced)
        url = request["url"]
        if url not in self._cache:
            self._cache[url] = asyncio.create_task(self._fetch(request, kind, is_paced=is_paced))
            self._cache[url].add_done_callback(lambda task: self._keep(url, task))
        self._cache.move_to_end(url)
        await asyncio.wait([task := self._cache[url]])  # which leaves it running for other pages
        if isinstance(refusal := task.exception(), Refused):
            raise Refused(refusal.reason)  # anew, or its traceback would grow with each page
        return task.result()

    async def download(self, request: Request) -> Response:
        """Through all downloader middlewares, but past the engine, which a handler may not call."""
        downloader = self._crawler.engine.downloader
        through = partial(
            downloader.middleware.download_async, downloader.handlers.download_request_async
        )
        async with self._at_once:
            while isinstance(result := await through(request), Request):
                request = result  # a retry
                await asyncio.sleep(request.meta.pop("delay", 0))
        return result

    def is_own(self, url: str) -> bool:
        return self._credentials.site.serves(url)

    def close(self) -> None:
        for task in self._cache.values():
            task.cancel()

    async def _check(self, request: Message, kind: str, page_url: str) -> None:
        url = request["url"]
        if not (urls.split(url) and self._is_wanted(request, kind)):
            raise Refused
        if not _only_reads(request):
            is_for_content = kind in DATA and not _REPORTS.search(urls.past_origin(url))
            raise Refused(f"its scripts ask by {request['method']}" if is_for_content else "")
        if not await self._scope.is_harmless(page_url, url):
            raise Refused
        # The page's own robots.txt is known by now. A handler may not wait for another.
        located = self._credentials.site.locate(url)[0] or url
        is_beside = urls.origin_of(located) == urls.origin_of(page_url)
        if is_beside and not await self._scope.robots.allows(located):
            raise Refused(f"{DISALLOWED} forbids its scripts or data" if _builds(kind) else "")

    def _is_wanted(self, request: Message, kind: str) -> bool:
        url = request["url"]
        if _COUNTS_VISITORS.search(url) or _NOT_FOR_THIS_PAGE.search(str(request["headers"])):
            return False
        if _MEDIA_FILE.search(urls.path_of(url)) or (kind in DATA and _LONG_POLL.search(url)):
            return False
        if kind in _PICTURES:  # another host's picture without a file name is mostly a counter
            is_picture = self.is_own(url) or _PICTURE_FILE.search(urls.path_of(url))
            return self._pictures and bool(is_picture)
        is_for_a_worker = kind == "Other" and urls.path_of(url).endswith("js")
        return kind in _CODE | DATA or is_for_a_worker

    async def _fetch(self, asked: Message, kind: str, *, is_paced: bool) -> Message:
        sent = {
            name: v for name, v in asked["headers"].items() if not _OURS_TO_SEND.fullmatch(name)
        }
        request = self._fetcher.request(asked["url"], pages_only=False, is_page_part=not is_paced)
        request = request.replace(method=asked["method"], headers=sent, body=asked.get("postData"))
        request.meta["hop_cookies"] = sent.get("Cookie")
        if not self.is_own(asked["url"]):  # its troubles must not slow the crawl
            request.meta.update(is_outside=True, dont_retry=True, download_timeout=_OUTSIDE_SECONDS)
        try:
            answer = answer_of(await self.download(request))
            if answer.status in BUSY_STATUSES or answer.status >= 500:
                raise BadResponse(f"status {answer.status}")
        except Exception as error:
            self._note(asked["url"], kind, has_failed=True)
            reason = f"{NO_ANSWER} ({FetchError.of(error)})"
            raise Refused(reason if _builds(kind) else "") from None
        is_error_page = kind not in DATA and answer.outcome()[0] is Outcome.PAGE
        self._note(asked["url"], kind, has_failed=answer.status >= 400 or is_error_page)
        if kind not in DATA and answer.status == 200 and not is_error_page:
            # So that Chromium compiles a script once.
            answer.headers["cache-control"] = ["max-age=86400"]
        return reply_with(answer)

    def _note(self, url: str, kind: str, *, has_failed: bool) -> None:
        if has_failed and kind in _CODE | DATA and self.is_own(url):
            self.failing.add(url)
        else:
            self.failing.discard(url)

    def _keep(self, url: str, task: "asyncio.Task[Message]") -> None:
        if task.cancelled() or (task.exception() and self.is_own(url)) or url in self.failing:
            del self._cache[url]  # an outage must not outlast itself in the cache
            return
        body = "" if task.exception() else task.result()["body"]
        self._sizes[url] = len(body) + 2000  # with headers, so that none is free
        self._cached_bytes += self._sizes[url]
        while self._cached_bytes > _CACHE_BYTES:
            oldest = next(each for each in self._cache if each in self._sizes)
            self._cached_bytes -= self._sizes.pop(oldest)
            del self._cache[oldest]


def reply_with(answer: Answer) -> Message:
    headers = [
        {"name": name, "value": value}
        for name, values in answer.headers.items()
        if name not in _NOT_PASSED_ON
        for value in values
    ]
    return {
        "responseCode": answer.status,
        "responsePhrase": "-",  # Chromium refuses a status that it has no phrase for
        "responseHeaders": headers,
        "body": b64encode(answer.body).decode(),
    }


def _builds(kind: str) -> bool:
    return kind == "Script" or kind in DATA


def _only_reads(request: Message) -> bool:
    """A safe method (RFC 9110, 9.2.1), or GraphQL queries, which are sent by POST."""
    if request["method"] != "POST":
        return request["method"] in {"GET", "HEAD", "OPTIONS"}
    try:
        body = json.loads(request.get("postData", ""))
        queries = [each["query"] for each in (body if isinstance(body, list) else [body])]
        return bool(queries) and all(
            _GRAPHQL_QUERY.match(query) and not re.search(r"\bmutation\b", query)
            for query in queries
        )
    except (ValueError, KeyError, TypeError, RecursionError):
        return False
