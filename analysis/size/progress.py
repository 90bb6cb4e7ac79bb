"""The estimate as a crawl goes on: when it is made anew, and when the crawl may stop on it."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from weakref import WeakKeyDictionary

import numpy as np

from analysis.content.pages import find_content
from analysis.feed.reading import Feed
from analysis.feed.records import Outcome, UrlRecord
from analysis.feed.state import CrawlState
from analysis.size.estimator import Interval, Measure, count_content, measure_content
from analysis.size.model import Model, load_model
from analysis.size.pooling import Floats, sum_by
from analysis.size.verdict import feed_size

# Gives what `estimate_size` takes as `content`, for the state as it stands.
ContentChances = Callable[[], Floats | None]

ROUGH = 30  # percent: a size that need be no closer is given within the budget
# Requests. With those for robots.txt and probes, and those still in flight, they stay under 2,500.
BUDGET = 2340
_CLOSE_STEPS, _CLOSE_STEP = 8, 20  # checkpoints from the budget on, and the requests between them
_PATIENCE = 4  # estimates in a row with no upper end: a list that was just found soon has its end
_FEWEST_REQUESTS = 50  # a few pages may all be of one kind
_REQUESTS_PER_UNSEEN = 0.02  # a rare large list leaves no trace in a smaller sample
_LARGE_KIND = 0.2  # of the site
_FEWEST_OF_A_KIND, _SHARE_OF_A_KIND = 40, 0.01  # pages fetched: the less of the two will do
_GROWTH, _LATE_GROWTH = 1.09, 1.2  # of the requests, from checkpoint to checkpoint
_HEAD_START = 36  # requests: the first checkpoints lie three apart

_FIRST_STOP = 10  # URLs
# Each stop costs a whole estimate, so on a large site they end once this many URLs are known.
_LAST_STOP, _LAST_STOP_SHARE = 20_000, 0.25

_latest: "WeakKeyDictionary[CrawlState, tuple[tuple[int, ...], Measure | None]]" = (
    WeakKeyDictionary()
)


def count_requests(state: CrawlState) -> int:
    return max(state.answers - state.count(Outcome.LEFT_OUT), 0)


def count_checkpoints(state: CrawlState) -> int:
    """How many the crawl has passed. They grow rarer as it grows, so their cost stays level."""
    requests = count_requests(state)
    close = min(max((requests - BUDGET) // _CLOSE_STEP + 1, 0), _CLOSE_STEPS)
    early = math.log(1 + min(requests, BUDGET) / _HEAD_START, _GROWTH)
    return int(early) + close + int(math.log(max(requests / BUDGET, 1), _LATE_GROWTH))


def latest_measure(state: CrawlState, content: ContentChances) -> Measure | None:
    """Kept until the state changes, as the survey and the stopping rule both ask at checkpoints."""
    version = state.answers, len(state.urls), len(state.verdicts)
    if state not in _latest or _latest[state][0] != version:
        _latest[state] = version, measure_content(state, content())
    return _latest[state][1]


def _is_thin(measure: Measure, requests: int) -> bool:
    """Whether the sample is too small to show what is rare, in the site or in a large kind."""
    kinds, total = measure.projection.kinds, measure.total
    pages = sum_by(kinds, total.known + total.unseen)
    fetched = np.bincount(kinds[measure.projection.sample.pages], minlength=len(pages))
    is_thin = fetched < np.minimum(_FEWEST_OF_A_KIND, _SHARE_OF_A_KIND * pages)
    is_large = pages > _LARGE_KIND * pages.sum()
    return bool(requests < _REQUESTS_PER_UNSEEN * total.unseen.sum() or (is_thin & is_large).any())


class LiveSize:
    """A running crawl's content pages, as of its last checkpoint."""

    def __init__(
        self,
        state: CrawlState,
        content: ContentChances,
        model: Model | None = None,
        *,
        has_depth_limit: bool = False,
    ) -> None:
        self._state, self._content, self._model = state, content, model or load_model()
        self._has_depth_limit = has_depth_limit
        self._interval, self._is_too_soon = Interval(0, 0, None), True
        self._checkpoints = -1
        self._pages = self._confirmed = 0  # the pages and content pages that it rests on
        self._open_ended = 0  # how many of the latest estimates in a row had no upper end

    def content_pages(self) -> Interval:
        if (checkpoints := count_checkpoints(self._state)) != self._checkpoints:
            self._checkpoints = checkpoints
            self._estimate()
        return self._interval

    def content_fetched(self) -> int:
        """The pages fetched since the latest estimate count as content until the next."""
        self.content_pages()
        return self._confirmed + max(self._state.count(Outcome.PAGE) - self._pages, 0)

    def is_enough(self, percent: float, *, is_final: bool = True) -> bool:
        """Whether a crawl that was asked for this precision may stop.

        A final yes rests on every row, so that it holds for the feed as written.
        """
        if count_requests(self._state) < _FEWEST_REQUESTS:
            return False
        self.content_pages()
        if is_final and self._suffices(percent):
            self._estimate()
        return self._suffices(percent)

    def _suffices(self, percent: float) -> bool:
        if count_requests(self._state) < BUDGET:
            return self._interval.is_within(percent) and not self._is_too_soon
        if self._interval.high is None:
            return self._open_ended >= _PATIENCE
        return percent >= ROUGH or self._interval.is_within(percent)

    def _estimate(self) -> None:
        state = self._state
        if not self._has_depth_limit and (measure := latest_measure(state, self._content)):
            self._interval, fetched = measure.interval(self._model.pages), measure.confirmed
            self._is_too_soon = measure.unchecked.matters or _is_thin(
                measure, count_requests(state)
            )
        else:
            fetched = count_content(state, self._content())
            self._interval = Interval(fetched, fetched, None)
        self._pages, self._confirmed = state.count(Outcome.PAGE), fetched
        self._open_ended = self._open_ended + 1 if self._interval.high is None else 0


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
            size = LiveSize(state, lambda: find_content(state).chance)
            stops.append(Stop(state.count(Outcome.PAGE), size.content_pages()))
    return [*stops, Stop(feed.state.count(Outcome.PAGE), feed_size(feed).content_pages)]
