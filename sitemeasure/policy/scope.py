"""Which of the site's URLs are left out, and why."""

import re

from scrapy.crawler import Crawler

from analysis.feed.graph import UNREACHED, LinkGraph
from analysis.feed.records import DISALLOWED, Outcome
from analysis.feed.state import NO_URL, CrawlState
from analysis.web import urls
from analysis.web.actions import LABELLED_AS_AN_ACTION, why_it_acts
from sitemeasure.fetching import MOST_REDIRECTS, Fetcher
from sitemeasure.options import CrawlOptions
from sitemeasure.policy.robots import Robots

# As in the log-in page that returns to the sign-up page that returns to the log-in page.
_NESTED_URLS = re.compile(r"%25253[DF]", re.IGNORECASE)
_FAR = 2**30


class Scope:
    """Each method that gives a reason raises FetchError if robots.txt cannot be read."""

    def __init__(self, options: CrawlOptions, crawler: Crawler, fetcher: Fetcher) -> None:
        self.robots = Robots(crawler, fetcher, self.is_harmless, obeyed=not options.ignore_robots)
        self._include = re.compile(options.include)
        self._exclude = re.compile(options.exclude or "(?!)")
        self._keep = re.compile(options.keep or "(?!)")
        self._longest_url = crawler.settings.getint("URLLENGTH_LIMIT")

    def keeps(self, url: str) -> bool:
        """Whether the user has put the URL beyond all guards."""
        return bool(self._keep.search(url))

    async def is_harmless(self, _source: str, url: str) -> bool:
        """Whether to follow a redirect of robots.txt or a sitemap, which may leave the site."""
        return not self._why_it_acts(url)

    async def forbids(self, url: str) -> str | None:
        """Why no request at all may be made for the URL."""
        if not (url := urls.resolve(url, "") or "") or not urls.split(url):
            return None
        return await self._forbids(url)

    async def forbids_probe(self, url: str) -> bool:
        """A probe need not match `include`, or a narrow crawl could test nothing."""
        return bool(self._exclude.search(url) or await self.forbids(url))

    async def admits_guess(self, url: str) -> bool:
        """Whether the crawl would fetch this URL of the site, if a page linked to it."""
        return bool(self._include.search(url)) and not await self.forbids_probe(url)

    async def leaves_out(self, state: CrawlState, url_id: int) -> str | None:
        """Why a URL that the crawl has found is not fetched."""
        url, parent = state.urls[url_id], state.parent[url_id]
        if url_id >= len(state.starts):
            if not self._include.search(url):
                return "not included"
            if self._exclude.search(url):
                return "excluded"
        if _redirects_before(state, url_id) > MOST_REDIRECTS:
            return f"behind more than {MOST_REDIRECTS} redirects"
        is_listed = bool(state.listed[url_id])
        if reason := await self._forbids(url, is_listed=is_listed):
            return reason
        linked_from = parent != NO_URL and not is_listed and state.rows[parent]
        if linked_from and url in linked_from.actions and not self.keeps(url):
            return LABELLED_AS_AN_ACTION
        return None

    async def _forbids(self, url: str, *, is_listed: bool = False) -> str | None:
        if 0 < self._longest_url < len(url):
            return f"URL over the limit of {self._longest_url:,} characters"
        if action := self._why_it_acts(url, is_listed=is_listed):
            return action
        if _NESTED_URLS.search(url) and not self.keeps(url):
            return "holds URLs nested three deep"
        return None if await self.robots.allows(url) else DISALLOWED

    def _why_it_acts(self, url: str, *, is_listed: bool = False) -> str | None:
        reason = why_it_acts(urls.clean(urls.past_origin(url)), is_listed=is_listed)
        return reason if reason and not self.keeps(url) else None


def _redirects_before(state: CrawlState, url_id: int) -> int:
    hops = 0
    while (url_id := state.parent[url_id]) != NO_URL and state.outcomes[
        url_id
    ] == Outcome.REDIRECT.code:
        hops += 1
    return hops


class DepthLimit:
    """Holds back URLs that seem too deep. The crawl may yet find a shorter way to them."""

    def __init__(self, state: CrawlState, limit: int | None) -> None:
        self._state, self.limit = state, limit
        self._known_depths = [0] * len(state.starts)  # never below the true ones
        self.held: list[int] = []

    def admits(self, url_id: int) -> bool:
        if self.limit is None:
            return True
        state, depths = self._state, self._known_depths
        for parent in state.parent[len(depths) :]:
            click = parent != NO_URL and state.outcomes[parent] != Outcome.REDIRECT.code
            depths.append(_FAR if parent == NO_URL else depths[parent] + click)
        if depths[url_id] > self.limit:
            self.held.append(url_id)
        return depths[url_id] <= self.limit

    def release(self) -> list[int]:
        """The held URLs that all the links seen so far bring within the limit."""
        if not self.held:
            return []
        graph = LinkGraph.of(self._state)
        depths = graph.click_depths()[graph.final].tolist()
        for url_id, depth in enumerate(depths[: len(self._known_depths)]):
            if depth != UNREACHED:
                self._known_depths[url_id] = min(self._known_depths[url_id], depth)
        held, self.held = self.held, []
        waiting = (
            url_id for url_id in held if self._state.outcomes[url_id] == Outcome.WAITING.code
        )
        return [url_id for url_id in waiting if self.admits(url_id)]
