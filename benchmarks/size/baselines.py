"""What a breadth-first crawl can say of a site's size."""

from collections.abc import Iterator, Sequence

import numpy as np

from analysis.feed.graph import LinkGraph
from analysis.feed.records import Outcome
from analysis.feed.state import CrawlState
from analysis.size.paper import PaperEstimate, fit_all_steps
from analysis.size.summary import sampled_links
from benchmarks.size.sites import Site

BASELINES = ("found so far", "equations 8 to 10")


def baseline_ratios(site: Site, shares: Sequence[float]) -> Iterator[list[tuple[float, float]]]:
    """By share and baseline: its pages and its links, each over the true number.

    Where the equations have no solution, what has been found so far stands in.
    """
    state, rng = CrawlState(site.urls[:1]), np.random.default_rng(0)
    for share in shares:
        while state.count(Outcome.PAGE) < share * site.pages:
            state.add(site.fetch(state.urls[len(state.order)]))
        links = sampled_links(LinkGraph.of(state))
        found = PaperEstimate(state.count(Outcome.PAGE) + state.count(Outcome.WAITING), len(links))
        fit = fit_all_steps(links, rng)
        estimates = found, fit if isinstance(fit, PaperEstimate) else found
        yield [(each.pages / site.pages, each.links / site.links) for each in estimates]
