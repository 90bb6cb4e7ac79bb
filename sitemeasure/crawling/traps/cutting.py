"""Which URLs go with a trap's empty pages, and which must stay."""

from collections.abc import Callable

import numpy as np

from analysis.feed.graph import LinkGraph
from analysis.feed.records import Outcome
from analysis.feed.state import NO_URL, CrawlState


def drop_ancestors(state: CrawlState, novel: list[int], empty: set[int]) -> None:
    """An empty page that led to something new is a real page: a quiet month, say."""
    passed = {NO_URL}
    for url_id in novel:
        while (url_id := state.parent[url_id]) not in passed:
            passed.add(url_id)
    empty -= passed


def urls_to_cut(state: CrawlState, empty: set[int], is_inside: Callable[[int], bool]) -> list[int]:
    """The empty pages that only the trap links to, and the waiting URLs that only they link to."""
    graph = LinkGraph.of(state)
    doomed = np.zeros(len(state.urls), bool)
    doomed[list(empty)] = True

    referrers = np.unique(graph.sources[doomed[graph.targets]]).tolist()
    outsiders = [url_id for url_id in referrers if not is_inside(url_id)]
    doomed[graph.targets[np.isin(graph.sources, outsiders)]] = False

    from_doomed = doomed[graph.sources]
    stranded = np.setdiff1d(graph.targets[from_doomed], graph.targets[~from_doomed])
    waiting = stranded[graph.outcomes[stranded] == Outcome.WAITING.code].tolist()
    return [*np.flatnonzero(doomed).tolist(), *filter(is_inside, waiting)]
