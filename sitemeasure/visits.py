"""One URL, from its response to its row."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from scrapy.http import Response
from turbohtml import Document

from analysis.feed.records import LinkKind, Outcome, ProbeRecord, Record, UrlRecord
from analysis.web import markup
from analysis.web.reading import Job, NotFoundPage
from analysis.web.site import Site
from sitemeasure.fetching import Fetcher, FetchError, answer_of
from sitemeasure.policy.scope import Scope
from sitemeasure.reader import Reader

if TYPE_CHECKING:
    from sitemeasure.policy.rendering import Rendering

# Sends a record to the feed, and returns once the crawl's state has it.
Store = Callable[[Record], Awaitable[None]]


@dataclass(frozen=True, slots=True)
class Visit:
    row: UrlRecord
    warc_record: bytes = b""
    response: Response | None = None

    @property
    def is_page(self) -> bool:
        return self.row.outcome is Outcome.PAGE

    def document(self) -> Document:
        assert self.response
        answer = answer_of(self.response)
        return markup.parse(answer.body, answer.header("content-type"))[0]


class Visitor:
    def __init__(
        self,
        site: Site,
        fetcher: Fetcher,
        scope: Scope,
        reader: Reader,
        store: Store,
        rendering: "Rendering",
    ) -> None:
        self.site, self.rendering = site, rendering
        self._fetcher, self._scope, self._reader, self._store = fetcher, scope, reader, store

    async def read(
        self, url: str, response: Response, not_found: NotFoundPage | None = None
    ) -> Visit:
        reading = await self._reader.read(Job(url, answer_of(response), not_found))
        hop = reading.row.redirect
        # To set a cookie, add a session id or change to its twin, a URL redirects to itself.
        if hop and (hop.target == url or (response.request and "in_a_loop" in response.meta)):
            try:
                *_, last = await self._fetcher.follow(response, self._stays_on_site)
            except FetchError as error:
                return Visit(error.row(url))
            if self.site.locate(last.url)[0] == url:
                response = last
                reading = await self._reader.read(Job(url, answer_of(last), not_found))
        return Visit(reading.row, reading.warc_record, response)

    async def probe(
        self, url: str, purpose: str, not_found: NotFoundPage | None = None, **meta: Any
    ) -> Visit | None:
        """A request to learn how the site behaves: logged, and never counted. None if forbidden."""
        try:
            if url != self.site.home and await self._scope.forbids_probe(url):
                return None
            response = await self._fetcher.get(url, dont_cache=True, **meta)
            visit = await self.rendering.complete_probe(await self.read(url, response, not_found))
        except FetchError as error:
            visit = Visit(error.row(url))
        await self._store(ProbeRecord(url, purpose, visit.row.status))
        return visit

    async def _stays_on_site(self, _source: str, url: str) -> bool:
        return self.site.locate(url)[1] is LinkKind.SITE and not await self._scope.forbids(url)
