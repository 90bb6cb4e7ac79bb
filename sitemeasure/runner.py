"""Running the spider to its end: the one way in for commands, the API and batches."""

import asyncio
import sys
from collections.abc import Coroutine, Mapping
from concurrent.futures import Future
from typing import Any, TypeVar

from scrapy.crawler import AsyncCrawlerRunner
from scrapy.settings import Settings

from analysis.feed.records import Ending
from sitemeasure.client import CrawlResult, SiteClient
from sitemeasure.spider import SiteSpider

if sys.platform == "win32":
    from asyncio import SelectorEventLoop as Loop
else:
    from uvloop import Loop

T = TypeVar("T")


class Stop(Future[None]):
    """Set from any thread, or from a signal handler, to end the crawls that were given it."""

    def set(self) -> None:
        if not self.done():
            self.set_result(None)


def project_settings(progress: str = "none") -> Settings:
    """Ours, whatever Scrapy project the current folder may hold."""
    settings = Settings({"PROGRESS": progress})
    settings.setmodule("sitemeasure.settings", priority="project")
    return settings


def run_crawl(
    arguments: Mapping[str, Any],
    stop: Stop,
    settings: Settings | None = None,
    spider_class: type[SiteClient] = SiteSpider,
) -> CrawlResult:
    """Crawl on a new event loop, until done or `stop`."""

    async def run() -> CrawlResult:
        runner = AsyncCrawlerRunner(settings or project_settings())
        crawler = runner.create_crawler(spider_class)
        crawling = runner.crawl(crawler, **arguments)
        await asyncio.wait([crawling, asyncio.wrap_future(stop)], return_when="FIRST_COMPLETED")
        if not crawling.done() and isinstance(crawler.spider, SiteClient):
            await crawler.spider.stop(Ending.INTERRUPTED)
        await crawling
        assert isinstance(crawler.spider, SiteClient)
        return crawler.spider.result

    with asyncio.Runner(loop_factory=Loop) as loop:
        return loop.run(run())


def run_until(stop: Stop, work: Coroutine[Any, Any, T]) -> T:
    """Run on a new event loop. Raises KeyboardInterrupt once `stop` is set."""

    async def run() -> T:
        task = asyncio.create_task(work)
        asyncio.wrap_future(stop).add_done_callback(lambda _: task.cancel())
        return await task

    with asyncio.Runner(loop_factory=Loop) as loop:
        try:
            return loop.run(run())
        except asyncio.CancelledError:
            raise KeyboardInterrupt from None
