"""Rebuild analysis/size/model.json, and the folds that the accuracy benchmark scores.

example:
  python -m benchmarks.size.fit GRAPHS
"""

import argparse
import json
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import asdict, dataclass
from functools import cache
from itertools import chain
from pathlib import Path
from typing import TypeVar

import msgspec
import numpy as np
from numpy.random import Generator

from analysis.feed.graph import LinkGraph
from analysis.order.hubs import FEATURES
from analysis.size.estimator import Measure, links_by_node, measure_content
from analysis.size.model import MODEL_PATH, Model, Weights, load_model
from analysis.size.progress import BUDGET
from benchmarks.size.calibration import Case, calibrate
from benchmarks.size.copies import SITEMAPS, with_fewer_hubs, with_litter, with_sitemap
from benchmarks.size.generated import GeneratedSite
from benchmarks.size.shapes import SHAPES, generate
from benchmarks.size.sites import Site, crawl, load_sites, unseen_sites
from benchmarks.size.training import Lesson, train

FOLDS = 4
FOLDS_PATH = Path(__file__).with_name("folds.json")
FIRST_SEED = 1000  # of the generated sites. The accuracy benchmark uses lower ones.
_MIXTURES = 16
_NO_WEIGHTS = Weights({}, {})
_Item = TypeVar("_Item")
_Order = dict[str, float]


@dataclass(frozen=True)
class Fold:
    """A model that was fitted without some of the sites, so that they can score it."""

    left_out: list[str]
    model: Model


@cache
def model_without(site: str) -> Model:
    """A site that no fold names was in no fit, so it gets the model that we ship."""
    folds = msgspec.json.decode(FOLDS_PATH.read_bytes(), type=list[Fold])
    return next((fold.model for fold in folds if site in fold.left_out), load_model())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("graphs", type=Path, help="a folder of .npz graphs or of finished feeds")
    sites = [
        site for site in load_sites(parser.parse_args().graphs) if site.name not in unseen_sites()
    ]
    rng = np.random.default_rng(0)
    orders = fit_orders(sites, rng)
    weights = [by_fold(cases, calibrate) for cases in gather_cases(sites, orders, rng)]
    save(sites, list(map(Model, orders, *weights)))


def fit_orders(sites: list[Site], rng: Generator) -> list[_Order]:
    """The second round learns from the crawls that the first round's weights make."""
    orders, lessons = [dict.fromkeys(FEATURES, 0.0)] * FOLDS, defaultdict(list)
    for copies in (_originals(sites), _copies(sites, rng)):
        for fold, site, _ in copies:
            stops = np.geomspace(3, min(site.pages / 5, 450), 14) * rng.uniform(0.85, 1, 14)
            model = Model(orders[fold], _NO_WEIGHTS, _NO_WEIGHTS)
            for _, state in crawl(site, sorted(stops), model, seed=rng.integers(1000), in_flight=4):
                lessons[fold].append(Lesson.of(site, state, orders[fold], rng))
        orders = by_fold(lessons, train)
    return orders


def gather_cases(
    sites: list[Site], orders: list[_Order], rng: Generator
) -> list[dict[int, list[Case]]]:
    """For pages and for links. Each site is crawled in an order that was fitted without it."""
    cases = [defaultdict(list), defaultdict(list)]
    for fold, site, weight in chain(_copies(sites, rng), _originals(sites), _generated(rng)):
        for total, case in cases_of(site, orders[fold], weight, rng):
            cases[total][fold].append(case)
    return cases


def cases_of(
    site: Site | GeneratedSite, order: _Order, weight: float, rng: Generator
) -> Iterator[tuple[int, Case]]:
    """Along one crawl: 0 with a case of its pages, and 1 with one of its links."""
    first, last = np.clip(0.02 * site.pages, 15, 50), min(0.5 * site.pages, BUDGET)
    stops = first * 1.25 ** (np.arange(30) + rng.random())
    model, seed = Model(order, _NO_WEIGHTS, _NO_WEIGHTS), rng.integers(1000)
    in_flight = rng.choice([2, 2, 8])
    for requests, state in crawl(site, stops[stops <= last], model, seed=seed, in_flight=in_flight):
        if not (pages := measure_content(state, None)):
            continue
        has_interval = pages.reason is None
        # What counts most is the estimate near the moment at which `size` should stop.
        usual_stop = min(0.12 * site.pages, 1200)
        nearness = np.exp(-(np.log(requests / usual_stop) ** 2) / 2) * (1 if has_interval else 0.5)
        shapes_interval = has_interval and isinstance(site, Site)
        yield 0, Case(pages.terms(), site.pages, weight * nearness, shapes_interval)
        if site.links:
            worth = links_by_node(pages.projection, LinkGraph.of(state))
            links = Measure(pages.projection, worth, 0)
            yield 1, Case(links.terms(), site.links, weight * nearness, shapes_interval)


def _originals(sites: list[Site]) -> Iterator[tuple[int, Site, float]]:
    """Each with its fold, and its weight in the fit."""
    return ((index % FOLDS, site, 1) for index, site in enumerate(sites))


def _copies(sites: list[Site], rng: Generator) -> Iterator[tuple[int, Site, float]]:
    for index, (fold, site, weight) in enumerate(_originals(sites)):
        yield fold, site, weight
        if site.pages < 6000:
            spoil = with_litter if index // FOLDS % 2 else with_fewer_hubs
            yield fold, spoil(site, rng), 0.4
            yield fold, with_sitemap(site, SITEMAPS[index // FOLDS % len(SITEMAPS)], rng), 0.5


def _generated(rng: Generator) -> Iterator[tuple[int, GeneratedSite, float]]:
    sizes = (1000 * 1000 ** rng.random(_MIXTURES)).astype(int).tolist()
    shapes = [(name, items) for name in SHAPES for items in (None, int(1000 * 20 ** rng.random()))]
    shapes += [("mixture", size) for size in sizes]
    for index, (name, items) in enumerate(shapes):
        yield index % FOLDS, generate(name, FIRST_SEED + index, items), 0.6


def by_fold(items: dict[int, list[_Item]], fit: Callable[[list[_Item]], object]) -> list:
    """A fit without each fold in turn, and last one on everything."""
    return [
        fit([item for fold, each in items.items() if fold != left_out for item in each])
        for left_out in range(FOLDS + 1)
    ]


def save(sites: list[Site], models: list[Model]) -> None:
    names = [site.name for site in sites]
    MODEL_PATH.write_text(json.dumps(asdict(models[-1]), indent=2) + "\n")
    folds = (json.dumps(asdict(Fold(names[k::FOLDS], models[k]))) for k in range(FOLDS))
    FOLDS_PATH.write_text("[\n" + ",\n".join(folds) + "\n]\n")


if __name__ == "__main__":
    main()
