"""From the pages fetched to the whole site, with the variance that comes from the sampling.

Each fetched page stands for unfetched pages like it. Those link to unseen pages, which fetched
pages stand for in turn, so the count is a fixed point. docs/size.md has the formulas.
"""

from dataclasses import dataclass

import numpy as np

from analysis.size.catalog import DEPTHS, FOLDER, MASKED, ROUTE, SECTION, SHAPE, SIBLINGS, STAGE
from analysis.size.ids import IdRange
from analysis.size.pagers import Pagers
from analysis.size.pooling import (
    NO_GROUP,
    Floats,
    Ids,
    Levels,
    Mask,
    Pool,
    max_by,
    number_groups,
    sum_by,
)
from analysis.size.recapture import Recapture
from analysis.size.sample import POPULARITIES, Sample

_LEANING = 4
_UNTRIED_YIELD = 0.5  # of the mean, for URLs of a kind that was never fetched
_ROUNDS, _FEW_ROUNDS = 120, 4
_SETTLED = 1e-3
_ENDLESS = 1e11  # pages
_ID_ERROR = 0.1  # ids may answer that nothing links to
_ID_WEIGHT = 20
_SLIGHT = 0.1  # of the usual page's worth: pages worth less may go on without end
_TAIL = 10  # pages, by which the tail is judged
_HEAVIEST_TAIL = 0.8  # 1 / its Pareto exponent
_LONG_CHAIN = 30  # rounds
_FEWEST_ENDS = 5
_RARE_ENDS = 0.2  # of a chain's pages
_TINY = 1e-9


@dataclass(frozen=True)
class Total:
    """A sum over the site's pages, and the variances of its estimate."""

    # By node: what it stands for.
    known: Floats  # itself, and the pages that its pager implies
    unseen: Floats

    stratum_variance: Floats  # from the few pages fetched in each
    recapture_variance: Floats  # by kind, from few doubletons
    skew_variance: Floats  # by kind, from unequal popularity
    length_variance: Floats  # by pager
    dead_variance: float  # from not knowing which waiting URLs are pages

    tail: float  # what pages that lead to more than any that was fetched may add

    usual_worth: float  # of a fetched page
    values: Floats  # by node: what a page like it adds, with all that it leads to
    page_values: Floats  # by pager: what one more page of it would add
    is_open_list: Mask  # by pager: it matters, and no list like it has been seen to end
    is_unbounded: Mask  # by kind: it matters, and no end to it is in sight
    chain_tips: Ids  # the waiting ends of chains that matter, where none has been seen to end
    is_long_chain: Mask  # by kind: it matters, and most of it lies many links beyond what waits

    @property
    def estimate(self) -> float:
        return float(self.known.sum() + self.unseen.sum())

    @property
    def variance(self) -> float:
        """From sampling alone, so without the skew's."""
        parts = self.stratum_variance, self.recapture_variance, self.length_variance
        return float(sum(part.sum() for part in parts) + self.dead_variance)


