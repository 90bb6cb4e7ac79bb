"""Fitting the order's weights to what each waiting URL would have shown, by Poisson regression."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from analysis.feed.records import Outcome
from analysis.feed.state import CrawlState
from analysis.order.hubs import FEATURES, Tally, promise
from analysis.size.catalog import SIBLINGS, Catalog
from analysis.size.sample import Sample
from benchmarks.size.sites import Site

_STEPS, _RIDGE = 25, 1e-3
_BEST, _DRAWN = 32, 80
_NEXT_STEP = 0.4  # the credit for what a URL's best find would show in turn
_DAMPING = 0.6  # keeps a few huge index pages from ruling the fit


@dataclass(frozen=True)
class Lesson:
    """Some of the URLs that waited at one moment of a crawl."""

    features: NDArray[np.float32]
    gains: NDArray[np.float32]

    @classmethod
    def of(cls, site: Site, state: CrawlState, order: dict[str, float], rng: Generator) -> "Lesson":
        """Those that `order` favours, and others drawn mostly from the smaller groups."""
        waiting = np.flatnonzero(np.array(state.outcomes) == Outcome.WAITING.code)
        features = Tally(Sample(state)).describe(state, waiting)
        catalog = Catalog.of(state)
        siblings = catalog.rows["groups"][catalog.nodes(waiting), SIBLINGS]
        odds = np.bincount(siblings)[siblings] ** -0.6
        drawn = rng.choice(len(waiting), _DRAWN, p=odds / odds.sum())
        chosen = np.union1d(np.argsort(-promise(features, order))[:_BEST], drawn)
        gains = _gains(site, state)[waiting[chosen]] ** _DAMPING
        return cls(features[chosen], gains.astype(np.float32))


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


def train(lessons: Sequence[Lesson]) -> dict[str, float]:
    """By Newton's method, with short steps at first. The constant is of no use for ranking."""
    features = np.vstack([lesson.features for lesson in lessons])
    features = np.column_stack([features, np.ones(len(features))])
    gains = np.concatenate([lesson.gains for lesson in lessons])
    # Each lesson counts alike, however rich its moment was.
    says = np.concatenate([np.full(len(x.gains), 1 / (x.gains.mean() + 0.5)) for x in lessons])
    says /= says.sum()
    weights, ridge = np.zeros(features.shape[1]), np.diag(_RIDGE * features.var(axis=0) + 1e-9)
    for _ in range(_STEPS):
        expected = np.exp(np.minimum(features @ weights, 6))
        gradient = features.T @ (says * (gains - expected)) - ridge @ weights
        step = np.linalg.solve((features.T * says * expected) @ features + ridge, gradient)
        weights += step / max(np.abs(features @ step).max() / 4, 1)
    return dict(zip(FEATURES, weights[:-1].round(2).tolist(), strict=True))
