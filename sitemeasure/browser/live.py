"""Opening a site's pages outside a crawl, within the crawl's promises."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import TYPE_CHECKING

from msgspec.structs import asdict
from scrapy.crawler import AsyncCrawlerRunner
from scrapy.settings import Settings

from analysis.errors import SitemeasureError
from analysis.feed.reading import Feed
from analysis.feed.records import Ending, LinkKind, Outcome
from analysis.web.responses import Answer
from sitemeasure.browser.chromium import SETTING, Chromium, find_chromium
from sitemeasure.browser.network import Network
from sitemeasure.browser.tab import PageFailed, Tabs, failing_as_page
from sitemeasure.client import SiteClient
from sitemeasure.fetching import FetchError, answer_of
from sitemeasure.options import CrawlOptions
from sitemeasure.runner import project_settings

if TYPE_CHECKING:
    from playwright.async_api import Page


class _Lender(SiteClient):
    """Crawls nothing: it keeps the downloader open, with the site's rules and credentials."""

    name = "browser"
    _feed: Feed
    _opened: "asyncio.Future[None]"

    async def run(self) -> Ending:
        self.site = self.site_of(self._feed)
        self._opened.set_result(None)
        return await asyncio.Future()  # until it is stopped

    async def fetch_page(self, url: str) -> Answer:
        try:
            if reason := await self._forbids(url):
                raise PageFailed(reason)
            *_, response = await self.fetcher.follow(url, self._may_follow)
        except FetchError as error:
            raise PageFailed(str(error)) from None
        answer = answer_of(response)
        outcome, reason = answer.outcome()
        if outcome is not Outcome.PAGE:
            raise PageFailed(reason or f"it is a {outcome.value}, and no page")
        return answer

    async def _forbids(self, url: str) -> str | None:
        if self.site.locate(url)[1] is not LinkKind.SITE:
            return "it is not on the site"
        return await self.scope.forbids(url)

    async def _may_follow(self, _source: str, url: str) -> bool:
        return not await self._forbids(url)


class LiveBrowser:
    def __init__(self, lender: _Lender, chromium: Chromium, network: Network) -> None:
        self._lender = lender
        self._tabs = Tabs(chromium, network, lender.settings["USER_AGENT"], are_drawn=True)

    @asynccontextmanager
    async def page(self, url: str) -> AsyncIterator["Page"]:
        """The page as it is now, built and styled. Several may be open at once.

        Raises PageFailed, also for Playwright's errors and a TimeoutError within the block.
        """
        settings = self._lender.settings
        served = await self._lender.fetch_page(url)
        _, mark, route = url.partition("#")
        address = f"{self._lender.site.locate(served.url)[0]}{mark}{route}"
        with failing_as_page(seconds := settings.getfloat("RENDER_TIMEOUT")):
            async with self._tabs.lend() as tab:
                async with asyncio.timeout(seconds):
                    await tab.load(address, served)
                yield tab.page


@asynccontextmanager
async def open_browser(
    feed: Feed, options: CrawlOptions, settings: Settings | None = None
) -> AsyncIterator[LiveBrowser]:
    """A browser for the site of `feed`, which stays as it is. Raises NoBrowser."""
    settings = settings or project_settings()
    chromium = Chromium(find_chromium(settings[SETTING]), pictures=True)
    runner = AsyncCrawlerRunner(settings)
    crawler = runner.create_crawler(_Lender)
    opened: asyncio.Future[None] = asyncio.Future()
    arguments = asdict(options) | {"urls": "", "_feed": feed, "_opened": opened}
    running = runner.crawl(crawler, **arguments)
    await asyncio.wait([running, opened], return_when="FIRST_COMPLETED")
    if running.done():
        await running
        raise SitemeasureError("The downloader did not start.")
    lender = crawler.spider
    assert isinstance(lender, _Lender)
    network = Network(crawler, lender.credentials, lender.scope, pictures=True)
    try:
        await chromium.browser()
        yield LiveBrowser(lender, chromium, network)
    finally:
        network.close()
        await chromium.close()
        await lender.stop(Ending.CLOSED)
        await running
