"""Replay whole sites through the crawl's own order and estimator, and score the estimates.

Each real site is scored by a model that was fitted without it. Shares are of requests, guesses
included, over the site's pages.

example:
  python -m benchmarks.size.accuracy GRAPHS --unseen --seeds 5
  python -m benchmarks.size.accuracy feeds/ --parts shares within
  python -m benchmarks.size.accuracy --parts large mixtures
"""

import argparse
import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import astuple, dataclass
from functools import partial
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from analysis.feed.graph import LinkGraph
from analysis.feed.records import Outcome
from analysis.feed.state import CrawlState
from analysis.output import format_table
from analysis.size.estimator import Interval, estimate_size
from analysis.size.paper import PaperEstimate, fit_all_steps
from analysis.size.progress import ROUGH, LiveSize
from analysis.size.summary import sampled_links
from benchmarks.size.copies import SITEMAPS, with_litter, with_sitemap
from benchmarks.size.fit import model_without
from benchmarks.size.generated import GeneratedSite
from benchmarks.size.shapes import SHAPES, generate
from benchmarks.size.sites import Site, crawl, load_sites, unseen_sites

SHARES = (0.05, 0.1, 0.2)
_COLUMNS = ["pages error", "held", "high/low", "links error", "held", "high/low"]
_COPIES = {
    "16 in flight": lambda site, rng: site,
    "with litter": with_litter,
    **{f"{kind} sitemap": partial(with_sitemap, kind=kind) for kind in SITEMAPS},
}


@dataclass(frozen=True)
class Score:
    """ "At least N" counts as an infinitely wide interval."""

    ratio: float  # the estimate over the truth
    miss: float  # how many times the truth lies outside the interval, or 1
    width: float  # high over low

    @classmethod
    def of(cls, interval: Interval, truth: int) -> "Score":
        low, high = max(interval.low, 1), interval.high or math.inf
        return cls(max(interval.estimate, 1) / truth, max(low / truth, truth / high, 1), high / low)


def error(ratios: ArrayLike) -> str:
    """The geometric mean of max(estimate/true, true/estimate)."""
    return f"{np.exp(np.abs(np.log(ratios)).mean()):.3f}"


def stop_within(site: Site | GeneratedSite, seed: int) -> tuple[Score, int]:
    """The answer of `size`, and its requests. A site that it crawls to the end is exact."""
    model, size = model_without(site.name), None
    for requests, state in crawl(site, range(1, 2 * site.pages), model, seed=seed, in_flight=2):
        size = size or LiveSize(state, lambda: None, model)
        if size.is_enough(ROUGH):
            return Score.of(size.content_pages(), site.pages), int(requests)
    return Score(1, 1, 1), site.pages


def baselines(sites: list[Site], seeds: int) -> str:
    """What a breadth-first crawl can say. Where the equations fail, what it found stands in."""
    ratios, rng = defaultdict(list), np.random.default_rng(0)
    for site in sites:
        state = CrawlState([site.start])
        for share in SHARES:
            while len(state.order) < share * site.pages:
                state.add(site.fetch(state.urls[len(state.order)]))
            links = sampled_links(LinkGraph.of(state))
            found = PaperEstimate(
                state.count(Outcome.PAGE) + state.count(Outcome.WAITING), len(links)
            )
            fit = fit_all_steps(links, rng)
            paper = fit if isinstance(fit, PaperEstimate) else found
            for name, each in ("found so far", found), ("equations 8 to 10", paper):
                ratios[name, share].append((each.pages / site.pages, each.links / site.links))
    rows = [
        [name, f"{share:.0%}", *map(error, np.transpose(ratios[name, share]))]
        for name, share in sorted(ratios)
    ]
    return format_table(["breadth first", "requests", "pages error", "links error"], rows)


def shares(sites: list[Site], seeds: int) -> str:
    """With 2 requests in flight, and the sites that are furthest off at a tenth."""
    by_share, at_a_tenth = defaultdict(list), defaultdict(list)
    for site in sites:
        for seed in range(seeds):
            for share, scores in _scores(site, SHARES, seed, in_flight=2):
                by_share[share].append(scores)
                if share == 0.1:
                    at_a_tenth[site.name].append([score.ratio for score in scores])
    rows = [[f"{share:.0%}", *_cells(by_share[share])] for share in SHARES]
    tables = [format_table(["requests", *_COLUMNS], rows)]
    for column, total in enumerate(["pages", "links"]):
        ratios = {name: np.array(runs)[:, column] for name, runs in at_a_tenth.items()}
        worst = sorted(ratios, key=lambda name: -float(error(ratios[name])))[:6]
        rows = [[name, " ".join(f"{ratio:.2f}" for ratio in ratios[name])] for name in worst]
        tables.append(format_table([f"worst {total} at 10%", "estimate/true, by seed"], rows))
    return "\n\n".join(tables)


