"""The loop that supervises a crawl: it asks the frontier whenever there is room for a request."""

import asyncio
import math
from collections import deque
from collections.abc import Callable

from scrapy import signals
from scrapy.crawler import Crawler
from scrapy.http import Response

from analysis.content.pages import find_content
from analysis.content.policy import VariantGuard, take_back_skips
from analysis.errors import SitemeasureError
from analysis.feed.reading import Feed
from analysis.feed.records import DROPPED, Ending, LinkKind, Outcome, Record, UrlRecord
from analysis.feed.state import NO_URL, CrawlState
from analysis.feed.writing import FeedWriter
from analysis.order.frontier import Frontier, SurveyFrontier
from analysis.size.progress import LiveSize
from analysis.size.verdict import unanswered_urls
from analysis.web.firewalls import ADVICE
from analysis.web.site import Site
from sitemeasure.fetching import MOST_REDIRECTS, Fetcher, FetchError
from sitemeasure.guesses import Guesser
from sitemeasure.items import item_of
from sitemeasure.middlewares.addresses import AddressMiddleware
from sitemeasure.options import CrawlOptions
from sitemeasure.pipelines import feed_opened, record_written
from sitemeasure.policy.health import OUTAGE_WAITS, Change, Health, outage_pauses
from sitemeasure.policy.rendering import Rendering
from sitemeasure.policy.scope import DepthLimit, Scope
from sitemeasure.policy.sitemaps import Sitemaps
from sitemeasure.policy.soft404 import Soft404s
from sitemeasure.policy.traps.guard import TrapGuard
from sitemeasure.reader import Reader
from sitemeasure.visits import Visit, Visitor

_MOST_BEING_READ = 48
_MOST_SETBACKS = 3  # without getting further


