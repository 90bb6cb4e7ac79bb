"""How many new URLs the unfetched pages will link to, by capture and recapture.

A singleton is a URL that one fetched page links to, and a doubleton one that two do. Unfetched
pages will link to new URLs as often as the pages that stand for them link to singletons, and
doubletons tell how often those links will repeat. docs/size.md has the formulas.

A *kind* is the URLs of one template, a *source* is the links to a kind from one template, and a
*find* is one page's singletons in one section.
"""

import numpy as np

from analysis.size.catalog import SIBLINGS
from analysis.size.pooling import Floats, Ids, Mask, examples_of, max_by, number_groups, sum_by
from analysis.size.sample import Sample

MOST_FINDS = 10  # a page with more singletons is a hub, unless others like it have as many
_FLUKE = 0.9  # of one find: a source's singletons are discounted by that much
_CAUTION = 4  # doubletons added to each source when sources are weighed
_BRAKE = 0.3  # doubletons added where a kind links to itself
_TINY = 1e-9


class Recapture:
    def __init__(self, sample: Sample, kinds: Ids, templates: Ids, counts: Floats) -> None:
        """By node, `counts` is how much of a new page it is. By page, `templates` has its own."""
        self.kinds = int(kinds.max()) + 1
        place = np.full(len(kinds) + 1, -1)
        place[sample.pages] = np.arange(len(sample.pages))
        referrers, width = place[sample.rows["referrers"]], int(templates.max()) + 1

        def linked_by(pages: int) -> Ids:
            nodes = np.flatnonzero((sample.inlinks == pages) & (counts > 0))
            return np.asarray(nodes[(referrers[nodes, :pages] >= 0).all(axis=1)])

        self.singletons = singletons = linked_by(1)
        self.find_of = number_groups(sample.groups[SIBLINGS, singletons], kinds[singletons])
        # By find.
        self.example = singletons[examples_of(self.find_of)]
        self.page, self.find_kind = referrers[self.example, 0], kinds[self.example]
        keys, self._source = np.unique(
            self.find_kind * width + templates[self.page], return_inverse=True
        )
        self.found = sum_by(self.find_of, counts[singletons])
        self._typical = self._discount(self.found)
        # By source.
        self._kind, self._size = keys // width, self._by_source(self._typical)
        is_own_kind = kinds[sample.pages[self.page]] == self.find_kind
        self._looping = self._by_source(self._typical * is_own_kind) / self._size
        # A URL that is spelled as part of its referrer is that page's own.
        self._shareable = (
            self._by_source(self._typical * ~sample.rows["owned"][self.example]) / self._size
        )
        # So is a page that links back to the page that showed it, and to nothing new.
        rows, source = sample.rows[singletons], self._source[self.find_of]
        dead_ends = sum_by(source, rows["links_back"] & (rows["finds"] == 0))
        self._shareable *= 1 - (dead_ends / (sum_by(source, rows["links"] > 0) + 1)) ** 2
        self._say = self._normalized(self._size)  # its weight in its kind's count
        # By kind.
        self.skew = np.ones(self.kinds)

        def sightings(pages: int) -> tuple[Ids, Ids, Floats]:
            """For the URLs of so many inlinks: their linking pages, sources and counts."""
            nodes = linked_by(pages)
            by = referrers[nodes, :pages].T
            wanted = kinds[nodes] * width + templates[by]
            kept = np.isin(wanted, keys).all(axis=0)
            return by[:, kept], np.searchsorted(keys, wanted[:, kept]), counts[nodes[kept]]

        by, source, count = sightings(2)
        pair = number_groups(*by, *source)  # two pages that share many URLs are one observation
        self._pairs = by[:, examples_of(pair)], source[:, examples_of(pair)], sum_by(pair, count)
        self._triples = sightings(3)

    def update(self, stands_for: Floats) -> Floats:
        """By kind: the new URLs, if each fetched page stands for so many unfetched ones.

        Each call also moves the say toward the sources that see most of their kind.
        """
        self._links = self._by_source(stands_for[self.page] * self._typical) + _TINY
        # In full, the weights would let a few pages decide how often links repeat.
        self._weights = np.sqrt(stands_for)
        self._weight_sums = self._by_source(self._weights[self.page] * self._typical) + _TINY
        by, source, count = self._pairs
        pair_weight = count * (self._weights[by] / self._weight_sums[source]).prod(axis=0)
        slope = sum_by(
            source.ravel(), (pair_weight * self._say[source[::-1]]).ravel(), len(self._say)
        )
        slope += self._say * (1 / self._links + _CAUTION * self._shareable / self._size**2)
        self._say = say = self._normalized(np.maximum(self._say / slope, _TINY))

        # The count is 1 / rate, where the rate is the chance that two new links meet.
        self._pair_rates = 2 * pair_weight * say[source].prod(axis=0)
        self.repeat_rate = sum_by(self._kind[source[0]], self._pair_rates, self.kinds)
        self.single_rate = self._by_kind(say**2 / self._links)
        self._brake = self._by_kind(_BRAKE * self._looping * (say / self._size) ** 2)
        rate = self.single_rate + self._brake + self.repeat_rate / self.skew
        self._rate = np.where(rate > 0, rate, np.inf)
        return 1 / self._rate

    def measure_skew(self, in_pager: Mask) -> None:
        """3 Q1 Q3 / (2 Q2^2), which is 1 if all URLs of a kind are equally popular.

        A paged list shows each entry once, so its links have no skew. `in_pager` is by page.
        """
        by, source, count = self._triples
        weights = self._weights[by] / self._weight_sums[source] * self._say[source]
        rates, kind = 6 * count * weights.prod(axis=0), self._kind[source[0]]
        rate, squares = sum_by(kind, rates, self.kinds), sum_by(kind, rates**2, self.kinds)
        triples = rate**2 / (squares + 1e-120)
        skew = np.clip(rate / (self.repeat_rate**2 + 1e-60), 1, 20)
        paged = self._by_source(self._typical * in_pager[self.page]) / self._size
        self.skew = skew ** (triples / (triples + 5) * (1 - self._by_kind(self._say * paged)))

    @property
    def shares(self) -> Floats:
        """By find: its share of its kind's new URLs, for each page that its page stands for."""
        return np.asarray(self._typical * (self._say / self._links)[self._source])

    @property
    def response(self) -> Floats:
        """By kind: 1 if more links bring new URLs in proportion, and 0 if they only repeat."""
        return self.single_rate / self._rate

    @property
    def feeds_itself(self) -> Mask:
        """By kind: whether its count rests much on its own pages' links."""
        return self._by_kind(self._say * self._looping) > 0.3

    @property
    def discounted(self) -> Floats:
        """By find: its singletons that are not taken as typical."""
        return self.found - self._typical

    @property
    def is_unchecked(self) -> Mask:
        """By kind: whether it links to itself, and too little has repeated to bound its count."""
        return np.asarray(self._brake > np.maximum(self.repeat_rate, self.single_rate / 3))

    def variances(self) -> tuple[Floats, Floats]:
        """By kind, of the count's logarithm: from few doubletons, and from unequal popularity."""
        pairs = (
            sum_by(self._kind[self._pairs[1][0]], self._pair_rates**2, self.kinds) / self.skew**2
        )
        one_more = self._by_kind(2 * self._shareable * (self._say / self._size) ** 2)
        error = np.sqrt(pairs + one_more**2) / self._rate
        return np.log1p(error) ** 2, (np.log(self.skew) * (1 - self.response) / 2) ** 2

    def _discount(self, found: Floats) -> Floats:
        """A hub says little about other pages, and neither do singletons from one or two pages."""
        source, size = self._source, self._source.max(initial=-1) + 1
        most = max_by(source, found, size)[source]
        is_alone_at_top = (found == most) & (sum_by(source, found == most)[source] == 1)
        second = max_by(source[~is_alone_at_top], found[~is_alone_at_top], size, 0)[source]
        found = np.minimum(found, np.maximum(MOST_FINDS, 2 * second))
        finds = sum_by(source, found) ** 2 / sum_by(source, found**2)
        return np.asarray(found * (1 - _FLUKE / finds)[source])

    def _by_source(self, by_find: Floats) -> Floats:
        return sum_by(self._source, by_find)

    def _by_kind(self, by_source: Floats) -> Floats:
        return sum_by(self._kind, by_source, self.kinds)

    def _normalized(self, by_source: Floats) -> Floats:
        return np.asarray(by_source / self._by_kind(by_source)[self._kind])
