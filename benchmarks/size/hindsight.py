"""What each waiting URL would have shown, which only the whole graph can tell."""

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from analysis.feed.records import Outcome
from analysis.feed.state import CrawlState
from analysis.order.figures import Tally, promise
from analysis.size.catalog import SIBLINGS, Catalog
from analysis.size.model import Network
from benchmarks.size.sites import Site

_BEST, _DRAWN = 32, 80
_NEXT_STEP = 0.4  # the credit for what a URL's best find would show in turn
_DAMPING = 0.6  # keeps a few huge index pages from ruling the fit


@dataclass(frozen=True)
class Lesson:
    """Some of the URLs that waited at one moment of a crawl."""

    figures: NDArray[np.float32]
    gains: NDArray[np.float32]

    @classmethod
    def of(cls, site: Site, state: CrawlState, network: Network, rng: Generator) -> "Lesson":
        """Those that `network` favours, and others drawn mostly from the smaller groups."""
        waiting = np.flatnonzero(np.array(state.outcomes) == Outcome.WAITING.code)
        figures = Tally.of(state).describe(state, waiting)
        siblings = Catalog.of(state).rows["groups"][waiting, SIBLINGS]
        odds = np.bincount(siblings)[siblings] ** -0.6
        drawn = rng.choice(len(waiting), _DRAWN, p=odds / odds.sum())
        chosen = np.union1d(np.argsort(-promise(figures, network))[:_BEST], drawn)
        gains = _gains(site, state)[waiting[chosen]] ** _DAMPING
        return cls(figures[chosen], gains.astype(np.float32))


def _gains(site: Site, state: CrawlState) -> NDArray[np.float64]:
    """By URL id: the unseen pages that it links to, and some credit for the best of them."""
    nodes = [site.nodes[url] for url in state.urls]
    unseen = np.ones(len(site.urls), bool)
    unseen[nodes] = False
    sources, targets = site.distinct_links[:, unseen[site.distinct_links[1]]]
    is_new_page = (site.is_page & unseen)[site.final]
    finds = np.bincount(sources, is_new_page[targets], len(unseen))[site.final]
    best_next = np.zeros(len(unseen))
    np.maximum.at(best_next, sources, finds[targets])
    return (finds + _NEXT_STEP * best_next[site.final])[nodes]
