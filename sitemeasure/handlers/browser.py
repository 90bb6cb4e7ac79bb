"""The download handler named "browser": it answers with a page's DOM, once its scripts have run."""

import asyncio
import os

from scrapy import Request
from scrapy.core.downloader.handlers.base import BaseDownloadHandler
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured
from scrapy.http import HtmlResponse, Response

from analysis.feed.records import Outcome
from analysis.feed.warc import DOM_TYPE
from analysis.web.responses import Answer
from sitemeasure.browser.chromium import SETTING, Chromium, find_chromium
from sitemeasure.browser.network import Network
from sitemeasure.browser.tab import Shown, Tabs, failing_as_page
from sitemeasure.fetching import answer_of
from sitemeasure.spider import SiteSpider


class BrowserHandler(BaseDownloadHandler):
    """It fetches the page unless `meta["served"]` has its answer, and sets `meta["shown"]`."""

    lazy = True

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        if not isinstance(spider := crawler.spider, SiteSpider):
            raise NotConfigured("it serves only a SiteSpider")
        self._settings = crawler.settings
        self._chromium = Chromium(find_chromium(self._settings[SETTING]), pictures=False)
        self._network = Network(crawler, spider.credentials, spider.scope, pictures=False)
        tabs = self._settings.getint("RENDER_TABS") or min((os.cpu_count() or 1) + 1, 6)
        self._room = asyncio.Semaphore(tabs)
        self._tabs = Tabs(
            self._chromium, self._network, self._settings["USER_AGENT"], are_drawn=False
        )

    async def download_request(self, request: Request) -> Response:
        if not (served := request.meta.pop("served", None)):
            meta = {**request.meta, "download_handler": None, "is_page_part": True}
            response = await self._network.download(request.replace(meta=meta))
            if (served := answer_of(response)).outcome()[0] is not Outcome.PAGE:
                return response
        async with self._room:
            shown = await self._show(request.meta.get("visited_url", request.url), served)
        request.meta["shown"] = shown
        return HtmlResponse(request.url, served.status, {"Content-Type": DOM_TYPE}, shown.html)

    async def close(self) -> None:
        self._network.close()
        await self._chromium.close()

    async def _show(self, url: str, served: Answer) -> Shown:
        settings = self._settings
        with failing_as_page(seconds := settings.getfloat("RENDER_TIMEOUT")):
            async with self._tabs.lend() as tab, asyncio.timeout(seconds) as limit:
                await tab.load(url, served)
                await tab.lengthen_lists(limit, seconds)
                return await tab.shown(settings.getint("DOWNLOAD_MAXSIZE"))
