"""How the estimate moved while a crawl ran."""

from dataclasses import dataclass

import numpy as np

from analysis.content.pages import find_content
from analysis.feed.reading import Feed
from analysis.feed.records import Outcome, UrlRecord
from analysis.feed.state import CrawlState
from analysis.size.estimator import Interval, estimate_size
from analysis.size.verdict import feed_size

_FIRST_STOP = 10  # URLs
# Each stop costs a whole estimate, so on a large site they end once this many URLs are known.
_LAST_STOP, _LAST_STOP_SHARE = 20_000, 0.25


@dataclass(frozen=True)
class Stop:
    fetched: int  # pages
    content_pages: Interval


def estimate_history(feed: Feed, points: int = 24) -> list[Stop]:
    """The estimate at up to `points` geometrically spaced moments. The last is the feed's own."""
    rows = max(len(feed.state.order), 1)
    moments = set(np.geomspace(rows, min(_FIRST_STOP, rows), points).round().tolist()) - {rows}
    most_urls = max(_LAST_STOP, _LAST_STOP_SHARE * len(feed.state.urls))
    state = CrawlState(feed.manifest.starts)
    stops: list[Stop] = []
    for record in feed.records():
        state.add(record)
        if len(state.urls) > most_urls or len(stops) == len(moments):
            break
        if isinstance(record, UrlRecord) and len(state.order) in moments:
            size = estimate_size(state, find_content(state).chance)
            stops.append(Stop(state.count(Outcome.PAGE), size.content_pages))
    return [*stops, Stop(feed.state.count(Outcome.PAGE), feed_size(feed).content_pages)]
