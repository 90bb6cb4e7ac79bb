"""The crawl's loop: ask the frontier whenever there is room, and store what comes back."""

import asyncio
from collections import deque
from dataclasses import dataclass

from scrapy.http import Response

from analysis.feed.records import Ending, Outcome, UrlRecord
from analysis.feed.state import NO_URL
from analysis.order.frontier import Frontier
from analysis.web.actions import LABELLED_AS_AN_ACTION
from analysis.web.site import Site
from sitemeasure.crawling import scope
from sitemeasure.crawling.arrival import require_readable_robots
from sitemeasure.crawling.journal import Journal
from sitemeasure.crawling.live_size import LiveSize
from sitemeasure.crawling.probes import Prober
from sitemeasure.crawling.reading.reader import PageReader
from sitemeasure.crawling.robots import Robots
from sitemeasure.crawling.sitemaps import Sitemaps
from sitemeasure.crawling.soft404 import Soft404s
from sitemeasure.crawling.traps.guard import TrapGuard
from sitemeasure.crawling.visit import Visit, Visitor
from sitemeasure.network.failures import SiteDown
from sitemeasure.network.fetcher import Fetcher
from sitemeasure.options import CrawlOptions


@dataclass(frozen=True)
class Limits:
    in_flight: int
    longest_url: int
    failures_in_a_row: float