class Supervisor:
    def __init__(
        self,
        site: Site,
        options: CrawlOptions,
        crawler: Crawler,
        fetcher: Fetcher,
        scope: Scope,
        writer: FeedWriter,
        schedule: Callable[..., None],
        frontier_class: type[Frontier],
    ) -> None:
        """`schedule` hands Scrapy a request for a URL, with keywords for its meta."""
        self._site, self._options, self._crawler = site, options, crawler
        self._fetcher, self._scope, self._writer, self._schedule = fetcher, scope, writer, schedule
        self._frontier_class = frontier_class
        self._reader = Reader(site, is_fast=not options.rate)
        self._rendering = Rendering(site, options, crawler, fetcher)
        self._visitor = Visitor(site, fetcher, scope, self._reader, self._store, self._rendering)
        self._most_in_flight = crawler.settings.getint("CONCURRENT_REQUESTS") or 1000
        if not options.rate:  # some are past the downloader, and are being read
            self._most_in_flight += min(3 * (self._most_in_flight - 1), _MOST_BEING_READ)
        self._in_flight: set[str] = set()  # until their rows are in the feed
        self._dropped: list[str] = []
        self._unwritten: set[tuple[type, object]] = set()
        self._news = asyncio.Event()
        self._soft_404s = Soft404s(self._visitor)
        self._guesser = Guesser(site, fetcher, scope, self.read, self._store, self._news)
        self._begin_pass()
        crawler.signals.connect(self._record_written, record_written)
        crawler.signals.connect(self._engine_idle, signals.spider_idle)
        crawler.signals.send_catch_log(feed_opened, writer=writer)

    @property
    def feed(self) -> Feed:
        return self._writer.feed

    @property
    def state(self) -> CrawlState:
        return self._writer.feed.state

    async def run(self, first_responses: list[Response]) -> Ending:
        """`first_responses` are those met while finding the site: they need no second request."""
        await self._scope.robots.require_readable(self._site.origin)
        change = await self._health.check() if self.state.order else None
        await self._take_first(first_responses)
        furthest = setbacks = 0
        while True:
            if change:
                setbacks = setbacks + 1 if change.since <= furthest else 0
                furthest = max(furthest, change.since)
                await self._wait_out(change, is_hopeless=setbacks >= _MOST_SETBACKS)
            await self._read_sitemaps()
            if self._options.all and self.state.count(Outcome.SKIPPED):
                await self._store(take_back_skips(self.state))
            if isinstance(result := await self._visit_all(), Ending):
                return result
            change = result

    async def read(self, url: str, response: Response) -> Visit:
        if url == self.state.urls[0] or self._scope.keeps(url):
            visit = await self._rendering.complete(await self._visitor.read(url, response))
        else:
            visit = await self._soft_404s.read(url, response)
        self._rendering.drop_known_links(visit.row)
        return visit

    def close(self) -> None:
        self._guesser.close()
        self._reader.close()

    def _begin_pass(self) -> None:
        """Make all that depends on the state, which is new after rows were taken back."""
        state = self.state
        self.size = LiveSize(
            state,
            lambda: find_content(state).chance,
            has_depth_limit=self._options.depth is not None,
        )
        self._frontier = self._new_frontier(state, self.feed.manifest.seed)
        self._depth = DepthLimit(state, self._options.depth)
        self._traps = TrapGuard(
            self.feed, self._visitor, self._store, self._scope.keeps, self._drain
        )
        self._variants = None if self._options.all else VariantGuard(state, self._scope.keeps)
        self._health = Health(state, self._ask_again)
        self._screened = 0  # URLs before this id have been checked against the scope
        # URLs that go ahead of the frontier's. First, those that an earlier run got no answer for.
        self._next_up = deque([*unanswered_urls(state), *self._rendering.begin_pass(state)])
        self._loops: set[int] = set()  # the URLs at which a link enters a redirect loop

    def _new_frontier(self, state: CrawlState, seed: int) -> Frontier:
        """Only a crawl that will stop early and estimate the rest has use for guesses."""
        options = self._options
        stops_early = (options.within or options.max_pages) and options.depth is None
        if self._frontier_class is not Frontier or not stops_early:
            return self._frontier_class(state, seed)
        most_guesses = options.max_pages / 2 if options.max_pages else math.inf
        return SurveyFrontier(
            state, seed, content=lambda: find_content(state).chance, most_guesses=most_guesses
        )

    async def _take_first(self, responses: list[Response]) -> None:
        located = {self._site.locate(response.url): response for response in responses}
        for (url, kind), response in located.items():
            if url and kind is LinkKind.SITE:
                self._send(url, answered=response.replace(request=None))
                await self._drain()

    async def _read_sitemaps(self) -> None:
        if self.state.count(Outcome.PAGE):
            await self._soft_404s.learn_site()
        addresses = self._crawler.get_downloader_middleware(AddressMiddleware)
        assert addresses
        sitemaps = Sitemaps(self._site, self._fetcher, self._scope, addresses.site_is_private)
        async for record in sitemaps.unread(self.state):
            await self._store(record)

    async def _visit_all(self) -> Ending | Change:
        while True:
            self._news.clear()
            if self._health.is_due() and (change := await self._check_health()):
                return change
            await self._traps.review_due()
            await self._screen_new_urls()
            if not (ending := self._reason_to_stop()):
                while self._has_room() and self._send_next():
                    pass
            if self._requests_out() or self._dropped or not self._crawler.engine.running:
                await self._wait_for_news()
            elif self._health.ends_in_doubt() and (change := await self._check_health()):
                return change
            elif ending:
                await self._traps.review_last()
                if self._reason_to_stop():
                    return ending
            elif not await self._tie_loose_ends():
                return Ending.COMPLETE

    def _reason_to_stop(self) -> Ending | None:
        options, state = self._options, self.state
        if not (state.count(Outcome.WAITING) or self._next_up):
            return None
        if options.max_pages and state.count(Outcome.PAGE) >= options.max_pages:
            return Ending.MAX_PAGES
        if options.within and not self._next_up:
            is_enough = self.size.is_enough(options.within, is_final=not self._requests_out())
            return Ending.WITHIN if is_enough else None
        return None

    def _has_room(self) -> bool:
        options, room, pages = self._options, self._most_in_flight, self.state.count(Outcome.PAGE)
        if options.max_pages or options.within:  # a short crawl must learn before it chooses
            room = min(room, 2 + pages // 10)
        if options.max_pages:  # each request may turn out to be a page
            room = min(room, options.max_pages - pages)
        return self._requests_out() < room and self._crawler.engine.running

    def _requests_out(self) -> int:
        return len(self._in_flight) + self._guesser.in_flight()

    def _send_next(self) -> bool:
        if isinstance(self._frontier, SurveyFrontier) and (guess := self._frontier.guess()):
            self._guesser.send(guess, self.state)
            return True
        if pick := self._pick():
            url_id, why = pick
            extra = {"in_a_loop": True} if url_id in self._loops else {}
            self._send(self.state.urls[url_id], pick=why, **extra)
        return pick is not None

    def _pick(self) -> tuple[int, str | None] | None:
        while self._next_up:
            if not self.state.outcome(url_id := self._next_up.popleft()).is_verdict:
                return url_id, None
        return self._variants.pick(self._pop) if self._variants else self._pop()

    def _pop(self) -> tuple[int, str | None] | None:
        while pick := self._frontier.pop():
            if self._depth.admits(pick[0]) and self._traps.admits(pick[0]):
                return pick
        return None

    async def _screen_new_urls(self) -> None:
        """Settle what is out of scope at once, so that no estimate takes it for waiting pages."""
        state, robots = self.state, self._scope.robots
        if robots.forget_if_old():
            await robots.require_readable(self._site.origin)
            self._screened = 0
        retries = set() if self._screened else set(self._next_up)
        while self._screened < len(state.urls):
            url_id, self._screened = self._screened, self._screened + 1
            if state.outcomes[url_id] != Outcome.WAITING.code and url_id not in retries:
                continue
            try:
                if reason := await self._scope.leaves_out(state, url_id):
                    await self._store(UrlRecord(state.urls[url_id], Outcome.LEFT_OUT, reason))
            except FetchError as error:
                await self._store(error.row(state.urls[url_id]))
                if url_id in retries:
                    self._next_up.remove(url_id)

    async def _tie_loose_ends(self) -> bool:
        """With the frontier empty, settle what was held back. True if there is more to fetch."""
        await self._traps.review_last()
        self._next_up.extend([*self._traps.release(), *self._depth.release()])
        if self._next_up or (self._variants and self._variants.has_more()):
            return True
        if again := self._rendering.release():
            self._next_up.extend(again)
            return True
        for verdict in self._variants.verdicts() if self._variants else ():
            await self._store(verdict)
        for url_id in self._depth.held:
            if self.state.outcome(url_id) is Outcome.WAITING:
                reason = f"deeper than {self._depth.limit}"
                await self._store(UrlRecord(self.state.urls[url_id], Outcome.LEFT_OUT, reason))
        return False

    # When the site stops being itself

    async def _check_health(self) -> Change | None:
        await self._drain()
        return await self._health.check()

    async def _ask_again(self, url: str) -> UrlRecord | None:
        not_found = self._soft_404s.usual_page(url)
        visit = await self._visitor.probe(url, "witness", not_found, dont_retry=True)
        return visit.row if visit else None

    async def _wait_out(self, change: Change, *, is_hopeless: bool) -> None:
        """Take back what cannot be trusted, and return if the site is soon itself again."""
        self._writer.take_back(change.since)
        self._begin_pass()
        unit = self._crawler.settings.getfloat("RETRY_WAIT")
        for pause in outage_pauses(unit, () if is_hopeless else OUTAGE_WAITS):
            await asyncio.sleep(pause)
            if not await self._health.lasts(change):
                return
        advice = f"{ADVICE} " if change.cause.startswith("blocked") else ""
        raise SitemeasureError(
            f"The site has stopped answering as before, or has changed ({change.cause}). {advice}"
            "Once it is back, run the same command. If the change is for good, add `fresh`."
        )

    # The way to Scrapy, and the way back from the feed

    def _send(self, url: str, **meta: object) -> None:
        self._in_flight.add(url)
        self._schedule(url, **meta)

    async def _store(self, record: Record) -> None:
        """Send a record of the crawl's own through the item pipelines."""
        self._unwritten.add(_key(record))
        await self._crawler.engine.scraper.start_itemproc_async(item_of(record), response=None)
        if _key(record) in self._unwritten:  # a pipeline has dropped it, but the crawl needs it
            self._writer.add(record)
            self._record_written(record)

    async def _drain(self) -> None:
        while self._requests_out():
            self._news.clear()
            await self._wait_for_news()

    async def _wait_for_news(self) -> None:
        await self._news.wait()
        while self._dropped:
            self._writer.add(UrlRecord(self._dropped.pop(), Outcome.LEFT_OUT, DROPPED))

    def _record_written(self, record: Record) -> None:
        self._unwritten.discard(_key(record))
        if isinstance(record, UrlRecord):
            self._in_flight.discard(record.url)
            if record.redirect:
                self._enter_loop_again(self.state.ids[record.url])
        self._news.set()

    def _engine_idle(self) -> None:
        """Nothing is on its way, so a middleware or a pipeline has dropped what is still due."""
        self._dropped += self._in_flight
        self._in_flight.clear()
        self._news.set()

    def _enter_loop_again(self, url_id: int) -> None:
        """A page may send a new visitor round by way of a URL that sets a cookie."""
        redirects = self.state.redirects
        entry = hop = redirects.get(url_id, NO_URL)
        if entry in {NO_URL, url_id} or {entry, url_id} & self._loops:
            return
        for _ in range(MOST_REDIRECTS):
            if (hop := redirects.get(hop, NO_URL)) == url_id:
                self._loops.add(entry)
                self._next_up.append(entry)
                return


def _key(record: Record) -> tuple[type, object]:
    return type(record), getattr(record, "url", None)
