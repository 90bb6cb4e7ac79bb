"""The faults that a crawl has met, the worst of each kind first."""

from collections import defaultdict
from dataclasses import dataclass
from typing import Generic, TypeVar

import numpy as np

from analysis.feed.records import Outcome, UrlRecord
from analysis.feed.state import NO_URL, CrawlState
from analysis.feed.traits import Traits
from analysis.size.verdict import UNCOUNTED

MOST_ROWS = 100
MOST_EXAMPLES = 5
_MOST_HOPS = 10

T = TypeVar("T")


@dataclass(frozen=True)
class Some(Generic[T]):
    """The first of `count` things. The export has them all."""

    first: list[T]
    count: int

    @property
    def more(self) -> int:
        return self.count - len(self.first)


@dataclass(frozen=True)
class BrokenTarget:
    url: str
    reason: str
    links: int
    holders: Some[str]


@dataclass(frozen=True)
class RedirectChain:
    hops: list[str]
    end: str  # what the last hop turned out to be
    links: int


@dataclass(frozen=True)
class LeftOut:
    outcome: str
    reason: str
    urls: Some[str]


def broken_targets(state: CrawlState, traits: Traits) -> Some[BrokenTarget]:
    graph = traits.graph
    is_dead = graph.is_broken & (traits.links_in > 0)
    (dead,) = is_dead.nonzero()
    leads_nowhere = is_dead[graph.targets]
    sources, targets = graph.sources[leads_nowhere], graph.targets[leads_nowhere]
    worst = dead[np.argsort(-traits.links_in[dead], kind="stable")[:MOST_ROWS]].tolist()
    rows = [
        BrokenTarget(
            state.urls[url_id],
            _row(state, url_id).reason or "redirect loop",
            int(traits.links_in[url_id]),
            _some_urls(state, np.unique(sources[targets == url_id]).tolist()),
        )
        for url_id in worst
    ]
    return Some(rows, len(dead))


def redirect_chains(state: CrawlState, traits: Traits) -> Some[RedirectChain]:
    """Each chain from where a link enters it. The longest come first."""
    linked = np.bincount(np.array(state.link_targets, np.int32), minlength=len(state.urls))
    entries = np.flatnonzero((traits.graph.outcomes == Outcome.REDIRECT.code) & (linked > 0))
    chains = [_chain(state, url_id, int(linked[url_id])) for url_id in entries.tolist()]
    chains.sort(key=lambda chain: (-len(chain.hops), -chain.links))
    return Some(chains[:MOST_ROWS], len(chains))


def duplicate_groups(state: CrawlState, traits: Traits) -> Some[Some[str]]:
    copies = defaultdict(list)
    for page in np.flatnonzero(traits.original != NO_URL).tolist():
        copies[int(traits.original[page])].append(page)
    largest = sorted(copies, key=lambda original: -len(copies[original]))[:MOST_ROWS]
    return Some([_some_urls(state, [page, *copies[page]]) for page in largest], len(copies))


def orphans(state: CrawlState, traits: Traits) -> Some[str]:
    return _some_urls(state, np.flatnonzero(traits.is_orphan).tolist(), MOST_ROWS)


def left_out(state: CrawlState, traits: Traits) -> Some[LeftOut]:
    uncounted = [outcome.code for outcome in UNCOUNTED]
    by_cause = defaultdict(list)
    for url_id in np.flatnonzero(np.isin(traits.graph.outcomes, uncounted)).tolist():
        row = _row(state, url_id)
        by_cause[str(row.outcome).replace("_", " "), row.reason or ""].append(url_id)
    causes = sorted(by_cause, key=lambda cause: -len(by_cause[cause]))[:MOST_ROWS]
    rows = [LeftOut(*cause, _some_urls(state, by_cause[cause])) for cause in causes]
    return Some(rows, len(by_cause))


def _chain(state: CrawlState, url_id: int, links: int) -> RedirectChain:
    hops = [url_id]
    while hops[-1] in state.redirects and len(hops) == len(set(hops)) <= _MOST_HOPS:
        hops.append(state.redirects[hops[-1]])
    urls, last = [state.urls[hop] for hop in hops], state.rows[hops[-1]]
    if hops[-1] in state.redirects:
        end = "a loop" if len(set(hops)) < len(hops) else "more redirects"
    elif last and last.redirect:
        urls.append(last.redirect.target or last.redirect.href)
        end = "off the site"
    else:
        end = (last.reason or f"a {last.outcome}") if last else "not fetched yet"
    return RedirectChain(urls, end, links)


def _some_urls(state: CrawlState, ids: list[int], most: int = MOST_EXAMPLES) -> Some[str]:
    return Some([state.urls[url_id] for url_id in ids[:most]], len(ids))


def _row(state: CrawlState, url_id: int) -> UrlRecord:
    row = state.rows[url_id]
    assert row
    return row
