"""The `site` spider. docs/extending.md shows how to build on it."""

import asyncio
import difflib
from collections.abc import AsyncIterator, Iterator
from pathlib import Path
from typing import Any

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
from sitemeasure.client import SiteClient
from sitemeasure.fetching import FetchError
from sitemeasure.folder import FeedFolder
from sitemeasure.items import Item, item_of
from sitemeasure.options import CrawlOptions
from sitemeasure.policy.rendering import has_more_to_render
from sitemeasure.supervisor import Supervisor


class SiteSpider(SiteClient):
    """Crawls one site into its feed. Its arguments are the fields of `CrawlOptions`."""

    name = "site"
    frontier_class: type[Frontier] = Frontier  # chooses the next URL
    supervisor: Supervisor | None = None

    def parse(self, response: Response, **_: Any) -> Any:
        """Called for each page. A subclass yields its own items and requests from here."""
        return ()

    @classmethod
    def _is_own(cls, argument: str) -> bool:
        return argument.startswith("_") or (
            cls is not SiteSpider and not _is_like_an_option(argument)
        )

    def _prepare(self, options: CrawlOptions) -> None:
        super()._prepare(options)
        if type(self).parse is SiteSpider.parse:  # so that a CSV export has every column
            self.crawler.settings.set("FEED_EXPORT_FIELDS", RECORD_FIELDS, "addon")
        listed = read_list(Path(options.urls)) if options.urls else None
        self._listed = listed.addresses if listed else []
        self.result.skipped_rows = tuple(listed.notes if listed else ())
        self._folder: FeedFolder | None = None
        self._writer: FeedWriter | None = None

    # One run: open or resume the feed, find the site, and crawl

    async def run(self) -> Ending:
        try:
            async with asyncio.timeout(self.options.max_time):
                return await self._crawl()
        except TimeoutError:
            if self.supervisor:
                return Ending.MAX_TIME
            raise SitemeasureError("The site gave no page within max_time. Allow more.") from None

    async def _crawl(self) -> Ending:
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
            site = self.site_of(feed)
        else:
            site, responses = await self.find_site(needs_a_page=not self._listed)
            feed = folder.new_feed(site)
            result.moved_aside = folder.moved_aside
        self._writer = writer = folder.writer(feed, self.settings["USER_AGENT"])
        self.supervisor = Supervisor(
            site,
            options,
            self.crawler,
            self.fetcher,
            self.scope,
            writer,
            self._visit,
            self.frontier_class,
        )
        return await self.supervisor.run(responses)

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
        request = self.fetcher.request(url, visited_url=url, **meta)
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

    async def _closed(self, reason: str) -> None:
        result = self.result
        detail = str(result.error or "") if result.ending else reason
        await super()._closed(reason)
        assert result.ending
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


def _is_like_an_option(argument: str) -> bool:
    return bool(difflib.get_close_matches(argument, CrawlOptions.__struct_fields__, 1, 0.85))
