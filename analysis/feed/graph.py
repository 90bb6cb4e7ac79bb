"""The site's link graph, as far as a crawl has seen it."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from analysis.feed.records import Outcome
from analysis.feed.state import NO_URL, CrawlState

Ids = NDArray[np.int32]
UNREACHED = -1


@dataclass(frozen=True)
class LinkGraph:
    """One entry per hyperlink from a page to the site, in fetch order, with redirects followed."""

    outcomes: NDArray[np.uint8]  # by URL id
    final: Ids  # by URL id: where its redirects end
    sources: Ids
    targets: Ids
    starts: Ids
    is_broken: NDArray[np.bool_]  # by URL id: a visitor who ends up here gets no page or file

    @classmethod
    def of(cls, state: CrawlState) -> "LinkGraph":
        outcomes = np.array(state.outcomes, dtype=np.uint8)
        final = redirect_ends(state)
        sources = np.repeat(np.array(state.order, dtype=np.int32), np.diff(state.link_bounds))
        from_page = outcomes[sources] == Outcome.PAGE.code
        targets = final[np.array(state.link_targets, dtype=np.int32)[from_page]]
        return cls(
            outcomes,
            final,
            sources[from_page],
            targets,
            final[state.starts],
            _broken(state, outcomes, final),
        )

    @property
    def is_page(self) -> NDArray[np.bool_]:
        return np.equal(self.outcomes, Outcome.PAGE.code)

    @property
    def is_internal(self) -> NDArray[np.bool_]:
        """By hyperlink: whether it is known to lead to a page."""
        return self.is_page[self.targets]

    def click_depths(self) -> Ids:
        """By URL id: the fewest clicks from a start, or UNREACHED. A redirect is no click."""
        targets = self.targets[np.argsort(self.sources, kind="stable")]
        counts = np.bincount(self.sources, minlength=len(self.outcomes))
        firsts = np.cumsum(counts) - counts  # where each URL's links begin in `targets`
        depths = np.full(len(self.outcomes), UNREACHED, np.int32)
        level, depth = np.unique(self.starts), 0
        while len(level):
            depths[level], sizes = depth, counts[level]
            shifts = np.repeat(firsts[level] - (np.cumsum(sizes) - sizes), sizes)
            linked = targets[shifts + np.arange(len(shifts))]
            level, depth = np.unique(linked[depths[linked] == UNREACHED]), depth + 1
        return depths


@dataclass(frozen=True)
class Traits:
    """What the whole crawl says about each URL, beyond its own row. Arrays by URL id."""

    graph: LinkGraph
    depth: Ids
    links_in: NDArray[np.intp]
    links_out: NDArray[np.intp]  # internal links
    original: Ids  # of a duplicate: the page with the same bytes and the shortest URL

    @classmethod
    def of(cls, state: CrawlState) -> "Traits":
        graph, urls = LinkGraph.of(state), len(state.urls)
        return cls(
            graph,
            graph.click_depths(),
            np.bincount(graph.targets, minlength=urls),
            np.bincount(graph.sources[graph.is_internal], minlength=urls),
            _originals(state, graph),
        )

    @property
    def is_orphan(self) -> NDArray[np.bool_]:
        """Pages that no path of links leads to. Only a complete crawl can tell."""
        return self.graph.is_page & np.equal(self.depth, UNREACHED)


def redirect_ends(state: CrawlState) -> Ids:
    """By URL id: where its redirects end. A loop ends on a redirect."""
    final = np.arange(len(state.urls), dtype=np.int32)
    hops = np.fromiter(state.redirects, dtype=np.int32)
    final[hops] = list(state.redirects.values())
    for _ in range(len(hops).bit_length()):  # each round doubles the hops followed
        final[hops] = final[final[hops]]
    return final


def _broken(state: CrawlState, outcomes: NDArray[np.uint8], ends: Ids) -> NDArray[np.bool_]:
    """The one definition of broken. A firewall, a rate limit or a limit of ours is no fault."""
    is_broken = np.isin(outcomes, [Outcome.BROKEN.code, Outcome.SOFT_404.code])
    for url_id in np.flatnonzero(np.isin(outcomes, [Outcome.FAILED.code, Outcome.REDIRECT.code])):
        row = state.rows[url_id]
        assert row
        if row.redirect:  # a chain ends on a redirect only if it loops or leaves the site
            loops = url_id in state.redirects and ends[url_id] in state.redirects
            is_broken[url_id] = loops or row.redirect.target is None
        else:
            is_broken[url_id] = not row.is_fault_of_the_crawl
    return is_broken


def _originals(state: CrawlState, graph: LinkGraph) -> Ids:
    originals = np.full(len(state.urls), NO_URL, np.int32)
    first_with: dict[str, int] = {}
    pages = np.flatnonzero(graph.is_page).tolist()
    for page in sorted(pages, key=lambda page: (len(state.urls[page]), state.urls[page])):
        row = state.rows[page]
        if row and row.content_hash and first_with.setdefault(row.content_hash, page) != page:
            originals[page] = first_with[row.content_hash]
    return originals
