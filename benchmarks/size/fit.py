"""Rebuild analysis/size/model.json, and the folds that the accuracy benchmark scores.

example:
  python -m benchmarks.size.fit GRAPHS
"""

import argparse
import json
import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import asdict
from itertools import chain
from pathlib import Path
from typing import TypeVar

import numpy as np
from numpy.random import Generator

from analysis.feed.graph import LinkGraph
from analysis.feed.records import Outcome
from analysis.size.estimator import FEWEST_PAGES
from analysis.size.evidence import Evidence
from analysis.size.model import MODEL_PATH, Model, Network, Weights
from analysis.size.projection import Projection
from benchmarks.size.calibration import Case, calibrate
from benchmarks.size.copies import SITEMAPS, with_fewer_hubs, with_litter, with_sitemap
from benchmarks.size.folds import FOLDS_PATH, Fold
from benchmarks.size.generated import generated_site
from benchmarks.size.hindsight import Lesson
from benchmarks.size.sites import Site, load_sites
from benchmarks.size.training import UNTRAINED, train

FOLDS = 4
_NO_WEIGHTS = Weights({}, {}, {})
_Item = TypeVar("_Item")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("graphs", type=Path, help="a folder of .npz graphs or of finished feeds")
    sites, rng = list(load_sites(parser.parse_args().graphs)), np.random.default_rng(0)
    orders = fit_orders(sites, rng)
    *held_out, shipped = map(Model, orders, *fit_weights(sites, orders, rng))
    names = [site.name for site in sites]
    _write(MODEL_PATH, asdict(shipped))
    _write(FOLDS_PATH, [asdict(Fold(names[k::FOLDS], model)) for k, model in enumerate(held_out)])


def fit_orders(sites: list[Site], rng: Generator) -> list[Network]:
    """The second round learns from the crawls that the first round's networks make."""
    orders, lessons = [UNTRAINED] * FOLDS, defaultdict(list)
    for copies in (_originals(sites), _copies(sites, rng)):
        for fold, site, _ in copies:
            order = orders[fold % FOLDS]
            stops = np.geomspace(3, min(site.pages / 5, 450), 14) * rng.uniform(0.85, 1, 14)
            model = Model(order, _NO_WEIGHTS, _NO_WEIGHTS)
            for _, state in site.crawl(stops, model, seed=rng.integers(1000), in_flight=8):
                lessons[fold].append(Lesson.of(site, state, order, rng))
        orders = _by_fold(lessons, lambda kept: train(kept, rng))
    return orders


def fit_weights(sites: list[Site], orders: list[Network], rng: Generator) -> list[list[Weights]]:
    """Each site is crawled in an order that was fitted without it, as a user's site will be."""
    pages, links = defaultdict(list), defaultdict(list)
    for fold, site, weight in chain(_originals(sites), _copies(sites, rng)):
        shares = np.geomspace(0.017, 0.95, 16) * rng.uniform(0.6, 1, 16)
        stops = [stop for stop in shares * site.pages if FEWEST_PAGES <= stop <= 4000 * weight]
        model = Model(orders[fold % FOLDS], _NO_WEIGHTS, _NO_WEIGHTS)
        in_flight = 2 if weight == 1 else 16
        for _, state in site.crawl(stops, model, seed=rng.integers(1000), in_flight=in_flight):
            projection = Projection(Evidence(state))
            pages[fold].append(
                Case(projection.pages(state.count(Outcome.PAGE)), site.pages, weight)
            )
            links[fold].append(Case(projection.links(LinkGraph.of(state)), site.links, weight))
    return [_by_fold(cases, calibrate) for cases in (pages, links)]


def _originals(sites: list[Site]) -> Iterator[tuple[int, Site, float]]:
    """Each with its fold, and its weight in the fit."""
    return ((index % FOLDS, site, 1) for index, site in enumerate(sites))


def _copies(sites: list[Site], rng: Generator) -> Iterator[tuple[int, Site, float]]:
    for index, (fold, site, weight) in enumerate(_originals(sites)):
        yield fold, site, weight
        yield fold, with_litter(site, rng), 0.4
        for kind in SITEMAPS[index // FOLDS % 2 :: 2]:
            yield fold, with_sitemap(site, kind, rng), 0.3
        yield fold, with_fewer_hubs(site, rng), 0.15
        yield fold, generated_site(index), 0.15


def _by_fold(items: dict[int, list[_Item]], fit: Callable[[list[_Item]], object]) -> list:
    """A fit without each fold in turn, and last one on everything."""
    return [
        fit([item for fold, each in items.items() if fold != left_out for item in each])
        for left_out in range(FOLDS + 1)
    ]


def _write(path: Path, content: object) -> None:
    """JSON with each list of numbers on one line."""
    text = json.dumps(content, indent=2)
    path.write_text(re.sub(r"\[[-\d.,\s]+\]", lambda m: json.dumps(json.loads(m[0])), text) + "\n")


if __name__ == "__main__":
    main()