class Projection:
    """How many pages each known URL stands for. Arrays are by node, unless they say otherwise."""

    def __init__(self, sample: Sample) -> None:
        self.sample, self.pagers = sample, Pagers(sample)
        guessed = (
            each for each in sample.catalog.id_guesses if sample.catalog.first_members(each) >= 0
        )
        self.ranges = [IdRange(sample, series) for series in guessed]
        self._stratify()
        self._count_known()
        self._pool_pages()

        self._id_counts = np.full(self.recapture.kinds, np.nan)  # by kind, where ids were guessed
        self._id_variances = np.zeros(self.recapture.kinds)
        self._solve(_FEW_ROUNDS)
        self.recapture.measure_skew(self.pagers.is_member[sample.pages])
        self._solve(_ROUNDS)
        if self._in_range.any():
            self._weigh_ids()
        for id_range in self.ranges:  # guesses have cut its chain into pieces that seem to end
            kind = self.kinds[id_range.members[0]]
            if len(id_range.hits) and not self._in_range[id_range.members[0]]:
                self._is_unbounded[kind] |= self.recapture.feeds_itself[kind]

    def _stratify(self) -> None:
        sample, is_member = self.sample, self.pagers.is_member
        template = 2 * sample.template + is_member
        self._in_range = np.zeros(len(template), bool)
        for id_range in self.ranges:
            template[id_range.members] = template.max() + 1
            self._in_range[id_range.members] = id_range.unseen() is not None
        self.kinds = number_groups(template)
        is_split = ~is_member & ~self._in_range
        self._popularity = sample.popularity * is_split
        # Where lists and their entries are spelled alike, only the way to a URL tells them apart.
        came_from = (self.kinds[sample.rows["entered_from"]] + 1) * (
            is_split & (sample.inlinks > 0)
        )
        depth = np.minimum(sample.rows["run"], DEPTHS) * is_split
        self._templates = number_groups(self.kinds, depth)
        self.strata = number_groups(self._templates, came_from, self._popularity)
        self.drawn = np.bincount(self.strata[sample.pages], minlength=self.strata.max() + 1) + 1.0

    def _count_known(self) -> None:
        sample, pagers = self.sample, self.pagers
        self._implied = np.zeros(len(self.kinds))
        self._implied[pagers.first] = pagers.implied
        self.unfetched = self._implied.copy()
        self.unfetched[sample.waiting] += sample.chance[sample.waiting]
        # A pager is found as a whole, with its first member.
        self._newness = sample.unlisted_chance * ~pagers.is_member
        self._newness[pagers.first] = sample.unlisted_chance[pagers.first]
        self.bundle = np.ones(len(self.kinds))
        named = sum_by(pagers.list_of, sample.unlisted_chance[pagers.members])
        self.bundle[pagers.first] = np.maximum(named + pagers.implied, 1)

        templates = self._templates[sample.pages]
        self.recapture = Recapture(sample, self.kinds, templates, self._newness)
        self._find_bundle = self._mean_by_find(self.bundle)

    def _pool_pages(self) -> None:
        sample = self.sample
        weights = sample.typicality.copy()
        for id_range in self.ranges:  # its hits are the one uniform sample of its unseen pages
            weights[np.isin(sample.pages, id_range.hits) & self._in_range[sample.pages]] *= (
                _ID_WEIGHT
            )
        pool = Pool(self._levels(sample.pages), weights)
        self._open = np.flatnonzero((self.unfetched > 0) | self.pagers.is_member)
        self._open_blend = pool.blend(self._levels(self._open), _LEANING)
        self._find_blend = pool.blend(self._levels(self.recapture.example, seen=False), _LEANING)
        self._stands_for_known = self._open_blend.represent(
            self.unfetched[self._open], _UNTRIED_YIELD
        )

    def _levels(self, nodes: Ids, seen: bool = True) -> Levels:
        """The groups of these URLs, or of unseen ones like them, which lie in other folders."""
        is_member, popularity = self.pagers.is_member[nodes], self._popularity[nodes]
        groups = self.sample.groups[:, nodes]
        groups *= 2
        groups += is_member
        groups[[ROUTE, STAGE]] = np.where(is_member, groups[SECTION], groups[[ROUTE, STAGE]])
        groups[SIBLINGS, is_member] = 2 * self.sample.rows["series"][nodes[is_member]] + 1
        groups[[STAGE, SIBLINGS]] = groups[[STAGE, SIBLINGS]] * POPULARITIES + popularity
        if not seen:
            groups[[FOLDER, MASKED, SIBLINGS]] = NO_GROUP
        groups[:, self._in_range[nodes]] = NO_GROUP
        coarse, fine = groups[SECTION : ROUTE + 1], (groups[STAGE], groups[SIBLINGS])
        return np.vstack([self.kinds[nodes], coarse, self.strata[nodes], *fine])

    def _solve(self, rounds: int) -> None:
        links, counts = self.recapture, [np.zeros(self.recapture.kinds)]
        stands_for, by_links = self._stands_for_known, np.isnan(self._id_counts)
        # A list is linked to by its entries, so the unseen ones that skew adds are next to empty.
        has_pagers = np.isin(links.find_kind, self.kinds[self.sample.referrer[self.pagers.first]])
        pages_by_url = self._find_bundle / np.where(has_pagers, links.skew[links.find_kind], 1)
        for _ in range(rounds):
            counts.append(np.where(by_links, links.update(stands_for), self._id_counts))
            self._per_page = counts[-1][links.find_kind] * links.shares  # by find
            self._find_urls = self._per_page * stands_for[links.page]
            self.stands_for = stands_for  # by page
            unseen = self._find_blend.represent(self._find_urls * pages_by_url, _UNTRIED_YIELD)
            stands_for = self._stands_for_known + unseen
            has_settled = np.abs(counts[-1] - counts[-2]).sum() <= _SETTLED * counts[-1].sum()
            if has_settled or counts[-1].sum() > _ENDLESS:
                break
        # How many unseen URLs each singleton stands for.
        self.copies = np.zeros(len(self.kinds))
        self.copies[links.singletons] = (self._find_urls / links.found)[links.find_of]
        self.copies *= self._newness
        self._counts, self._rounds = counts[-1], len(counts) - 1
        is_growing = counts[-1] > 1.04 * counts[len(counts) * 3 // 4 - 1] + 1
        is_growing &= rounds == _ROUNDS and not has_settled
        is_unbounded = (links.is_unchecked | is_growing) & by_links & (counts[-1] >= 1)
        if is_growing.any():
            self._solve(_FEW_ROUNDS)
        self._is_unbounded = is_unbounded

    @property
    def is_chain(self) -> Mask:
        """By kind: whether its pages lead to each other, and hardly ever to the same one."""
        links = self.recapture
        hardly_repeats = links.repeat_rate < links.single_rate
        return np.asarray(self._is_unbounded | (links.feeds_itself & hardly_repeats))

    def _chain_tips(self, matters: Mask) -> Ids:
        """A chain is pages of one shape that each lead to the next, as by cursors or slugs."""
        sample, run = self.sample, self.sample.rows["run"]
        shape, size = sample.groups[SHAPE], sample.groups[SHAPE].max() + 1
        in_chain = (run > 1) & ~self.pagers.is_member & np.isnan(self._id_counts)[self.kinds]
        walked, tips = (nodes[in_chain[nodes]] for nodes in (sample.pages, sample.waiting))
        ended = walked[~np.isin(walked, sample.referrer[in_chain])]
        steps, ends = (np.bincount(shape[nodes], minlength=size) for nodes in (walked, ended))
        longest = np.where(ends < _FEWEST_ENDS, 0, max_by(shape[ended], run[ended], size, 0))
        found = np.bincount(shape[in_chain & (run > 2)], minlength=size)
        is_walking = (steps > 0) & (ends <= _RARE_ENDS * steps) & (found <= 2 * steps)
        # A chain through entries that lists show as well hides nothing.
        tips = tips[self.recapture.feeds_itself[self.kinds[tips]]]
        is_deep = run[tips] > np.maximum(longest[shape[tips]], 2)
        return np.asarray(
            tips[is_walking[shape[tips]] & is_deep & matters[tips] & sample.unlisted[tips]]
        )

    def _weigh_ids(self) -> None:
        """Where ids were guessed too, take the mean of both counts, each by its precision."""
        total = self.total(np.ones(len(self.kinds)))
        sampling = (total.stratum_variance.sum() + total.length_variance.sum()) / total.estimate**2
        by_links = np.sum(self.recapture.variances(), axis=0) + sampling
        by_links += (0.05 + 0.15 * (1 - self.recapture.response)) ** 2
        by_links[self.is_chain] = np.inf
        for id_range in self.ranges:
            kind = self.kinds[id_range.members[0]]
            count, variance = id_range.unseen() or (0, 0)
            if not count or not self._counts[kind]:
                continue
            logs = np.log([self._counts[kind], count])
            variances = np.array([by_links[kind], variance / count**2 + _ID_ERROR**2])
            excess = logs[1] - logs[0]
            conflict = excess**2 / variances.sum()
            if conflict > 9 and excess > 0.6:
                continue  # most ids that answer are not linked to
            if not self.is_chain[kind]:
                variances[1] += (max(excess, 0) / 3) ** 2
            self._id_counts[kind] = np.exp(np.average(logs, weights=1 / variances))
            says = 1 / variances / (1 / variances).sum()
            sampling = says**2 @ [min(variances[0], 1), variance / count**2]
            self._id_variances[kind] = sampling * max(conflict, 1)
        self._solve(_ROUNDS)

    def _mean_by_find(self, values: Floats) -> Floats:
        links = self.recapture
        return sum_by(links.find_of, (self._newness * values)[links.singletons]) / links.found

    def by_node(self, by_url_id: Floats) -> Floats:
        """A URL that only guesses have shown gets the mean of its kind."""
        sample, values = self.sample, np.zeros(len(self.kinds))
        values[sample.nodes] = by_url_id
        values, weights = values[sample.end], sample.chance * sample.in_state
        overall = values @ weights / weights.sum()
        means = (sum_by(self.kinds, values * weights) + overall / 10) / (
            sum_by(self.kinds, weights) + 0.1
        )
        return np.where(sample.in_state, values, means[self.kinds])

    def pooled(self, by_page: Floats) -> Floats:
        """A fetched page's own value, and for an unfetched one the mean of the pages like it."""
        values = np.zeros(len(self.kinds))
        values[self._open] = self._open_blend.means(by_page)
        values[self.sample.pages] = by_page
        return values

    def total(self, worth: Floats) -> Total:
        """`worth` is what each URL adds to the sum if it is a page."""
        sample, pagers, links = self.sample, self.pagers, self.recapture
        usual = worth.copy()  # of an unnamed page like it
        chance = sample.chance[pagers.members] + _TINY
        by_list = sum_by(pagers.list_of, worth[pagers.members] * chance)
        usual[pagers.first] = by_list / sum_by(pagers.list_of, chance)
        is_counted = sample.is_named | pagers.is_member  # a guessed id may have no link to it
        known = sample.chance * is_counted * worth + self._implied * usual
        unseen = self.copies * self.bundle * usual

        by_links, response = np.isnan(self._id_counts), self._response
        brings, find_value = self._brings(self.bundle * usual, known.sum() + unseen.sum())
        value = usual.copy()
        value[self._open] += self._open_blend.means(
            brings, _UNTRIED_YIELD * self._open_blend.pool.mean(brings)
        )

        at_stake = sum_by(links.find_kind, self._find_urls * find_value, links.kinds)
        noise, skew = links.variances()
        lists = 1 + (self.copies * response[self.kinds])[pagers.first]
        page_values = value[pagers.first] * pagers.chance * lists
        own = worth[sample.pages]
        slight = _SLIGHT * own.mean()
        variance = self._stratum_variance(own, brings, value, find_value / self._find_bundle)
        # Unopened pages may yet be like a hub that was discounted.
        if_typical = links.discounted * find_value * response[links.find_kind]
        like_hubs = sum_by(self.strata, self.unfetched) / self.drawn
        if_typical = sum_by(self.strata[sample.pages[links.page]], if_typical, len(variance))
        variance += (if_typical * like_hubs / self.drawn) ** 2
        return Total(
            known=known,
            unseen=unseen,
            stratum_variance=variance,
            recapture_variance=at_stake**2 * np.where(by_links, noise, self._id_variances),
            skew_variance=at_stake**2 * skew * by_links,
            length_variance=self._length_variance(page_values),
            dead_variance=sample.chance_variance(value),
            tail=_beyond_the_largest(brings * self.stands_for),
            usual_worth=float(own.mean()),
            values=value,
            page_values=page_values,
            is_open_list=pagers.is_unbounded & (page_values >= slight),
            is_unbounded=self._is_unbounded & (at_stake > slight * self._counts),
            chain_tips=self._chain_tips(value >= slight),
            is_long_chain=(at_stake > 0.02 * known.sum())
            & self.is_chain
            & (self._rounds > _LONG_CHAIN),
        )

    def leads_to(self, worth: Floats, total: Total) -> Floats:
        """For an unfetched page: the `worth` of the unseen URLs that it will lead to."""
        values = np.zeros(len(worth))
        values[self._open] = self._open_blend.means(self._brings(worth, total.estimate)[0], 0)
        return values

    @property
    def _response(self) -> Floats:
        """By kind: how far more links to it would raise its count."""
        return np.asarray(self.recapture.response * np.isnan(self._id_counts))

    def _brings(self, worth: Floats, most: float) -> tuple[Floats, Floats]:
        """What one more page would add through its links, by page; and one more URL, by find."""
        links, brings = self.recapture, np.zeros(len(self.sample.pages))
        new_urls = self._per_page * self._response[links.find_kind]
        find_worth = self._mean_by_find(worth)
        for _ in range(self._rounds):
            prior = _UNTRIED_YIELD * self._find_blend.pool.mean(brings)
            find_value = find_worth + self._find_bundle * self._find_blend.means(brings, prior)
            before = brings.sum()
            brings = np.minimum(sum_by(links.page, new_urls * find_value, len(brings)), most)
            if brings.sum() <= before * (1 + _SETTLED):
                break
        return brings, find_value

    def _stratum_variance(
        self, own: Floats, brings: Floats, value: Floats, find_value: Floats
    ) -> Floats:
        """N (N + n) s^2 / n for N unfetched and n fetched pages, with room for a rare large one."""
        at, size, drawn = self._open, len(self.drawn), self.drawn
        strata = self.strata[np.append(at, self.recapture.example)]
        counts = np.append(self.unfetched[at], self._find_urls * self._find_bundle)
        values, whole = np.append(value[at], find_value), own + brings
        spread = np.concatenate(
            [
                blend.means(whole**2) - blend.means(whole) ** 2
                for blend in (self._open_blend, self._find_blend)
            ]
        )
        # A URL that is taken to be worth nothing borrows no spread from pages unlike it.
        spread = np.clip(spread, 0, None) * np.minimum(values / (whole.mean() * 0.05 + _TINY), 1)
        count, sums, spreads = (sum_by(strata, counts * each, size) for each in (1, values, spread))
        variance = spreads * (1 + count / drawn) + (sums / drawn) ** 2 * count / (count + drawn)

        # A list that many pages link to may be longer in proportion, until some such are opened.
        excess = np.maximum(self.sample.inlinks - 1.0, 0)
        usual = (sum_by(self.kinds, excess) + 1) / np.bincount(self.kinds)
        scale = (excess * (excess > 2) * ~self.pagers.is_member / usual[self.kinds])[at]
        popular = self.unfetched[at] * scale * self._open_blend.means(brings, 0)
        return np.asarray(variance + (sum_by(self.strata[at], popular, size) / drawn**2) ** 2)

    def _length_variance(self, page_values: Floats) -> Floats:
        """Open lists vary each on its own, and all together with the few ends that were found."""
        pagers = self.pagers
        deviation = page_values * np.sqrt(pagers.variance)
        shared = deviation * ~pagers.is_measured
        together = sum_by(pagers.stratum, shared) / (sum_by(pagers.stratum, pagers.is_measured) + 1)
        return np.asarray(deviation**2 + shared * together[pagers.stratum])


def _beyond_the_largest(values: Floats) -> float:
    """By how much the next record would beat the largest value, by Hill's estimate of the tail."""
    top = np.sort(np.append(values, np.zeros(_TAIL + 1)))[-_TAIL - 1 :] + _TINY
    heaviness = min(np.log(top[1:] / top[0]).mean(), _HEAVIEST_TAIL)
    return float(top[-1] * heaviness / (1 - heaviness))
