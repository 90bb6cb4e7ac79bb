"""The requests that do most to narrow the size estimate. They may be for URLs that are guessed."""

import math
from collections import deque
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from analysis.feed.state import CrawlState
from analysis.size.catalog import Catalog, Pick
from analysis.size.estimator import Measure
from analysis.size.ids import IdRange
from analysis.size.pagers import LONGEST_LIST, WIDEST_BRACKET, find_ends
from analysis.size.pooling import Floats, sum_by
from analysis.size.progress import BUDGET
from analysis.size.projection import Projection, Total
from analysis.size.sample import PAGE, UNKNOWN, WAITING

_LEAST_SHARE, _MOST_SHARE = 0.3, 0.85  # of all requests
_LARGE_SITE = 5000  # with so many pages unseen, the survey has half of the requests
_WARM_UP = 150  # requests, over which its share rises

_GROWTH = 3  # of each guess over the last, while a list's end is not in sight
_LIST_ERROR = 0.04  # of the site: a list's length is known well enough within that
_WORTHLESS = 0.1  # content pages for each of its pages: such a list is not worth a guess
_SEARCH_COST = 4  # requests

_LEAST_CHECKING, _MOST_CHECKING = 0.25, 0.93  # of the survey's requests, while lists are unchecked
_NARROW = 0.1  # a standard error, as a share of the estimate
_PROBES_FIRST = 4  # so that few lists are left half checked

_TYPE_DRAWS = 20  # in a stratum: further ones tell little of its types
_MOST_IDS = 400
_FEWEST_NAMED_IDS = 8


class Question(NamedTuple):
    url: str
    pick: Pick


class EndSearch:
    """Finds where one pager ends: by tripling until a guess is past the end, then bisecting."""

    def __init__(
        self, series: int, start: float, step: float, expected: float, slack: float
    ) -> None:
        """`expected` is the list's likely length, and `slack` the error in it that does no harm."""
        self.series, self.is_done = series, False
        self._start, self._step, self._expected, self._slack = start, step, expected, slack
        self._asked: str | None = None

    def ask(self, state: CrawlState) -> Question | None:
        """The next request. None while the last is unanswered, and once the search is done."""
        catalog = Catalog.of(state)
        if self._asked and not catalog.is_answered(state, self._asked):
            return None
        url = self._next_url(state, catalog)
        self._asked, self.is_done = url, url is None or catalog.is_answered(state, url)
        return Question(url, Pick.END) if url and not self.is_done else None

    def _next_url(self, state: CrawlState, catalog: Catalog) -> str | None:
        members = np.flatnonzero(catalog.rows["series"] == self.series)
        members = members[catalog.rows["alias"][members] == members]
        rows = catalog.rows[members]
        outcomes = np.array([catalog.outcome(state, node) for node in members.tolist()])
        outcomes[rows["step"] > 0] = PAGE  # even if by way of a redirect
        numbers, steps = rows["number"], rows["step"][rows["step"] > 0]
        step = float(steps.min()) if len(steps) else self._step
        (top,), (ceiling,) = find_ends(rows, outcomes, np.zeros_like(members), np.array([step]))
        least, most = ((number - self._start) / step + 2 for number in (top, ceiling))
        if not 0 < least < LONGEST_LIST:
            return None

        def page(place: float) -> str | None:
            return catalog.guess(state, self.series, top + round(place - least) * step)

        if math.isinf(most):
            guess = page(self._expected if self._expected > 1.5 * least else least * _GROWTH)
            at_top = members[(numbers == top) & (outcomes == WAITING)]
            is_link_to_last = least > 2 and top - step not in numbers
            may_be_last = is_link_to_last or (not self._asked and self._expected < least + 1)
            return catalog.urls[at_top[0]] if len(at_top) and (may_be_last or not guess) else guess
        if most - least > max(1, min(least * WIDEST_BRACKET, self._slack)):
            return page(max(math.sqrt(least * most), least + 1))
        # One missing page is no end, so a list that matters much must fail twice.
        failures = ((numbers > top) & (numbers <= 1.3 * top + 3 * step)).sum()
        if least > 5 * self._slack + 20 and failures == 1:
            return page(most + 1 + least / 8)
        return None


# The variance that each of some requests would remove, and how to make the k-th of them.
_Options = tuple[Floats, Callable[[int], Question | EndSearch | None]]


