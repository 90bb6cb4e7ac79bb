"""How the estimate moved while a crawl ran."""

from dataclasses import dataclass

import numpy as np

from analysis.content.pages import find_content
from analysis.feed.reading import Feed
from analysis.feed.records import Outcome, UrlRecord
from analysis.feed.state import CrawlState
from analysis.size.estimator import Interval, estimate_size

_FIRST_STOP = 10  # URLs


@dataclass(frozen=True)
class Stop:
    fetched: int  # pages
    content_pages: Interval


def estimate_history(feed: Feed, points: int = 24) -> list[Stop]:
    """The estimate at up to `points` geometrically spaced moments. The last is the feed's own."""
    rows = max(len(feed.state.order), 1)
    moments = set(np.geomspace(rows, min(_FIRST_STOP, rows), points).round().tolist()) - {rows}
    state, stops = CrawlState(feed.manifest.starts), []
    for record in feed.records():
        state.add(record)
        if isinstance(record, UrlRecord) and len(state.order) in moments:
            stops.append(_stop_at(state))
    return [*stops, _stop_at(state)]


def _stop_at(state: CrawlState) -> Stop:
    size = estimate_size(state, find_content(state).chance)
    return Stop(state.count(Outcome.PAGE), size.content_pages)
