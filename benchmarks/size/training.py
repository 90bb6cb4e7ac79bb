"""Fitting the order's network to what each waiting URL would have shown, by Poisson regression."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from analysis.feed.records import Outcome
from analysis.feed.state import CrawlState
from analysis.order.hubs import FEATURES, Tally, promise
from analysis.size.catalog import SIBLINGS, Catalog
from analysis.size.model import Network
from analysis.size.sample import Sample
from benchmarks.size.sites import Site

Floats = NDArray[np.float32]

_RUNS, _UNITS = 3, 8  # the mean of several runs is steadier than one run with all the units
_STEPS, _BATCH = 1200, 1024
_RATE, _DECAY, _DROPOUT = 0.005, 1.5, 0.05
_BEST, _DRAWN = 32, 80
_NEXT_STEP = 0.4  # the credit for what a URL's best find would show in turn
_DAMPING = 0.6  # keeps a few huge index pages from ruling the fit

UNTRAINED = Network({name: [0] for name in FEATURES}, [0], [0])


@dataclass(frozen=True)
class Lesson:
    """Some of the URLs that waited at one moment of a crawl."""

    features: NDArray[np.float32]
    gains: NDArray[np.float32]

    @classmethod
    def of(cls, site: Site, state: CrawlState, network: Network, rng: Generator) -> "Lesson":
        """Those that `network` favours, and others drawn mostly from the smaller groups."""
        waiting = np.flatnonzero(np.array(state.outcomes) == Outcome.WAITING.code)
        features = Tally(Sample(state)).describe(state, waiting)
        catalog = Catalog.of(state)
        siblings = catalog.rows["groups"][catalog.nodes(waiting), SIBLINGS]
        odds = np.bincount(siblings)[siblings] ** -0.6
        drawn = rng.choice(len(waiting), _DRAWN, p=odds / odds.sum())
        chosen = np.union1d(np.argsort(-promise(features, network))[:_BEST], drawn)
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


def train(lessons: Sequence[Lesson], rng: Generator) -> Network:
    features = np.vstack([lesson.features for lesson in lessons])
    gains = np.concatenate([lesson.gains for lesson in lessons])
    # Each lesson counts alike, however rich its moment was.
    weights = np.concatenate([np.full_like(x.gains, 1 / (x.gains.mean() + 0.5)) for x in lessons])
    centre, scale = features.mean(axis=0, dtype=float), features.std(axis=0, dtype=float) + 0.05
    inputs = ((features - centre) / scale).astype(np.float32)
    firsts, lasts = zip(*(_run(inputs, gains, weights, rng) for _ in range(_RUNS)), strict=True)

    first = np.hstack(firsts)
    slopes = first[:-1] / scale[:, None]
    outputs = np.concatenate([last[:-1] for last in lasts]).astype(float) / _RUNS
    return Network(
        dict(zip(FEATURES, slopes.round(3).tolist(), strict=True)),
        (first[-1] - centre @ slopes).round(3).tolist(),
        outputs.round(3).tolist(),
    )


def _run(inputs: Floats, gains: Floats, weights: Floats, rng: Generator) -> list[Floats]:
    """The two layers. Each has a row of weights per input, and then its biases."""
    first = rng.standard_normal((len(FEATURES) + 1, _UNITS), np.float32) / 8
    last = rng.standard_normal(_UNITS + 1, np.float32) / 50
    moments = [(layer, np.zeros_like(layer), np.zeros_like(layer)) for layer in (first, last)]
    for step in range(1, _STEPS + 1):
        batch = rng.integers(len(inputs), size=_BATCH)
        kept = (rng.random(len(FEATURES)) > _DROPOUT) / np.float32(1 - _DROPOUT)
        given = inputs.take(batch, axis=0) * kept
        hidden = np.maximum(given @ first[:-1] + first[-1], 0)
        expected = np.exp(np.minimum(hidden @ last[:-1] + last[-1], 6))
        errors = weights[batch] * (expected - gains[batch]) / _BATCH
        back = np.outer(errors, last[:-1]) * (hidden > 0)
        gradients = (
            np.vstack([given.T @ back, back.sum(axis=0)]),
            np.append(errors @ hidden, errors.sum()),
        )
        rate = _RATE * min(step / 50, 1, 2 * (1 - step / _STEPS))
        for (layer, mean, square), gradient in zip(moments, gradients, strict=True):
            mean += 0.1 * (gradient - mean)
            square += 0.01 * (gradient**2 - square)
            layer[:-1] *= 1 - rate * _DECAY
            layer -= rate * mean / (np.sqrt(square / (1 - 0.99**step)) + 1e-8)
    return [first, last]
