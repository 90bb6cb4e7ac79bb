"""One run of the spider: open or resume the feed, find the site, crawl, and close in order."""

import asyncio
import hashlib
from contextlib import AsyncExitStack
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from scrapy.crawler import Crawler
from scrapy.http import Response

from analysis.errors import SitemeasureError, UsageError, explain
from analysis.feed.reading import Feed
from analysis.feed.records import Ending, LinkKind, Manifest, Outcome
from analysis.feed.state import CrawlState
from analysis.feed.writing import FeedWriter
from analysis.userfiles import read_addresses
from analysis.web import urls
from analysis.web.site import Site, without_www
from sitemeasure.crawling.arrival import find_site
from sitemeasure.crawling.crawl import Crawl, Limits
from sitemeasure.crawling.credentials import Credentials
from sitemeasure.crawling.folder import FeedFolder, feed_path
from sitemeasure.crawling.journal import Journal
from sitemeasure.crawling.robots import Robots
from sitemeasure.crawling.start import Start
from sitemeasure.crawling.visit import classify
from sitemeasure.items import RecordItem
from sitemeasure.network.connection import Connection
from sitemeasure.network.fetcher import Fetcher
from sitemeasure.options import CrawlOptions

_FAILURES_IN_A_ROW = 10
_SCOPE_OPTIONS = ("include", "exclude", "depth", "subdomains", "keep", "ignore_robots")
_RECORDED_OPTIONS = ("rate", "max_pages", "max_time", "within")
_START_ADVICE = {
    401: "Give its credentials with auth, header or cookie.",
    403: "If it is yours, give its credentials with auth, header or cookie.",
}


@dataclass(frozen=True)
class CrawlResult:
    ending: Ending
    feed: Feed | None = None  # None if the crawl never began
    error: SitemeasureError | None = None
    was_complete: bool = False  # before this run, which then changed nothing
    moved_aside: Path | None = None


