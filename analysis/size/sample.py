"""The URLs fetched so far, as a sample of those that wait."""

from functools import cached_property

import numpy as np

from analysis.feed.records import Outcome
from analysis.feed.state import CrawlState
from analysis.size.catalog import FILE, ROUTE, SECTION, SHAPE, STAGE, Catalog
from analysis.size.pooling import Floats, Ids, Levels, Mask, Pool, sum_by

WAITING, PAGE = Outcome.WAITING.code, Outcome.PAGE.code
UNKNOWN = Outcome.LEFT_OUT.code  # a URL that tells nothing: it was not requested, and will not be

POPULARITIES = 8

_STANDINGS = 6  # no link, one or more; and in a sitemap or not
_PAGE_PRIOR, _FILE_PRIOR = 0.97, 0.01
_LEANING = 3
_SAMPLED_WEIGHT = 10
_MOST_SECTIONS = 12


class Sample:
    """Arrays are by node, unless they are said to be by page: by place in `pages`.

    A redirect to a new URL counts as that URL, under the spelling that the site links to.
    """

    def __init__(self, state: CrawlState) -> None:
        self.catalog = catalog = Catalog.of(state)
        self.rows, self.inlinks, self.nodes = catalog.rows, catalog.inlinks, catalog.nodes()
        self.groups: Levels = np.ascontiguousarray(self.rows["groups"].T, np.intp)
        self.referrer: Ids = self.rows["referrers"][:, 0].astype(np.intp)
        self.in_state, self.unlisted = np.zeros(len(self.rows), bool), np.ones(len(self.rows), bool)
        self.in_state[self.nodes] = True
        self.unlisted[self.nodes] = ~np.frombuffer(state.listed, bool)
        self.is_named = self.in_state | (self.inlinks > 0)  # by the site, and not just by a guess

        outcomes = self.rows["guessed"].copy()
        outcomes[~self.is_named & (outcomes == WAITING)] = UNKNOWN
        outcomes[self.is_named & np.isin(outcomes, (UNKNOWN, Outcome.REDIRECT.code))] = WAITING
        real = np.frombuffer(state.outcomes, np.uint8)
        outcomes[self.nodes] = np.where(real == WAITING, outcomes[self.nodes], real)
        outcomes[outcomes == Outcome.SKIPPED.code] = UNKNOWN
        # Guesses into what has since been cut as a trap show nothing.
        series = self.rows["series"]
        in_trap = np.isin(series, series[outcomes == Outcome.TRAP.code]) & (series > 0)
        outcomes[~self.in_state & (in_trap | in_trap[self.referrer])] = UNKNOWN

        self.end = np.arange(len(self.rows))  # where its redirects to new URLs end
        self.is_own = self.rows["alias"] == self.end
        self.end[self.rows["alias"][~self.is_own]] = self.end[~self.is_own]
        self.outcomes = np.where(self.is_own, outcomes[self.end], Outcome.REDIRECT.code)
        self.waiting: Ids = np.flatnonzero(self.outcomes == WAITING)
        self.pages: Ids = np.flatnonzero(self.outcomes == PAGE)
        is_answered = ~np.isin(self.outcomes, (WAITING, UNKNOWN, Outcome.TRAP.code))
        self.tried: Ids = np.flatnonzero(self.is_own & self.is_named & is_answered)
        self.links = self.rows["links"][self.end[self.pages]]  # by page

    @cached_property
    def chance(self) -> Floats:
        """That it is a page."""
        return self.forecast(self.outcomes == PAGE)

    def forecast(self, is_so: Mask) -> Floats:
        """`is_so`, and for a waiting URL the rate among those like it."""
        pool = Pool(self._standings(self.tried))
        prior = np.where(self.rows["hints"][self.waiting, FILE], _FILE_PRIOR, _PAGE_PRIOR)
        chance = is_so.astype(float)
        blend = pool.blend(self._standings(self.waiting), _LEANING)
        chance[self.waiting] = blend.means(is_so[self.tried], prior)
        return chance

    def chance_variance(self, value: Floats) -> float:
        """The variance of the waiting URLs' value, from not knowing which of them are pages."""
        tried, waiting = self._standings(self.tried)[0], self._standings(self.waiting)[0]
        trials = np.bincount(tried, minlength=2 * _STANDINGS) + 1
        rates = (np.bincount(tried, self.chance[self.tried], len(trials)) + 0.5) / trials
        at_stake = np.bincount(waiting, value[self.waiting], len(trials))
        return float(at_stake**2 @ (rates * (1 - rates) / trials))

    @cached_property
    def unlisted_chance(self) -> Floats:
        """That it is a page which no sitemap lists: one that only links can tell of."""
        return self.chance * self.unlisted

    @cached_property
    def lateness(self) -> Floats:
        """By page: from 0 for the first that was fetched to 1 for the last."""
        return np.asarray(self.rows["turn"][self.pages] / max(self.catalog.turns, 1))

    @cached_property
    def typicality(self) -> Floats:
        """By page. Hubs go first, so late pages and random draws are most like the rest."""
        sampled = self.rows["sampled"][self.pages]
        return (0.1 + self.lateness / 2) * np.where(sampled, _SAMPLED_WEIGHT, 1)

    @cached_property
    def stands_for_waiting(self) -> tuple[Floats, ...]:
        """By page: how many waiting ones it stands for, by typical pages and by recent ones."""
        pages, waiting = (self.groups[:STAGE, nodes] for nodes in (self.pages, self.waiting))
        typical = (0.25 + self.lateness / 2) * np.where(self.rows["sampled"][self.pages], 5, 1)
        return tuple(
            Pool(pages, weights).blend(waiting, 2, 1).represent(self.chance[self.waiting], 1)
            for weights in (typical, self.recency)
        )

    @cached_property
    def recency(self) -> Floats:
        """By page: a weight that falls mostly on the latest."""
        return 3 * self.lateness**3 + 1e-9

    @cached_property
    def template(self) -> Ids:
        """Its section, or its shape where top folders are too many to be kinds of page."""
        shape_of = np.zeros(self.groups[SECTION].max() + 1, np.intp)
        shape_of[self.groups[SECTION]] = self.groups[SHAPE] + 1
        is_crowded = np.bincount(shape_of)[shape_of] > _MOST_SECTIONS
        shape, section = self.groups[[SHAPE, SECTION]]
        return np.asarray(np.where(is_crowded[section], shape, section))

    @cached_property
    def popularity(self) -> Ids:
        """0 to 7, for 0, 1, 2, 3 to 4, 5 to 8 ... and over 32 inlinks."""
        return np.asarray(np.searchsorted([0, 1, 2, 4, 8, 16, 32], self.inlinks), np.intp)

    def found_by(self, values: Floats) -> Floats:
        """By page: the sum of `values` over the URLs that it was first to link to."""
        return sum_by(self.referrer + 1, values, len(self.rows) + 1)[self.pages + 1]

    def _standings(self, nodes: Ids) -> Levels:
        """Dead URLs tend to have few links or no sitemap entry, so groups are split by those."""
        standing = np.minimum(self.inlinks[nodes], 2) + 3 * self.unlisted[nodes]
        coarsest = self.rows["hints"][nodes, FILE] != 0
        finer = (self.groups[level, nodes] for level in (SHAPE, SECTION, ROUTE))
        return np.asarray(np.array([coarsest, *finer]) * _STANDINGS + standing)
