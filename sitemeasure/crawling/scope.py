"""Which of the site's URLs are left out, and why."""

import re

from analysis.feed.graph import UNREACHED, LinkGraph
from analysis.feed.records import Outcome
from analysis.feed.state import NO_URL, CrawlState
from analysis.web import urls
from analysis.web.actions import why_it_acts
from sitemeasure.crawling.robots import Robots
from sitemeasure.options import CrawlOptions

MOST_REDIRECTS = 20
# As in the log-in page that returns to the sign-up page that returns to the log-in page.
_NESTED_URLS = re.compile(r"%25253[DF]", re.IGNORECASE)
_FAR = 2**30


class Scope:
    def __init__(self, options: CrawlOptions, robots: Robots, longest_url: int) -> None:
        self._include = re.compile(options.include)
        self._exclude = re.compile(options.exclude) if options.exclude else None
        self._keep = re.compile(options.keep or "(?!)")
        self._robots, self._longest_url = robots, longest_url

    def keeps(self, url: str) -> bool:
        """Whether the user has put the URL beyond all guards."""
        return bool(self._keep.search(url))

    async def objection(self, url: str, *, is_start: bool = False) -> str | None:
        if len(url) > self._longest_url:
            return f"URL over the limit of {self._longest_url:,} characters"
        if not is_start and not self._include.search(url):
            return "not included"
        if not is_start and self._exclude and self._exclude.search(url):
            return "excluded"
        if (action := why_it_acts(urls.past_origin(url))) and not self.keeps(url):
            return action
        if _NESTED_URLS.search(url) and not self.keeps(url):
            return "holds URLs nested three deep"
        return await self._robots.objection(url)

    async def forbids_probe(self, url: str) -> bool:
        """A probe need not match `include`, or a narrow crawl could test nothing."""
        excluded = self._exclude and self._exclude.search(url)
        return bool(excluded or await self.objection(url, is_start=True))


def redirects_before(state: CrawlState, url_id: int) -> int:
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
        self._known_depths = [_FAR if depth == UNREACHED else depth for depth in depths]
        held, self.held = self.held, []
        waiting = (
            url_id for url_id in held if self._state.outcomes[url_id] == Outcome.WAITING.code
        )
        return [url_id for url_id in waiting if self.admits(url_id)]
