"""Gaps between numbered URLs: /page/2 and /page/90 suggest 87 more.

Most gaps mean nothing, as ids and dates skip. Two kinds are trusted: those in a list's paging,
and those in a series that the crawl is still walking, each member leading to the next.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from analysis.feed.records import Outcome
from analysis.feed.state import NO_URL
from analysis.size.catalog import PAGING
from analysis.size.evidence import RECENT, Evidence
from analysis.size.pooling import Floats

_WALKED = 0.4  # the share of a series' members that must have led to another
_FEWEST_WALKED = 10
_NEIGHBOURS = 3  # a link to so near a member is a step
_WINDOW = 30
_WIDEST = 20_000  # beyond this, the numbers are taken for times or hashes


def count_missing(seen: Evidence) -> Floats:
    """By URL id: the unseen pages that are numbered between it and the member before it."""
    missing = np.zeros(len(seen.rows))
    series = _Series(seen)
    if len(series.ids):
        beside_waiting = series.waits | np.roll(series.waits, 1)
        is_paging = seen.rows["traits"][series.ids, PAGING] != 0
        steps = np.where(
            is_paging & series.starts_low,
            series.gaps * beside_waiting,
            series.steps_skipped() * series.is_being_walked(),
        )
        missing[series.ids] = np.maximum(steps - 1, 0) * (steps < _WIDEST) * seen.chance[series.ids]
    return missing


class _Series:
    """Every array has an entry for each numbered URL, sorted by series and then by number."""

    def __init__(self, seen: Evidence) -> None:
        rows = seen.rows
        ids = np.flatnonzero((rows["number"] >= 0) & (rows["origin"] == np.arange(len(rows))))
        keys = rows["series"][ids].astype(np.int64) << 32 | rows["number"][ids]
        self.ids = ids = ids[np.argsort(keys, kind="stable")]
        is_first = np.diff(rows["series"][ids], prepend=-1) != 0
        self._series = np.cumsum(is_first) - 1
        self.waits = seen.outcomes[ids] == Outcome.WAITING.code

        self._firsts = firsts = np.flatnonzero(is_first)
        numbers = rows["number"][ids]
        # ?start=20 and ?start=900 count in twenties, but a page 2 counts in ones.
        unit = np.maximum(np.gcd.reduceat(np.where(numbers == 2, 1, numbers), firsts), 1)
        numbers = numbers // unit[self._series]
        self.gaps = np.diff(numbers, prepend=0) * ~is_first
        self.starts_low = numbers[firsts][self._series] <= _NEIGHBOURS

        place = np.full(len(rows), NO_URL)
        place[ids] = np.arange(len(ids))
        referrers = rows["referrer"][ids]
        self._from = np.where(referrers == NO_URL, NO_URL, place[rows["origin"][referrers]])
        self._is_walked = (self._from != NO_URL) & (self._series[self._from] == self._series)
        self._is_recent = rows["turn"][referrers] > RECENT * seen.turns

    def is_being_walked(self) -> NDArray[np.bool_]:
        leads_on = np.zeros(len(self.ids))
        leads_on[self._from[self._is_walked]] = 1
        leaders, members = self._sum(leads_on), self._sum(np.ones(len(self.ids)))
        goes_on = self._sum(self._is_walked & (self.waits | self._is_recent)) > 0
        return goes_on & (leaders >= np.maximum(_WALKED * members, _FEWEST_WALKED))

    def steps_skipped(self) -> Floats:
        """How many steps would fit in each gap that no link crosses.

        A step is the geometric mean of the nearest gaps that one does cross, since a site's ids
        are dense in some years and sparse in others.
        """
        here = np.arange(len(self.ids))
        is_near = self._is_walked & (abs(self._from - here) <= _NEIGHBOURS)
        crossed = np.zeros(len(here), bool)
        crossed[(here + (self._from > here))[is_near]] = True
        crossed &= self.gaps > 0
        before = np.cumsum(crossed) - crossed
        first = before[self._firsts][self._series]
        start = np.maximum(before - _WINDOW, first)
        end = np.minimum(before + _WINDOW, first + self._sum(crossed).astype(int))
        logs = np.cumsum(np.append(0, np.log(self.gaps[crossed])))
        step = np.exp((logs[end] - logs[start]) / np.maximum(end - start, 1))
        return np.asarray(self.gaps / step * ~crossed)

    def _sum(self, values: NDArray[Any]) -> Floats:
        """The sum over each URL's whole series."""
        return np.asarray(np.bincount(self._series, values)[self._series], float)