class Survey:
    """Plans a few requests at a time, each with odds in proportion to the variance it removes.

    While lists are unchecked, a share of its requests go to checking them instead.
    """

    def __init__(self, state: CrawlState, rng: Generator) -> None:
        self._state, self._rng = state, rng
        self._searches: list[EndSearch] = []
        self._planned: deque[Question | EndSearch] = deque()
        self._checks: deque[Question | EndSearch] = deque()
        self._checking = 0.0  # the share of its requests that go to checks
        self.share = _LEAST_SHARE  # of all requests, that it should have

    def ask(self) -> Question | None:
        if self._checks and self._rng.random() < self._checking:
            return self._take(self._checks)
        # Searches that have begun go first, since short lists would otherwise end sooner.
        self._searches = [search for search in self._searches if not search.is_done]
        for search in self._searches:
            if question := search.ask(self._state):
                return question
        return self._take(self._planned) or self._take(self._checks)

    def _take(self, queue: deque[Question | EndSearch]) -> Question | None:
        while queue:
            planned = queue.popleft()
            if isinstance(planned, Question):
                return planned
            if all(search.series != planned.series for search in self._searches):
                self._searches.append(planned)
                if question := planned.ask(self._state):
                    return question
        return None

    def plan(self, measure: Measure, requests: int) -> None:
        """Choose more than enough requests to last until the next checkpoint."""
        projection, total, count = measure.projection, measure.total, 10 + requests // 4
        ids, pagers = list(self._id_options(projection, total)), projection.pagers
        options = [*self._draw_options(projection, total), self._end_options(projection, total)]
        self._planned, self._checks = self._choose(options + ids, count), deque()

        unknown = total.unseen.sum() + pagers.implied @ measure.worth[pagers.first]
        if ids and (total.is_unbounded.any() or len(total.chain_tips)):
            unknown += _LARGE_SITE
        share = min(unknown / (unknown + _LARGE_SITE), _MOST_SHARE)
        if measure.unchecked.matters:
            self._checks = self._choose(self._check_options(measure), count)
            self._checking = _checking_share(measure, requests)
            share = max(share, self._checking + 0.05)
        self.share = max(min(share, requests / _WARM_UP - 0.5), _LEAST_SHARE)

    def _choose(self, options: list[_Options], count: int) -> deque[Question | EndSearch]:
        gains = np.concatenate([gains for gains, _ in options])
        if not gains.any():
            return deque()
        starts = np.cumsum([0, *(len(gains) for gains, _ in options)])
        drawn = self._rng.choice(len(gains), count, p=gains / gains.sum())
        chosen = zip(np.searchsorted(starts, drawn, "right") - 1, drawn, strict=True)
        return deque(filter(None, (options[k][1](at - starts[k]) for k, at in chosen)))

    def _draw_options(self, projection: Projection, total: Total) -> list[_Options]:
        """A random page of a stratum: one that waits, or one that a pager implies."""
        sample, pagers, links = projection.sample, projection.pagers, projection.recapture
        strata, waiting, size = projection.strata, sample.waiting, len(projection.drawn)
        # A stratum is worth drawing from for the doubletons that it would give, too.
        doubt = (2 * total.recapture_variance + total.skew_variance / 2)[links.find_kind]
        doubt *= links.shares * projection.stands_for[links.page]
        variance = total.stratum_variance + sum_by(strata[sample.pages[links.page]], doubt, size)
        # And for its types, of which the first few draws tell most.
        sampled = sum_by(strata[sample.pages], sample.rows["sampled"][sample.pages], size) + 1
        unfetched = sum_by(strata, total.known * (sample.outcomes != PAGE) + total.unseen, size)
        variance += (unfetched / sampled / (1 + sampled / _TYPE_DRAWS)) ** 2 * projection.drawn
        at_stake = total.known[waiting] + 1e-9
        variance += sum_by(strata[waiting], at_stake, size) / at_stake.sum() * total.dead_variance

        # The crawl's own URLs are preferred, as their pages are kept and a guess's is not.
        is_preferred = sample.in_state[waiting] | pagers.is_member[waiting]
        odds = (sample.chance[waiting] + 0.02) * np.where(is_preferred, 1, 0.2)
        unnamed = np.maximum(pagers.least - pagers.named, 0)
        in_stratum = sum_by(strata[waiting], odds, size)
        in_stratum += sum_by(strata[pagers.first], unnamed, size)
        gain = variance / projection.drawn / (in_stratum + 1e-9)

        draws = odds * gain[strata[waiting]]
        draws[np.isin(waiting, total.chain_tips)] += _urgency(total) / max(len(total.chain_tips), 1)
        return self._draws(projection, draws, unnamed * gain[strata[pagers.first]])

    def _draws(
        self, projection: Projection, by_waiting: Floats, by_pager: Floats
    ) -> list[_Options]:
        sample, pagers = projection.sample, projection.pagers

        def named(at: int) -> Question:
            return Question(sample.catalog.urls[sample.waiting[at]], Pick.SAMPLE)

        def implied(at: int) -> Question | None:
            place = self._rng.integers(max(int(pagers.least[at]), 1))
            number = pagers.start[at] + place * pagers.steps[at]
            url = sample.catalog.guess(self._state, pagers.series[at], number)
            return Question(url or sample.catalog.urls[pagers.first[at]], Pick.SAMPLE)

        return [(by_waiting, named), (by_pager, implied)]

    def _check_options(self, measure: Measure) -> list[_Options]:
        """Open each list, and ask for one page far out."""
        projection, unchecked = measure.projection, measure.unchecked
        sample, pagers = projection.sample, projection.pagers

        def probe(at: int) -> Question | None:
            place = math.ceil(_GROWTH * (pagers.length[at] + 1))
            number = pagers.start[at] + place * pagers.steps[at]
            url = sample.catalog.guess(self._state, pagers.series[at], number)
            return Question(url or sample.catalog.urls[pagers.first[at]], Pick.END)

        # Equal odds within a stratum: to favour the like of rich pages would bias the sample.
        strata, unfetched = projection.strata, projection.unfetched
        means = sum_by(strata, unchecked.unopened) / (sum_by(strata, unfetched) + 1e-9)
        odds = unfetched * means[strata]
        return [
            (unchecked.open_lists * _PROBES_FIRST, probe),
            *self._draws(projection, odds[sample.waiting], odds[pagers.first]),
        ]

    def _end_options(self, projection: Projection, total: Total) -> _Options:
        pagers = projection.pagers
        measured, others = (
            sum_by(pagers.stratum, each)[pagers.stratum]
            for each in (pagers.is_measured, ~pagers.is_measured)
        )
        gains = total.length_variance / np.where(
            pagers.is_measured, 1, np.minimum(measured + 1, others)
        )
        slack = _LIST_ERROR * total.estimate / (total.page_values + 1e-9)
        widest = np.maximum(1, np.minimum(WIDEST_BRACKET * (pagers.least + 1), slack))
        gains *= (pagers.most - pagers.least > widest) & (total.page_values > _WORTHLESS)
        # There is no upper end to the estimate before these have one.
        is_unbounded = total.is_open_list
        alike = np.maximum(sum_by(pagers.family, is_unbounded)[pagers.family], 1)
        gains += is_unbounded / alike * _urgency(total) * _SEARCH_COST

        def search(at: int) -> EndSearch:
            series, expected = int(pagers.series[at]), pagers.length[at] + 1
            return EndSearch(series, pagers.start[at], pagers.steps[at], expected, slack[at])

        return gains / _SEARCH_COST, search

    def _id_options(self, projection: Projection, total: Total) -> Iterator[_Options]:
        """For series of ids that make up most of a kind whose count the links leave in doubt."""
        sample, kinds = projection.sample, projection.kinds
        doubt = total.recapture_variance + total.skew_variance
        is_chain = total.is_unbounded | total.is_long_chain
        is_chain[kinds[total.chain_tips]] = True
        doubt += is_chain * (total.estimate / 2) ** 2
        ranges = {int(kinds[each.members[0]]): each for each in projection.ranges}
        for kind in np.argsort(-doubt)[:3].tolist():
            nodes = (kinds == kind) & ~projection.pagers.is_member & (sample.inlinks > 0)
            members = np.bincount(sample.rows["series"][nodes], minlength=2)
            series = int(members[1:].argmax()) + 1
            is_series = members[series] >= max(_FEWEST_NAMED_IDS, 0.8 * members.sum())
            # Ids beside one that was left out may be as unwelcome.
            is_series &= UNKNOWN not in sample.outcomes[nodes] and PAGE in sample.outcomes[nodes]
            if is_series and kind not in ranges and doubt[kind] > (0.05 * total.estimate) ** 2:
                ranges[kind] = IdRange(sample, series)
        for kind, id_range in ranges.items():
            gain = doubt[kind] / 10
            if counted := id_range.unseen():
                in_stratum = total.stratum_variance[projection.strata[id_range.members[0]]]
                gain = (min(doubt[kind], counted[1]) + in_stratum) / id_range.guesses
            if id_range.guesses < _MOST_IDS:
                yield np.array([gain]), self._id_asker(id_range)

    def _id_asker(self, id_range: IdRange) -> Callable[[int], Question | None]:
        numbers = id_range.draws(self._rng)

        def ask(_: int) -> Question | None:
            url = Catalog.of(self._state).guess(self._state, id_range.series, next(numbers))
            return Question(url, Pick.ID) if url else None

        return ask


def _checking_share(measure: Measure, requests: int) -> float:
    """Enough to finish within the budget, or what a narrow interval spares if that is more."""
    total = measure.total
    needed = measure.unchecked.requests / max(BUDGET - requests, 1)
    if needed >= 1.5:  # there are too many lists, so the sample must do
        return _LEAST_CHECKING
    spared = _NARROW**2 / (_NARROW**2 + total.variance / total.estimate**2)
    most = 0.5 if total.is_open_list.any() else _MOST_CHECKING
    return min(max(needed, spared, _LEAST_CHECKING), most)


def _urgency(total: Total) -> float:
    """The gain of a request without which the estimate has no upper end."""
    return max((0.05 * total.estimate) ** 2, total.variance / 40)
