"""How long paged lists are: /page/2 and /page/90 imply the 87 between, and maybe more after.

Few lists are followed to their ends. The others are taken to go on as those did, by a life table:
of the lists that got so far, the share that ended before they had doubled.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from analysis.size.catalog import PAGING, PAST
from analysis.size.pooling import (
    Floats,
    Ids,
    Mask,
    examples_of,
    max_by,
    min_by,
    number_groups,
    sum_by,
    sum_rows_by,
)
from analysis.size.sample import PAGE, UNKNOWN, WAITING, Sample

LONGEST_LIST = 3_000_000  # pages: higher numbers are times or cursors
WIDEST_BRACKET = 0.6  # of a list's length: so closely placed, its end counts as measured

_LEANING = 1.5
_PRIOR_HAZARD = 0.75  # of a list's ending within one doubling, where none has got so far
_FURTHER_STAGES = 5  # doublings that the table allows for, past the longest list known
_ROUNDS = 3  # of sharing out the lists whose end is only roughly known
_WIDEST_WINDOW = 5  # steps: a pager links to no more pages on either side


def find_ends(
    rows: NDArray[Any], outcomes: NDArray[Any], lists: Ids, steps: Floats
) -> tuple[Floats, Floats]:
    """By list: the highest number that it is known to have, and the highest that it may have.

    `rows`, `outcomes` and `lists` have an entry for each member, and `steps` for each list.
    """
    size, numbers, end = len(steps), rows["number"].astype(float), rows["end"]
    is_page, waits = (outcomes == PAGE) & (end == 0), (outcomes == WAITING) & (end == 0)
    is_dead = ~is_page & ~waits & (end == 0) & (rows["guessed"] != UNKNOWN)
    waits &= rows["referrers"][:, 0] >= 0  # a sitemap may list pages that are long gone
    # Past its end a list may serve empty pages, so only one with entries overrules a guess.
    is_full = is_page & ((rows["guessed"] == PAGE) | (rows["finds"] > 2))

    def highest(chosen: Mask) -> Floats:
        return max_by(lists[chosen], numbers[chosen], size)

    is_stop = (
        (is_page & (rows["step"] == 0) & (numbers >= highest(is_page)[lists]))
        | (is_dead & (numbers > highest(is_page | waits)[lists]))
        | ((end > 0) & (numbers >= highest(is_full)[lists]))
    )
    stops = numbers - steps[lists] * (is_dead | (end == PAST))
    ceiling = min_by(lists[is_stop], stops[is_stop], size)
    top = highest((is_page | waits) & (numbers <= ceiling[lists]))
    return np.where(np.isinf(top), ceiling, top), ceiling


class Pagers:
    """Arrays are by list, unless they say otherwise. Lengths leave out a list's unnumbered page."""

    def __init__(self, sample: Sample) -> None:
        self.members, self.list_of, self.steps = _find_pagers(sample)  # the first two by member
        rows, members, lists, size = sample.rows, self.members, self.list_of, len(self.steps)
        self.is_member = np.zeros(len(rows), bool)  # by node
        self.is_member[members] = True
        self.series = max_by(lists, rows["series"][members], size).astype(np.intp)
        self.first = sample.catalog.first_members(self.series)  # the first member to be linked to

        numbers, outcomes = rows["number"][members], sample.outcomes[members]
        top, ceiling = find_ends(rows[members], outcomes, lists, self.steps)
        lowest = min_by(lists, numbers, size)
        self.start = lowest - np.maximum(lowest // self.steps - 2, 0) * self.steps
        top = np.where(np.isfinite(top), top, lowest)
        self.least, self.most = self._length(top), self._length(ceiling)
        self.is_open = np.isinf(self.most)
        widest = np.maximum(WIDEST_BRACKET * (self.least + 1), 1)
        self.is_measured = self.most - self.least <= widest

        # What a list showed to the outside, such as its last page, says much about its length.
        is_shown = rows["series"][sample.referrer[members]] != rows["series"][members]
        is_shown &= sample.inlinks[members] > 0
        shown = self._length(max_by(lists[is_shown], numbers[is_shown], size))
        self._shown = np.clip(shown, np.minimum(self.least, 1), self.least)
        self.family = number_groups(sample.template[self.first], rows["prefix"][self.first])
        how_far = np.minimum(self._shown, 4 + np.log2(self._shown + 1)).astype(int)
        by_shown = number_groups(self.family, how_far)
        self.stratum = number_groups(by_shown, sample.popularity[sample.referrer[self.first]])
        self.length, self.variance = self._expect([self.family, by_shown, self.stratum])

        is_inside = numbers <= top[lists]
        is_tried = is_inside & (outcomes != WAITING) & (rows["guessed"][members] != UNKNOWN)
        tried = sum_by(self.family[lists], is_tried, size) + 2
        alive = sum_by(self.family[lists], is_tried & (outcomes == PAGE), size) + 2
        # That a number inside the list is a page. Dead links imply none.
        likeliest = max_by(lists, sample.chance[members], size)
        self.chance = np.minimum((alive / tried)[self.family], likeliest)
        is_listed = (outcomes == WAITING) & ~sample.unlisted[members]
        self.named = sum_by(lists, is_inside | is_listed, size)
        self.implied = np.maximum(self.length - self.named, 0) * self.chance

    @property
    def is_unbounded(self) -> Mask:
        """Lists that go on further than any of their family has been seen to end."""
        growth, ended = (self.least + 1) / (self._shown + 1), ~self.is_open
        longest = max_by(self.family[ended], growth[ended], len(growth), 0)
        return np.asarray(self.is_open & (growth > longest[self.family]))

    @property
    def hides_end(self) -> Mask:
        """Lists of a family in which one has gone on past the pages that it showed."""
        return np.asarray(sum_by(self.family, self.least > self._shown)[self.family] > 0)

    @property
    def may_be_huge(self) -> Mask:
        """Open lists, unless they show their end: less than others show, and their like end so."""
        most_shown = max_by(self.family, self._shown, len(self.family))[self.family]
        shows_its_end = (self._shown < most_shown) & (self.length < 1.5 * self.least)
        return np.asarray(self.is_open & ~shows_its_end)

    def _length(self, last: Floats) -> Floats:
        return np.asarray(np.maximum((last - self.start) / self.steps + 1, 0))

    def _expect(self, levels: list[Ids]) -> tuple[Floats, Floats]:
        """The mean and variance of each length. Arrays have a row a list, and a column a stage.

        Stage 0 is the length that a list showed, and stage j its j-th doubling. A list that ends
        somewhere in several stages is shared among them by the table itself (Turnbull's method).
        """
        base, least, most = (each[:, None] + 1 for each in (self._shown, self.least, self.most))
        middle = np.sqrt(least * np.where(np.isinf(most), least, most))
        stages = np.arange(np.log2(middle / base).max(initial=0) + 1 + _FURTHER_STAGES)
        tops = base * 2**stages
        bottoms = np.where(stages, tops / 2, tops - 1)
        first, last = np.maximum(bottoms + 1, least), np.minimum(tops, most)
        possible = np.maximum(last - first + 1, 0) / (tops - bottoms)

        is_measured = self.is_measured[:, None]
        measured = is_measured & (middle > np.where(stages, bottoms, 0)) & (middle <= tops)
        ends, outlasted = measured.astype(float), tops < least
        for _ in range(_ROUNDS):
            at_risk = np.maximum(ends[:, ::-1].cumsum(axis=1)[:, ::-1], outlasted)
            odds = _life_table(ends, at_risk, levels) * possible
            odds = np.where(is_measured, measured, odds / odds.sum(axis=1, keepdims=True))
            ends = odds * ~self.is_open[:, None]

        # Within a stage, lists end where others of their family did.
        halfway = 2 ** np.maximum(stages - 0.5, 0)
        growths = sum_rows_by(self.family, measured * middle / base) + halfway
        usual = base * (growths / (sum_rows_by(self.family, measured * 1.0) + 1))[self.family]
        lengths = np.where(possible == 1, usual, np.sqrt(first * last))
        lengths = np.where(is_measured, middle, lengths)
        mean = (odds * lengths).sum(axis=1)
        spread = (lengths - mean[:, None]) ** 2 + np.maximum(last - first, 0) ** 2 / 12
        return mean - 1, (odds * spread).sum(axis=1)


def _life_table(ends: Floats, at_risk: Floats, levels: list[Ids]) -> Floats:
    """By list and stage: the chance of ending there. Each level of groups leans on the last."""
    strata = levels[-1]
    ends, at_risk = sum_rows_by(strata, ends), sum_rows_by(strata, at_risk)
    hazard = np.full(ends.shape, _PRIOR_HAZARD)
    hazard[:, 0] = 0.5
    for level in levels:
        groups = level[examples_of(strata)]
        ended, began = sum_rows_by(groups, ends)[groups], sum_rows_by(groups, at_risk)[groups]
        left = (_LEANING / (began + _LEANING)) ** 2
        hazard = (1 - left) * ended / (began + 1e-9) + left * hazard
    going_on = np.maximum(1 - hazard, 1e-9)
    return np.asarray((hazard * going_on.cumprod(axis=1) / going_on)[strata])


def _find_pagers(sample: Sample) -> tuple[Ids, Ids, Floats]:
    """The members of paged lists, each one's list, and each list's step from page to page.

    A series is a pager if it is spelled as one and its family's pages link to each other, or if
    it starts low and its family's pages lead to new ones by equal steps.
    """
    rows, first_members = sample.rows, sample.catalog.first_members
    members = np.flatnonzero(sample.is_own & (first_members(rows["series"]) >= 0))
    series, lists = np.unique(rows["series"][members], return_inverse=True)
    first, size = first_members(series), len(series)
    is_spelled = rows["hints"][first, PAGING] > 0
    family = number_groups(sample.template[first], rows["prefix"][first], is_spelled)
    numbers, step = rows["number"][members], rows["step"][members]
    referrer, is_page = sample.referrer[members], sample.outcomes[members] == PAGE

    # Until a step has been seen: ?start=20 and ?start=900 count in twenties, but a 2 in ones.
    divisor = np.zeros(size, np.int64)
    np.gcd.at(divisor, family[lists], np.where(numbers == 2, 1, numbers))
    steps = min_by(lists[step > 0], step[step > 0], size)
    for fallback in min_by(family, steps, size), np.maximum(divisor, 1):
        steps = np.where(np.isinf(steps), fallback[family], steps)

    beside_first = referrer == sample.referrer[first][lists]
    starts_low = min_by(lists[beside_first], numbers[beside_first], size) <= 2 * steps
    ahead = (numbers - rows["number"][referrer]) / steps[lists]
    found_within = (rows["series"][referrer] == series[lists]) & (referrer >= 0)
    was_stepped_to = found_within & (np.abs(ahead) <= _WIDEST_WINDOW)
    is_alone = is_page & (step == 0) & ~rows["steps_back"][members] & (numbers > 2 * steps[lists])

    def in_family(chosen: Mask, among: Mask) -> Floats:
        return sum_by(family[lists], chosen & among[lists], size)[family]

    def is_regular(among: Mask, share: float) -> Mask:
        return in_family(step == steps[lists], among) >= share * in_family(step > 0, among)

    stepped_to = in_family(was_stepped_to, starts_low)
    is_walked = (
        starts_low
        & (stepped_to >= np.maximum(in_family(is_page, starts_low) / 4, 1))
        & (stepped_to >= in_family(found_within, starts_low) / 2)
        & is_regular(starts_low, 0.9)
    )
    is_linked = in_family(is_alone, is_spelled) <= 1 + 3 * in_family(step > 0, is_spelled)
    is_pager = np.where(is_spelled, is_linked & is_regular(is_spelled, 0.6), is_walked)
    is_pager &= rows["number"][first] < LONGEST_LIST * steps
    kept = is_pager[lists]
    return members[kept], (np.cumsum(is_pager) - 1)[lists[kept]], steps[is_pager]
