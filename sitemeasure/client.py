"""What crawling, checking and auditing share: a downloader that keeps the crawl's promises."""

import asyncio
from collections.abc import AsyncIterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from scrapy import Spider, signals
from scrapy.crawler import Crawler
from scrapy.exceptions import CloseSpider, DontCloseSpider
from scrapy.http import Response

from analysis.errors import SitemeasureError, explain
from analysis.feed.reading import Feed
from analysis.feed.records import Ending
from analysis.web.site import Site
from sitemeasure.arrival import Arrival
from sitemeasure.configuration import configure
from sitemeasure.credentials import Credentials
from sitemeasure.fetching import Fetcher
from sitemeasure.middlewares.pacing import PacingMiddleware
from sitemeasure.options import CrawlOptions
from sitemeasure.policy.scope import Scope
from sitemeasure.start import Start


@dataclass
class CrawlResult:
    ending: Ending | None = None  # None while the crawl runs
    feed: Feed | None = None  # None if the crawl never began
    error: SitemeasureError | None = None
    was_complete: bool = False  # before this run, which then changed nothing
    moved_aside: Path | None = None  # where the earlier feed is now
    skipped_rows: tuple[str, ...] = ()  # of the list of starts, in words


class SiteClient(Spider):
    """Opens one site for requests, with its scope, pace and credentials, until `run` ends.

    Its arguments are the fields of `CrawlOptions`.
    """

    options: CrawlOptions
    _running: asyncio.Task[Ending] | None = None

    @classmethod
    def from_crawler(cls, crawler: Crawler, *args: Any, **arguments: Any) -> Self:
        names = CrawlOptions.__struct_fields__
        own = {name: arguments.pop(name) for name in list(arguments) if cls._is_own(name)}
        spider = super().from_crawler(crawler, *args, **own)
        preset = {name: getattr(spider, name) for name in names if hasattr(spider, name)}
        spider._prepare(CrawlOptions.parse(preset | arguments))
        return spider

    async def run(self) -> Ending:
        raise NotImplementedError

    async def start(self) -> AsyncIterator[Any]:
        self._running = asyncio.create_task(self.run())
        self._running.add_done_callback(self._run_ended)
        async for request in super().start():
            yield request

    async def stop(self, ending: Ending, error: BaseException | None = None) -> None:
        """End the crawl at once. What is in flight stays waiting."""
        if self.result.ending is None:
            self.result.ending, self.result.error = ending, explain(error) if error else None
        if pacing := self.crawler.get_downloader_middleware(PacingMiddleware):
            pacing.stop()
        reason, failed = self.result.ending.value, bool(self.result.error)
        await self.crawler.engine.close_spider_async(reason=reason, mode="fast", error=failed)

    async def find_site(self, *, needs_a_page: bool) -> tuple[Site, list[Response]]:
        """Where the start leads, and the answers on the way. Raises if that is not the site."""
        arrival = Arrival(self.start_address, self.credentials, self.fetcher, self.scope)
        return await arrival.find_site(needs_a_page=needs_a_page)

    def site_of(self, feed: Feed) -> Site:
        start, manifest, subdomains = self.start_address, feed.manifest, self.options.subdomains
        site = Site(manifest.starts[0], start.url, manifest.folder, subdomains=subdomains)
        for url in feed.state.urls if subdomains else ():
            site.locate(url)  # which settles each subdomain's spelling as before
        self.credentials.site = site
        self.credentials.allows_http |= start.is_loopback and site.origin.startswith("http:")
        return site

    @classmethod
    def _is_own(cls, argument: str) -> bool:
        """Whether an argument becomes an attribute, as Scrapyd's `_job` does, and is no option."""
        return argument.startswith("_")

    def _prepare(self, options: CrawlOptions) -> None:
        crawler = self.crawler
        self.start_address = Start.parse(options.domain)
        self.options = configure(crawler.settings, options, self.start_address)
        self.result = CrawlResult()
        self.credentials = Credentials(self.start_address, self.options)
        self.fetcher = Fetcher(crawler, self.credentials)
        self.scope = Scope(self.options, crawler, self.fetcher)
        self._stopping: list[asyncio.Task[None]] = []
        crawler.signals.connect(self._idle, signals.spider_idle)
        crawler.signals.connect(self._closed, signals.spider_closed)

    def _run_ended(self, run: "asyncio.Task[Ending]") -> None:
        if run.cancelled():
            return
        if error := run.exception():
            self._fail(error)
        elif run.result() is Ending.MAX_TIME or self.crawler.engine.spider_is_idle():
            self._stopping.append(asyncio.create_task(self.stop(run.result())))

    def _idle(self) -> None:
        """A subclass's own requests may outlast the crawl."""
        if self._running and not self._running.done():
            raise DontCloseSpider
        if self._running and not self._stopping:
            self.result.ending = self._running.result()
            raise CloseSpider(self.result.ending.value)

    def _fail(self, error: BaseException) -> None:
        if not self.crawler.engine.running:  # closing cancels requests, which is no failure
            return
        if not isinstance(error, SitemeasureError | OSError):
            self.logger.error("The crawl broke off", exc_info=error)
        elif not self.settings["PROGRESS"]:  # our own commands print it themselves
            self.logger.error("%s", explain(error))
        self._stopping.append(asyncio.create_task(self.stop(Ending.FAILED, error)))

    async def _closed(self, reason: str) -> None:
        if self._running:
            self._running.cancel()
            await asyncio.wait([self._running])
        if self.result.ending is None:
            self.result.ending = Ending.INTERRUPTED if reason == "shutdown" else Ending.CLOSED
