"""Replay whole sites through the crawl's own order and estimator, and score the estimates.

Each site is scored by a model that was fitted without it.

example:
  python -m benchmarks.size.accuracy GRAPHS
  python -m benchmarks.size.accuracy feeds/ --parts shares within --seeds 5
"""

import argparse
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

import numpy as np

from analysis.output import format_table
from analysis.size.estimator import FEWEST_PAGES, estimate_size
from benchmarks.size.baselines import BASELINES, baseline_ratios
from benchmarks.size.copies import SITEMAPS, with_litter, with_sitemap
from benchmarks.size.folds import model_without
from benchmarks.size.scores import Score, error, score_cells
from benchmarks.size.sites import Site, load_sites

SHARES = (0.02, 0.05, 0.1, 0.2, 0.4)
WITHIN = 30
_COLUMNS = ["pages error", "held", "high/low", "links error", "held", "high/low"]
_COPIES = {
    "16 in flight": lambda site, rng: site,
    "with litter": with_litter,
    **{f"{kind} sitemap": partial(with_sitemap, kind=kind) for kind in SITEMAPS},
}


def baselines(sites: list[Site], seeds: int) -> str:
    ratios = np.array([list(baseline_ratios(site, SHARES)) for site in sites])
    rows = [
        [name, f"{share:.0%}", *map(error, ratios[:, at, baseline].T)]
        for baseline, name in enumerate(BASELINES)
        for at, share in enumerate(SHARES)
    ]
    return format_table(["breadth first", "fetched", "pages error", "links error"], rows)


def shares(sites: list[Site], seeds: int) -> str:
    """With 2 requests in flight, and the sites that are furthest off at a tenth."""
    by_share, at_a_tenth = defaultdict(list), defaultdict(list)
    for site in sites:
        for seed in range(seeds):
            stops = {share * site.pages: share for share in SHARES}
            for stop, scores in _score(site, list(stops), seed, in_flight=2):
                by_share[stops[stop]].append(scores)
                if stops[stop] == 0.1:
                    at_a_tenth[site.name].append([score.ratio for score in scores])
    rows = [[f"{share:.0%}", *_cells(by_share[share])] for share in SHARES]
    tables = [format_table(["fetched", *_COLUMNS], rows)]
    for column, total in enumerate(["pages", "links"]):
        ratios = {name: np.array(runs)[:, column] for name, runs in at_a_tenth.items()}
        worst = sorted(ratios, key=lambda name: -float(error(ratios[name])))[:6]
        rows = [[name, " ".join(f"{ratio:.2f}" for ratio in ratios[name])] for name in worst]
        tables.append(format_table([f"worst {total} at 10%", "estimate/true, by seed"], rows))
    return "\n\n".join(tables)


def copies(sites: list[Site], seeds: int) -> str:
    """With 16 requests in flight, after 200 pages and after a tenth."""
    rows = []
    for name, make_copy in _COPIES.items():
        by_stop, rng = defaultdict(list), np.random.default_rng(1)
        for site in sites:
            copy = make_copy(site, rng=rng)
            for stop, scores in _score(copy, [200, copy.pages / 10], 0, in_flight=16):
                by_stop["200 pages" if stop == 200 else "10%"].append(scores)
        rows += [[name, stop, *_cells(by_stop[stop])] for stop in sorted(by_stop)]
    return format_table(["sites", "fetched", *_COLUMNS], rows)


def within(sites: list[Site], seeds: int) -> str:
    """The stopping rule, asked whenever the pages have grown by a tenth, as in a crawl."""
    stops = [_stop_within(site, seed) for site in sites for seed in range(seeds)]
    ratios, taken = np.array(stops).T
    is_right = np.abs(1 / ratios - 1) <= WITHIN / 100
    quartiles = [f"{share:.1%}" for share in np.percentile(taken, [25, 50, 75, 100])]
    header = ["within", "right", "pages error", "share taken: 25th", "median", "75th", "most"]
    return format_table(header, [[WITHIN, f"{is_right.mean():.0%}", error(ratios), *quartiles]])


def _stop_within(site: Site, seed: int) -> tuple[float, float]:
    """The estimate over the truth, and the share of the site fetched."""
    model, checks = model_without(site.name), FEWEST_PAGES * 1.1 ** np.arange(200)
    for fetched, state in site.crawl(checks, model, seed=seed, in_flight=2):
        if (size := estimate_size(state, model=model)).is_within(WITHIN):
            return size.pages.estimate / site.pages, fetched / site.pages
    return 1, 1


def _score(
    site: Site, stops: list[float], seed: int, in_flight: int
) -> Iterator[tuple[float, tuple[Score, Score]]]:
    model = model_without(site.name)
    for stop, state in site.crawl(stops, model, seed=seed, in_flight=in_flight):
        size = estimate_size(state, model=model)
        yield stop, (Score.of(size.pages, site.pages), Score.of(size.links, site.links))


def _cells(scores: Sequence[tuple[Score, Score]]) -> list[str]:
    return [cell for column in zip(*scores, strict=True) for cell in score_cells(column)]


PARTS = {part.__name__: part for part in (baselines, shares, copies, within)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("graphs", type=Path, help="a folder of .npz graphs or of finished feeds")
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--seeds", type=int, default=3)
    arguments = parser.parse_args()
    sites = list(load_sites(arguments.graphs))
    for part in arguments.parts:
        print(PARTS[part](sites, arguments.seeds), end="\n\n", flush=True)


if __name__ == "__main__":
    main()
