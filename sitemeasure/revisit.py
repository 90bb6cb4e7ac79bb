"""Going back to a site after its crawl, for a check, an audit or thumbnails.

The requests keep the crawl's rules. An outage is told from a fault of one URL as in the crawl:
by asking for pages that are known to have worked.
"""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable, Mapping
from contextlib import asynccontextmanager
from typing import Any, TypeVar

from msgspec.structs import asdict
from scrapy.crawler import AsyncCrawlerRunner

from analysis.errors import SitemeasureError
from analysis.feed.reading import Feed
from analysis.feed.records import Ending, LinkKind, Outcome, UrlRecord
from analysis.web.reading import Job
from analysis.web.responses import Answer, BadResponse
from sitemeasure.client import SiteClient
from sitemeasure.fetching import FetchError, answer_of
from sitemeasure.options import CrawlOptions
from sitemeasure.policy.health import OUTAGE_WAITS, Health, outage_pauses
from sitemeasure.runner import project_settings

T = TypeVar("T")

_SCOPE_OPTIONS = ("keep", "subdomains", "ignore_robots")


def options_as_crawled(feed: Feed, given: Mapping[str, Any]) -> CrawlOptions:
    """A site that was crawled through a proxy or with credentials is not visited without them."""
    manifest = feed.manifest
    if missing := [name for name in manifest.settings.get("access", ()) if name not in given]:
        option = f"--{missing[0].replace('_', '-')}"
        raise SitemeasureError(f"The crawl used {option}. Give it again.")
    scope = {name: manifest.scope.get(name) for name in _SCOPE_OPTIONS}
    rate = manifest.settings.get("rate")
    return CrawlOptions.parse({"domain": manifest.starts[0], "rate": rate, **scope, **given})


class Revisit(SiteClient):
    """It crawls nothing, and leaves the feed as it is."""

    name = "revisit"
    _feed: Feed
    _opened: "asyncio.Future[None]"

    async def run(self) -> Ending:
        self.site = self.site_of(self._feed)
        self._health = Health(self._feed.state, self._ask_witness)
        self._opened.set_result(None)
        return await asyncio.Future()  # until it is stopped

    async def require_up(self, waits: Iterable[int] = OUTAGE_WAITS) -> None:
        """Return once the site answers as in its crawl. Raises if it does not do so soon."""
        unit = self.settings.getfloat("RETRY_WAIT")
        for pause in outage_pauses(unit, (0, *waits)):
            await asyncio.sleep(pause)
            if not (cause := await self._health.cause_of_outage()):
                return
        raise SitemeasureError(
            f"{self._feed.site} does not answer as it did in its crawl ({cause}). Once it is back, "
            "run the same command. If the change is for good, crawl again with `fresh`."
        )

    async def fetch_page(self, url: str) -> Answer:
        """Raises BadResponse. A maintenance page is not taken for the page itself."""
        answer, row = await self._fetch(url)
        crawled = self._crawled(url)
        is_retitled = crawled and not crawled.is_rendered and crawled.title != row.title
        if is_retitled or row.outcome not in {Outcome.PAGE, Outcome.LEFT_OUT}:
            await self.require_up()
            answer, row = await self._fetch(url)
        if not answer or row.outcome is not Outcome.PAGE:
            raise BadResponse(row.reason or f"it is a {row.outcome.value}, and no page")
        return answer

    async def _fetch(self, url: str, **meta: Any) -> tuple[Answer | None, UrlRecord]:
        """What the URL's redirects end on."""
        try:
            if reason := await self._forbids(url):
                return None, UrlRecord(url, Outcome.LEFT_OUT, reason)
            *_, response = await self.fetcher.follow(url, self._may_follow, **meta)
        except FetchError as error:
            return None, error.row(url)
        answer = answer_of(response)
        return answer, Job(self.site.locate(answer.url)[0] or url, answer).run(self.site).row

    async def _ask_witness(self, url: str) -> UrlRecord:
        _, row = await self._fetch(url, dont_retry=True)
        crawled = self._crawled(url)
        # As served, the pages of an app are all alike.
        return crawled if crawled and crawled.is_rendered and row.outcome is Outcome.PAGE else row

    def _crawled(self, url: str) -> UrlRecord | None:
        state = self._feed.state
        return state.rows[state.ids[url]] if url in state.ids else None

    async def _forbids(self, url: str) -> str | None:
        if self.site.locate(url)[1] is not LinkKind.SITE:
            return "it is not on the site"
        return await self.scope.forbids(url)

    async def _may_follow(self, _source: str, url: str) -> bool:
        return not await self._forbids(url)


@asynccontextmanager
async def revisit(feed: Feed, options: CrawlOptions) -> AsyncIterator[Revisit]:
    """Raises a SitemeasureError if the site is down."""
    runner = AsyncCrawlerRunner(project_settings())
    crawler = runner.create_crawler(Revisit)
    opened: asyncio.Future[None] = asyncio.Future()
    running = runner.crawl(crawler, **asdict(options), _feed=feed, _opened=opened)
    try:
        await asyncio.wait([running, opened], return_when="FIRST_COMPLETED")
        if running.done():
            raise SitemeasureError("The downloader did not start.")
        assert isinstance(crawler.spider, Revisit)
        await crawler.spider.require_up(OUTAGE_WAITS[:1])
        yield crawler.spider
    finally:
        await asyncio.wait([running, opened], return_when="FIRST_COMPLETED")
        if isinstance(crawler.spider, Revisit) and not running.done():
            await crawler.spider.stop(Ending.CLOSED)
        await running


async def in_parallel(
    work: Callable[[T], Awaitable[None]], things: Iterable[T], at_once: int
) -> None:
    """The first error ends all of the work, and is raised."""
    waiting = iter(things)

    async def worker() -> None:
        for thing in waiting:
            await work(thing)

    try:
        async with asyncio.TaskGroup() as workers:
            for _ in range(at_once):
                workers.create_task(worker())
    except ExceptionGroup as group:
        raise group.exceptions[0] from None