class Session:
    def __init__(self, options: CrawlOptions, crawler: Crawler) -> None:
        self.options, self._crawler = options, crawler
        self.start = Start.parse(options.domain)
        self._listed_starts = read_addresses(Path(options.urls)) if options.urls else []
        self.outbox: asyncio.Queue[RecordItem | None] = asyncio.Queue()
        self.earlier: Feed | None = None
        self.journal: Journal | None = None
        self.crawl: Crawl | None = None
        self._folder: FeedFolder | None = None
        self._moved_aside: Path | None = None
        self.ending = Ending.INTERRUPTED
        self.error: SitemeasureError | None = None

    async def run(self) -> None:
        try:
            async with asyncio.timeout(self.options.max_time), AsyncExitStack() as cleanup:
                self.ending = await self._run(cleanup)
        except TimeoutError:
            self.ending = Ending.MAX_TIME
            if not self.journal:
                self.fail(SitemeasureError("The site gave no page within max_time. Allow more."))
        except (SitemeasureError, OSError) as error:
            self.fail(error)

    def fail(self, error: BaseException) -> None:
        self.ending, self.error = Ending.FAILED, self.error or explain(error)

    def close(self) -> CrawlResult:
        """To be called once the pipelines have written their last item."""
        feed = self.earlier
        if self.journal:
            try:
                self.journal.writer.close(self.ending, str(self.error or ""))
            except OSError as error:
                self.fail(error)
            feed = self.journal.feed()
        if self._folder:
            self._folder.release()
        was_complete = self.ending is Ending.COMPLETE and not self.journal
        return CrawlResult(self.ending, feed, self.error, was_complete, self._moved_aside)

    async def _run(self, cleanup: AsyncExitStack) -> Ending:
        options, start, settings = self.options, self.start, self._crawler.settings
        connection = Connection(urls.host_name(start.host), options, settings)
        cleanup.push_async_callback(connection.close)
        self._folder = FeedFolder(feed_path(Path(options.feeds), start))
        self.earlier = None if options.fresh else self._folder.earlier_crawl(self._scope())
        if self.earlier and self.earlier.complete:
            return Ending.COMPLETE

        credentials = Credentials(start, options)
        fetcher = Fetcher(self._crawler, connection, credentials.headers_for)
        cleanup.callback(fetcher.close)
        robots = Robots(fetcher, obeyed=not options.ignore_robots)
        answers: list[Response] = []
        if self.earlier and self.earlier.state.order:
            origin = urls.origin_of(self.earlier.manifest.starts[0])
            credentials.site = site = start.site_at(origin, subdomains=options.subdomains)
            for url in self.earlier.state.urls if options.subdomains else ():
                site.locate(url)  # which settles each subdomain's spelling as before
        else:
            self.earlier = None
            site, answers = await find_site(start, options, fetcher, robots, credentials)
            self._require_a_first_page(site, answers)

        # Failures that outlast a rerun, while the home page answers, belong to their URLs.
        failed_before = self.earlier and self.earlier.manifest.ended is Ending.FAILED
        limits = Limits(
            settings.getint("CONCURRENT_REQUESTS"),
            settings.getint("URLLENGTH_LIMIT"),
            float("inf") if failed_before else _FAILURES_IN_A_ROW,
        )
        self.journal = self._open_journal(site, self._folder)
        self.crawl = Crawl(site, options, limits, fetcher, robots, self.journal)
        cleanup.push_async_callback(self.crawl.close)
        return await self.crawl.run(answers)

    def _require_a_first_page(self, site: Site, answers: list[Response]) -> None:
        if not answers or self._listed_starts:
            return
        row = classify(answers[-1].url, answers[-1], site).row
        if row.outcome is not Outcome.PAGE:
            cause = row.reason or row.content_type or "no HTML"
            advice = _START_ADVICE.get(row.status or 0, "Start from a page.")
            raise SitemeasureError(f"{row.url} is no page ({cause}). {advice}")

    def _open_journal(self, site: Site, folder: FeedFolder) -> Journal:
        if self.earlier:
            manifest, state = self.earlier.manifest, self.earlier.state
        else:
            manifest = Manifest(
                site=self.start.name,
                starts=self._starts(site),
                scope=self._scope(),
                started=datetime.now(UTC).isoformat(timespec="seconds"),
            )
            state = CrawlState(manifest.starts)
            self._moved_aside = folder.move_aside() if self.options.fresh else None
        if self.options.seed is not None:
            manifest.seed = self.options.seed
        manifest.settings = {name: getattr(self.options, name) for name in _RECORDED_OPTIONS}
        manifest.settings["user_agent"] = self._crawler.settings["USER_AGENT"]
        return Journal(FeedWriter(folder.path, manifest, state.warc_bytes), state, self.outbox)

    def _starts(self, site: Site) -> list[str]:
        starts = [site.home]
        for address in self._listed_starts:
            first, slash, _ = address.partition("/")
            has_bare_host = site.serves(f"http://{first.lower()}/") or (slash and "." in first[2:])
            link = site.link(site.home, f"//{address}" if has_bare_host else address, "start")
            if link.kind is not LinkKind.SITE or not link.target:
                raise UsageError(
                    f"{self.options.urls} lists {address}, which is not on {self.start.name}. "
                    "Remove it, or crawl the other site by itself."
                )
            starts.append(link.target)
        return list(dict.fromkeys(starts))

    def _scope(self) -> dict[str, object]:
        """What must be the same for a rerun to go on from the feed."""
        listed = "\n".join(sorted(self._listed_starts)).encode()
        return {
            "start": without_www(self.start.host) + urls.past_origin(self.start.url),
            "urls": hashlib.sha256(listed).hexdigest()[:16] if listed else None,
            **{name: getattr(self.options, name) for name in _SCOPE_OPTIONS},
        }