def copies(sites: list[Site], seeds: int) -> str:
    """After a tenth, with 16 requests in flight."""
    rows = []
    for name, make_copy in _COPIES.items():
        rng = np.random.default_rng(1)
        runs = (_scores(make_copy(site, rng=rng), [0.1], 0, in_flight=16) for site in sites)
        rows.append([name, *_cells([scores for run in runs for _, scores in run])])
    return format_table(["copy", *_COLUMNS], rows)


def within(sites: list[Site], seeds: int) -> str:
    stops = [(*stop_within(site, seed), site.pages) for site in sites for seed in range(seeds)]
    quartiles = np.percentile([requests / pages for _, requests, pages in stops], [25, 50, 75])
    row = [len(stops), *_stop_cells([stop[0] for stop in stops]), *(f"{q:.1%}" for q in quartiles)]
    return format_table(["stops", *_STOP_COLUMNS, "requests: 25th", "median", "75th"], [row])


def large(_: list[Site], seeds: int) -> str:
    """Where `size` stops on each generated shape."""
    rows, everything = [], []
    for name in SHAPES:
        sites = (generate(name, seed) for seed in range(seeds))
        runs = [(*stop_within(site, seed), site.pages) for seed, site in enumerate(sites)]
        scores, requests, pages = zip(*runs, strict=True)
        rows.append(
            [name, pages[0], *_stop_cells(scores), round(np.median(requests)), max(requests)]
        )
        everything += runs
    scores, requests, _ = zip(*everything, strict=True)
    rows.append(["all", None, *_stop_cells(scores), round(np.median(requests)), max(requests)])
    return format_table(["shape", "pages", *_STOP_COLUMNS, "requests: median", "most"], rows)


def mixtures(_: list[Site], seeds: int) -> str:
    """Where `size` stops on 20 random sites for each seed, of 50,000 to 2,000,000 items."""
    sizes = np.geomspace(50_000, 2_000_000, 20 * seeds).astype(int).tolist()
    sites = (generate("mixture", 100 + seed, items) for seed, items in enumerate(sizes))
    scores, requests = zip(*(stop_within(site, 0) for site in sites), strict=True)
    row = [len(sizes), *_stop_cells(scores), round(np.median(requests)), max(requests)]
    return format_table(["stops", *_STOP_COLUMNS, "requests: median", "most"], [row])


def _scores(
    site: Site, shares: Sequence[float], seed: int, in_flight: int
) -> Iterator[tuple[float, tuple[Score, Score]]]:
    model, stops = model_without(site.name), [share * site.pages for share in shares]
    for share, (_, state) in zip(
        shares, crawl(site, stops, model, seed=seed, in_flight=in_flight), strict=False
    ):
        size = estimate_size(state, model=model)
        yield share, (Score.of(size.pages, site.pages), Score.of(size.links, site.links))


def _cells(scores: Sequence[tuple[Score, Score]]) -> list[str]:
    """For pages and for links: the error, how often the interval held, and its median width."""
    return [
        cell
        for column in zip(*scores, strict=True)
        for cell in (
            error([score.ratio for score in column]),
            f"{np.mean([score.miss == 1 for score in column]):.0%}",
            f"{np.median([score.width for score in column]):.2f}",
        )
    ]


_STOP_COLUMNS = ["error", "worst", "held", "missed by 2x", "high/low", "at least"]


def _stop_cells(scores: Sequence[Score]) -> list[str | int]:
    ratios, misses, widths = np.array([astuple(score) for score in scores]).T
    worst = np.maximum(ratios, 1 / ratios).max()
    cells = [error(ratios), f"{worst:.2f}", f"{np.mean(misses == 1):.0%}", int((misses > 2).sum())]
    return [*cells, f"{np.median(widths):.2f}", int(np.isinf(widths).sum())]


PARTS = {part.__name__: part for part in (baselines, shares, copies, within, large, mixtures)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("graphs", type=Path, nargs="?", help="a folder of .npz graphs or of feeds")
    parser.add_argument("--unseen", action="store_true", help="score the sites kept out of the fit")
    parser.add_argument("--parts", nargs="+", choices=PARTS)
    parser.add_argument("--seeds", type=int, default=3)
    arguments = parser.parse_args()
    sites = load_sites(arguments.graphs) if arguments.graphs else []
    sites = [site for site in sites if (site.name in unseen_sites()) == arguments.unseen]
    for part in arguments.parts or (list(PARTS)[:4] if sites else list(PARTS)[4:]):
        print(PARTS[part](sites, arguments.seeds), end="\n\n", flush=True)


if __name__ == "__main__":
    main()
