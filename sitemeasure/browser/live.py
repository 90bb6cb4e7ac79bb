"""Opening a site's pages in the browser after its crawl, within the crawl's promises."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import TYPE_CHECKING

from analysis.feed.reading import Feed
from sitemeasure.browser.chromium import Chromium, find_chromium
from sitemeasure.browser.network import Network
from sitemeasure.browser.tab import Tabs, failing_as_page
from sitemeasure.options import CrawlOptions
from sitemeasure.revisit import Revisit, revisit

if TYPE_CHECKING:
    from playwright.async_api import Page


class LiveBrowser:
    def __init__(self, client: Revisit, chromium: Chromium, network: Network) -> None:
        self._client, self._network = client, network
        self._tabs = Tabs(chromium, network, client.settings["USER_AGENT"], are_drawn=True)
        self._known_to_fail: set[str] = set()  # the site's files that failed while it was up

    @asynccontextmanager
    async def page(self, url: str) -> AsyncIterator["Page"]:
        """The page as it is now, built and styled. Several may be open at once.

        Raises BadResponse, also for Playwright's errors and a TimeoutError within the block, and a
        SitemeasureError if the site is down.
        """
        client = self._client
        served = await client.fetch_page(url)
        _, mark, route = url.partition("#")
        address = f"{client.site.locate(served.url)[0]}{mark}{route}"
        for is_last_try in (False, True):
            with failing_as_page(seconds := client.settings.getfloat("RENDER_TIMEOUT")):
                async with self._tabs.lend() as tab:
                    async with asyncio.timeout(seconds):
                        await tab.load(address, served)
                    if is_last_try:
                        self._known_to_fail |= self._network.failing
                    if self._network.failing <= self._known_to_fail:
                        yield tab.page
                        return
            await client.require_up()  # an outage may have cost the page its styles or scripts


@asynccontextmanager
async def open_browser(feed: Feed, options: CrawlOptions) -> AsyncIterator[LiveBrowser]:
    """Raises a SitemeasureError if there is no browser, or if the site is down."""
    chromium = Chromium(find_chromium(), pictures=True)
    async with revisit(feed, options) as client:
        network = Network(client.crawler, client.credentials, client.scope, pictures=True)
        try:
            await chromium.browser()
            yield LiveBrowser(client, chromium, network)
        finally:
            network.close()
            await chromium.close()
