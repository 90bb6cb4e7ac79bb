"""The `site` spider. docs/extending.md shows how to build on it."""

import asyncio
import difflib
from collections.abc import AsyncIterator, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from scrapy import Spider, signals
from scrapy.crawler import Crawler
from scrapy.exceptions import CloseSpider, DontCloseSpider
from scrapy.http import Response
from scrapy.utils.asyncgen import as_async_generator
from scrapy.utils.defer import ensure_awaitable
from scrapy.utils.spider import iterate_spider_output
from twisted.python.failure import Failure

from analysis.errors import SitemeasureError, explain
from analysis.feed.reading import Feed
from analysis.feed.records import RECORD_FIELDS, Ending, Outcome
from analysis.feed.writing import FeedWriter
from analysis.order.frontier import Frontier
from analysis.size.verdict import has_more_to_ask
from analysis.userfiles import read_list
from analysis.web.site import Site
from sitemeasure.arrival import Arrival
from sitemeasure.configuration import configure
from sitemeasure.credentials import Credentials
from sitemeasure.fetching import Fetcher, FetchError
from sitemeasure.folder import FeedFolder
from sitemeasure.items import Item, item_of
from sitemeasure.middlewares.pacing import PacingMiddleware
from sitemeasure.options import CrawlOptions
from sitemeasure.policy.rendering import has_more_to_render
from sitemeasure.policy.scope import Scope
from sitemeasure.start import Start
from sitemeasure.supervisor import Supervisor


@dataclass
class CrawlResult:
    ending: Ending | None = None  # None while the crawl runs
    feed: Feed | None = None  # None if the crawl never began
    error: SitemeasureError | None = None
    was_complete: bool = False  # before this run, which then changed nothing
    moved_aside: Path | None = None  # where the earlier feed is now
    skipped_rows: tuple[str, ...] = ()  # of the list of starts, in words