class Crawl:
    def __init__(
        self,
        site: Site,
        options: CrawlOptions,
        limits: Limits,
        fetcher: Fetcher,
        robots: Robots,
        journal: Journal,
    ) -> None:
        self._site, self._options, self._limits = site, options, limits
        self._fetcher, self._robots, self._journal = fetcher, robots, journal
        self.state = state = journal.state
        self.size = LiveSize(state)
        self._frontier = Frontier(state, journal.writer.manifest.seed)
        self._scope = scope.Scope(options, robots, limits.longest_url)
        self._depth = scope.DepthLimit(state, options.depth)
        self._reader = PageReader(site, is_fast=not options.rate)
        self._visitor = Visitor(site, fetcher, self._reader)
        prober = Prober(self._visitor, self._scope, journal)
        self._soft_404s = Soft404s(site, prober)
        self._traps = TrapGuard(journal, prober, self._scope.keeps, self._visits_ended)
        self._screened = 0  # URLs before this id have been checked against the scope
        self._next_up: deque[int] = deque()  # URLs that go ahead of the frontier's
        self._tried_again: set[int] = set()
        self._unanswered: list[UrlRecord] = []
        self._in_flight = 0
        self._visit_ended = asyncio.Event()

    async def run(self, first_answers: list[Response]) -> Ending:
        """`first_answers` are those met while finding the site, so they need no second request."""
        await require_readable_robots(self._site.origin, self._robots)
        answers = {self._site.locate(answer.url)[0] or "": answer for answer in first_answers}
        for url, answer in answers.items():
            await self._store(await self._visitor.read(url, answer))
        self._fetcher.witness = self._witness()
        if self._fetcher.witness:
            await self._soft_404s.learn_site()
        async for sitemap in Sitemaps(self._site, self._fetcher, self._robots).unread(self.state):
            await self._journal.store(sitemap)
        try:
            async with asyncio.TaskGroup() as visits:
                return await self._visit_all(visits)
        except ExceptionGroup as group:
            raise group.exceptions[0] from None

    async def close(self) -> None:
        await self._reader.close()

    async def _visit_all(self, visits: asyncio.TaskGroup) -> Ending:
        while True:
            self._visit_ended.clear()
            await self._traps.review_due()
            await self._screen_new_urls()
            if not (ending := self._reason_to_stop()):
                while self._has_room() and (pick := self._pick()):
                    self._in_flight += 1
                    visits.create_task(self._visit(*pick))
            if self._in_flight:
                await self._visit_ended.wait()
            elif ending:
                await self._traps.review_last()
                if self._reason_to_stop():
                    return ending
            elif not await self._tie_loose_ends():
                return Ending.COMPLETE

    async def _visits_ended(self) -> None:
        while self._in_flight:
            self._visit_ended.clear()
            await self._visit_ended.wait()

    def _reason_to_stop(self) -> Ending | None:
        options = self._options
        if not self.state.count(Outcome.WAITING):
            return None
        if options.max_pages and self.state.count(Outcome.PAGE) >= options.max_pages:
            return Ending.MAX_PAGES
        if options.within and options.depth is None and self.size.is_within(options.within):
            return Ending.WITHIN
        return None

    def _has_room(self) -> bool:
        options, room, pages = self._options, self._limits.in_flight, self.state.count(Outcome.PAGE)
        if options.max_pages or options.within:  # a short crawl must learn before it chooses
            room = min(room, 2 + pages // 10)
        if options.max_pages:  # each request may turn out to be a page
            room = min(room, options.max_pages - pages)
        return self._in_flight < room

    def _pick(self) -> tuple[int, str | None] | None:
        while self._next_up:
            if self.state.outcomes[url_id := self._next_up.popleft()] != Outcome.TRAP.code:
                return url_id, None
        while pick := self._frontier.pop():
            if self._depth.admits(pick[0]) and self._traps.admits(pick[0]):
                return pick
        return None

    async def _screen_new_urls(self) -> None:
        """Settle what is out of scope at once, so that no estimate takes it for waiting pages."""
        state = self.state
        if self._robots.forget_if_old():
            await require_readable_robots(self._site.origin, self._robots)
            self._screened = 0
        while self._screened < len(state.urls):
            url_id, self._screened = self._screened, self._screened + 1
            if state.outcomes[url_id] != Outcome.WAITING.code:
                continue
            is_start = url_id < len(state.starts)
            reason = await self._scope.objection(state.urls[url_id], is_start=is_start)
            url, parent = state.urls[url_id], state.parent[url_id]
            linked_from = parent != NO_URL and state.rows[parent]
            if linked_from and url in linked_from.actions and not self._scope.keeps(url):
                reason = reason or LABELLED_AS_AN_ACTION
            if scope.redirects_before(state, url_id) > scope.MOST_REDIRECTS:
                reason = f"behind more than {scope.MOST_REDIRECTS} redirects"
            if reason:
                await self._leave_out(url_id, reason)

    async def _leave_out(self, url_id: int, reason: str) -> None:
        await self._journal.store(UrlRecord(self.state.urls[url_id], Outcome.LEFT_OUT, reason))

    async def _visit(self, url_id: int, pick: str | None) -> None:
        result = await self._visitor.visit(self.state.urls[url_id])
        row = result.row
        row.pick = pick
        may_be_soft = result.response and url_id > 0 and not self._scope.keeps(row.url)
        if may_be_soft and await self._soft_404s.is_soft_404(result):
            row.outcome, row.reason = Outcome.SOFT_404, "same as the answer for a missing URL"
            result = Visit(row)
        await self._store(result)
        self._retry_if_cookie_loop(url_id)
        self._in_flight -= 1
        self._visit_ended.set()

    async def _store(self, result: Visit) -> None:
        if not result.unanswered:
            await self._store_unanswered()
            await self._journal.store(result.row, result.warc_record)
            return
        # These rows are held back until another URL answers: they stay waiting if none does.
        self._unanswered.append(result.row)
        if len(self._unanswered) >= self._limits.failures_in_a_row:
            raise SiteDown(
                f"{len(self._unanswered)} URLs in a row got no answer ({result.row.reason}). "
                "Run the same command to try them again."
            )

    async def _store_unanswered(self) -> None:
        while self._unanswered:
            await self._journal.store(self._unanswered.pop(0))

    def _retry_if_cookie_loop(self, url_id: int) -> None:
        """A page may send a first visitor round by way of a URL that sets a cookie."""
        redirects = self.state.redirects
        entry = hop = redirects.get(url_id, NO_URL)
        is_new = entry != NO_URL and entry not in self._tried_again
        if not (is_new and self._fetcher.connection.has_cookies):
            return
        for _ in range(scope.MOST_REDIRECTS):
            if (hop := redirects.get(hop, NO_URL)) == url_id:
                self._tried_again.add(entry)
                self._next_up.append(entry)
                return

    async def _tie_loose_ends(self) -> bool:
        """With the frontier empty, settle what was held back. True if there is more to fetch."""
        await self._traps.review_last()
        self._next_up.extend([*self._traps.release(), *self._depth.release()])
        if self._next_up:
            return self._has_room()
        await self._store_unanswered()
        for url_id in self._depth.held:
            if self.state.outcomes[url_id] == Outcome.WAITING.code:
                await self._leave_out(url_id, f"deeper than {self._depth.limit}")
        return False

    def _witness(self) -> str | None:
        first_page = self.state.outcomes.find(Outcome.PAGE.code)
        return self.state.urls[first_page] if first_page >= 0 else None
