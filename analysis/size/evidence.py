"""The URLs fetched so far, as a sample of those that wait."""

from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from analysis.feed.records import Outcome
from analysis.feed.state import CrawlState
from analysis.size.catalog import FILE, ROUTE, SECTION, SHAPE, Catalog, Ids
from analysis.size.pooling import Floats, Groups, Pool

RECENT = 0.8  # the last fifth of the crawl
_SURVEY_WEIGHT = 5
_STANDINGS = 6  # no link, one or more; and in a sitemap or not
MOST_FINDS = 10  # a page with more is a hub, and says little about the others
_PAGE_PRIOR, _FILE_PRIOR = 0.97, 0.01


class Evidence:
    """A redirect to a new URL counts as that URL, under the spelling that the site links to."""

    def __init__(self, state: CrawlState) -> None:
        catalog = Catalog.of(state)
        self.rows, self.inlinks = catalog.rows, catalog.inlinks
        self.groups: Groups = np.ascontiguousarray(self.rows["groups"].T, np.intp)
        self.turns = len(state.order)
        self.unlisted: NDArray[np.bool_] = ~np.array(state.listed, bool)

        self.end = np.arange(len(self.rows))  # by URL id: where its redirects to new URLs end
        is_own = self.rows["origin"] == self.end
        self.end[self.rows["origin"][~is_own]] = self.end[~is_own]
        self.outcomes = np.where(
            is_own, np.array(state.outcomes, np.uint8)[self.end], Outcome.REDIRECT.code
        )
        self.waiting: Ids = np.flatnonzero(self.outcomes == Outcome.WAITING.code)
        is_verdict = np.isin(
            self.outcomes, (Outcome.TRAP.code, Outcome.LEFT_OUT.code, Outcome.SKIPPED.code)
        )
        self.tried: Ids = np.flatnonzero(
            is_own & (self.outcomes != Outcome.WAITING.code) & ~is_verdict
        )
        self.pages: Ids = np.flatnonzero(self.outcomes == Outcome.PAGE.code)
        self.links = self.rows["links"][self.end[self.pages]]  # by page
        self._page_groups = self.groups[:, self.pages]

    @cached_property
    def chance(self) -> Floats:
        """By URL id: the chance that it is a page."""
        return self.forecast(self.outcomes == Outcome.PAGE.code)

    def forecast(self, is_so: NDArray[np.bool_]) -> Floats:
        """By URL id: `is_so`, and for a waiting URL the rate among those like it."""
        rates = Pool.of(self._kinds(self.tried), is_so[self.tried], np.ones(len(self.tried)))
        prior = np.where(self.rows["traits"][self.waiting, FILE], _FILE_PRIOR, _PAGE_PRIOR)
        chance = is_so.astype(float)
        chance[self.waiting] = rates.means(self._kinds(self.waiting), prior)
        return chance

    def chance_error(self, worth: Floats) -> float:
        """The standard error of the waiting URLs' worth, from not knowing which are pages."""
        tried, waiting = self._kinds(self.tried)[0], self._kinds(self.waiting)[0]
        trials = np.bincount(tried, minlength=2 * _STANDINGS) + 1
        rates = (np.bincount(tried, self.chance[self.tried], len(trials)) + 0.5) / trials
        at_stake = np.bincount(waiting, worth[self.waiting], len(trials))
        return float(np.sqrt(at_stake**2 @ (rates * (1 - rates) / trials)))

    @cached_property
    def lateness(self) -> Floats:
        """By page: from 0 for the first that was fetched to 1 for the last."""
        return np.asarray(self.rows["turn"][self.pages] / max(self.turns, 1))

    @cached_property
    def typicality(self) -> Floats:
        """By page: hubs go first, so late pages and surveyed ones are most like the rest."""
        surveyed = self.rows["surveyed"][self.pages]
        return (0.25 + self.lateness / 2) * np.where(surveyed, _SURVEY_WEIGHT, 1)

    @cached_property
    def news(self) -> Floats:
        """By URL id: the chance that it is a page which no sitemap lists."""
        return self.chance * self.unlisted

    @cached_property
    def sole(self) -> Floats:
        """By URL id: `news`, if a single page links to it. A hub's are scaled down."""
        sole = self.news * (self.inlinks == 1)
        by_referrer = self._by_referrer(sole)[self.rows["referrer"] + 1]
        return np.asarray(sole * MOST_FINDS / np.maximum(by_referrer, MOST_FINDS))

    @cached_property
    def unlisted_share(self) -> float:
        """Of the pages that are linked to: 1 without a sitemap, and near 0 with a good one."""
        linked = self.inlinks > 0
        return float((self.news @ linked + 1) / (self.chance @ linked + 1))

    @cached_property
    def finds(self) -> Floats:
        """By page: the new pages that it was first to link to."""
        return self.found_by(self.news)

    @cached_property
    def recency(self) -> Floats:
        """By page: a weight that falls mostly on the latest."""
        return 3 * self.lateness**3

    def found_by(self, values: Floats) -> Floats:
        """By page: the sum of `values` over the URLs that it was first to link to."""
        return self._by_referrer(values)[self.end[self.pages] + 1]

    def pool(self, values: NDArray[Any], weights: Floats) -> Pool:
        """Both are by page."""
        return Pool.of(self._page_groups, values, weights)

    def _by_referrer(self, values: Floats) -> Floats:
        return np.bincount(self.rows["referrer"] + 1, values, len(self.rows) + 1).astype(float)

    def _kinds(self, ids: Ids) -> Groups:
        """Dead URLs tend to have few links or no sitemap entry, so groups are split by those."""
        standing = np.minimum(self.inlinks[ids], 2) + 3 * self.unlisted[ids]
        coarsest = self.rows["traits"][ids, FILE] != 0
        finer = (self.groups[level, ids] + 2 for level in (SHAPE, SECTION, ROUTE))
        return np.asarray(np.array([coarsest, *finer]) * _STANDINGS + standing)