class SiteSpider(Spider):
    """Crawls one site into its feed. Its arguments are the fields of `CrawlOptions`."""

    name = "site"
    frontier_class: type[Frontier] = Frontier  # chooses the next URL
    options: CrawlOptions
    supervisor: Supervisor | None = None
    _running: asyncio.Task[Ending] | None = None

    @classmethod
    def from_crawler(cls, crawler: Crawler, *args: Any, **arguments: Any) -> Self:
        names = CrawlOptions.__struct_fields__
        # Scrapyd passes `_job`, and a subclass has arguments of its own.
        others = {name: arguments.pop(name) for name in list(arguments) if cls._is_own(name)}
        spider = super().from_crawler(crawler, *args, **others)
        preset = {name: getattr(spider, name) for name in names if hasattr(spider, name)}
        spider._prepare(CrawlOptions.parse(preset | arguments))
        return spider

    def parse(self, response: Response, **_: Any) -> Any:
        """Called for each page. A subclass yields its own items and requests from here."""
        return ()

    async def start(self) -> AsyncIterator[Any]:
        self._running = asyncio.create_task(self._run_in_time())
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

    @classmethod
    def _is_own(cls, argument: str) -> bool:
        is_like_an_option = difflib.get_close_matches(
            argument, CrawlOptions.__struct_fields__, 1, 0.85
        )
        return argument.startswith("_") or (cls is not SiteSpider and not is_like_an_option)

    def _prepare(self, options: CrawlOptions) -> None:
        crawler = self.crawler
        self.start_address = Start.parse(options.domain)
        self.options = configure(crawler.settings, options, self.start_address)
        if type(self).parse is SiteSpider.parse:  # so that a CSV export has every column
            crawler.settings.set("FEED_EXPORT_FIELDS", RECORD_FIELDS, "addon")
        listed = read_list(Path(options.urls)) if options.urls else None
        self._listed = listed.addresses if listed else []
        self.result = CrawlResult(skipped_rows=tuple(listed.notes if listed else ()))
        self.credentials = Credentials(self.start_address, self.options)
        self._fetcher = Fetcher(crawler, self.credentials)
        self.scope = Scope(self.options, crawler, self._fetcher)
        self._folder: FeedFolder | None = None
        self._writer: FeedWriter | None = None
        self._stopping: list[asyncio.Task[None]] = []
        crawler.signals.connect(self._idle, signals.spider_idle)
        crawler.signals.connect(self._close_feed, signals.spider_closed)

    # One run: open or resume the feed, find the site, and crawl

    async def _run_in_time(self) -> Ending:
        try:
            async with asyncio.timeout(self.options.max_time):
                return await self._run()
        except TimeoutError:
            if self.supervisor:
                return Ending.MAX_TIME
            raise SitemeasureError("The site gave no page within max_time. Allow more.") from None

    async def _run(self) -> Ending:
        options, result = self.options, self.result
        self._folder = folder = FeedFolder(self.start_address, self._listed, options)
        responses: list[Response] = []
        if feed := folder.earlier_feed():
            result.feed = feed
            await self._export_again(feed)
            wants_skipped = self.options.all and feed.state.count(Outcome.SKIPPED)
            wants_rendered = has_more_to_render(feed, options, self.crawler)
            if not (has_more_to_ask(feed) or wants_skipped or wants_rendered):
                result.was_complete = True
                return Ending.COMPLETE
            site = self._site_of(feed)
        else:
            arrival = Arrival(self.start_address, self.credentials, self._fetcher, self.scope)
            site, responses = await arrival.find_site(needs_a_page=not self._listed)
            feed = folder.new_feed(site)
            result.moved_aside = folder.moved_aside
        self._writer = writer = folder.writer(feed, self.settings["USER_AGENT"])
        self.supervisor = Supervisor(
            site,
            options,
            self.crawler,
            self._fetcher,
            self.scope,
            writer,
            self._visit,
            self.frontier_class,
        )
        return await self.supervisor.run(responses)

    def _site_of(self, feed: Feed) -> Site:
        start, manifest, subdomains = self.start_address, feed.manifest, self.options.subdomains
        site = Site(manifest.starts[0], start.url, manifest.folder, subdomains=subdomains)
        for url in feed.state.urls if subdomains else ():
            site.locate(url)  # which settles each subdomain's spelling as before
        self.credentials.site = site
        self.credentials.allows_http |= start.is_loopback and site.origin.startswith("http:")
        return site

    async def _export_again(self, feed: Feed) -> None:
        """An export that overwrites its file is to hold the whole feed, also after a resume."""
        exports = self.settings.getdict("FEEDS").values()
        if exports and all(export.get("mode") == "overwrite" for export in exports):
            for record in feed.records():
                await self.crawler.engine.scraper.start_itemproc_async(
                    item_of(record), response=None
                )

    # One URL: its request, and the item that comes of it

    def _visit(self, url: str, **meta: Any) -> None:
        request = self._fetcher.request(url, visited_url=url, **meta)
        request.callback, request.errback = self._answered, self._unanswered
        self.crawler.engine.crawl(request)

    async def _answered(self, response: Response) -> AsyncIterator[Any]:
        assert self.supervisor
        try:
            visit = await self.supervisor.read(response.meta["visited_url"], response)
        except Exception as error:
            self._fail(error)
            return
        visit.row.pick = response.meta.get("pick")
        yield item_of(visit.row, visit.warc_record)
        if visit.is_page and visit.response and type(self).parse is not SiteSpider.parse:
            visit.response.request = visit.response.request or response.request
            outputs = await ensure_awaitable(iterate_spider_output(self.parse(visit.response)))
            async for output in as_async_generator(outputs):
                yield output

    def _unanswered(self, failure: Failure) -> Iterator[Item]:
        error, meta = failure.value, failure.request.meta  # type: ignore[attr-defined]
        assert error
        if isinstance(error, SitemeasureError):
            self._fail(error)
        elif self.crawler.engine.running:
            yield item_of(FetchError.of(error).row(meta["visited_url"]))

    # The end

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

    async def _close_feed(self, reason: str) -> None:
        result, detail = self.result, str(self.result.error or "")
        if self._running:
            self._running.cancel()
            await asyncio.wait([self._running])
        if result.ending is None:
            result.ending = Ending.INTERRUPTED if reason == "shutdown" else Ending.CLOSED
            detail = reason
        if self.supervisor:
            self.supervisor.close()
        if self._writer:
            result.feed = self._writer.feed
            try:
                self._writer.close(result.ending, detail)
            except OSError as error:
                result.ending, result.error = Ending.FAILED, result.error or explain(error)
        if self._folder:
            self._folder.release()
