"""The size estimate of a running crawl."""

from analysis.feed.records import Outcome
from analysis.feed.state import CrawlState
from analysis.size.estimator import SizeEstimate, estimate_size

_GROWTH = 1.1


class LiveSize:
    """Estimates anew only when the pages have grown by a tenth, so that the cost stays level."""

    def __init__(self, state: CrawlState) -> None:
        self._state = state
        self._estimate: SizeEstimate | None = None
        self._pages = 0

    def latest(self, *, growth: float = _GROWTH) -> SizeEstimate:
        pages = self._state.count(Outcome.PAGE)
        if self._estimate is None or not self._pages <= pages <= self._pages * growth:
            self._estimate, self._pages = estimate_size(self._state), pages
        return self._estimate

    def is_within(self, percent: float) -> bool:
        """A yes always rests on all of the pages, so it holds for the feed as written."""
        return self.latest().is_within(percent) and self.latest(growth=1).is_within(percent)
