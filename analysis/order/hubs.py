"""Which waiting URLs promise the most new ones: their features, and a regression on those."""

import numpy as np
from numpy.typing import NDArray

from analysis.feed.state import CrawlState
from analysis.size.catalog import FILE, LEVELS, SECTION, SHAPE, STAGE, Catalog
from analysis.size.pooling import Floats, Ids, Pool
from analysis.size.sample import Sample
from analysis.size.spelling import Hints

FEATURES = (
    *(f"pages fetched in its {level}" for level in LEVELS[SECTION:STAGE]),
    *(f"singletons in its {level}" for level in LEVELS[SECTION:STAGE]),
    "singletons",
    "recent finds",
    "links",
    "chance of a page",
    *Hints._fields,
    "inlinks",
    "few inlinks",
    "in the menu",
    "in a sitemap",
    "siblings",
    "run",
)
_LEANING = 2  # a coarser group's mean weighs as much as so many pages


class Tally:
    """What the pages of each group had brought at one moment. It serves for a while after."""

    def __init__(self, sample: Sample) -> None:
        levels, tried = sample.groups[:STAGE, sample.pages], sample.tried
        self._pages, self._recent = Pool(levels), Pool(levels, sample.recency)
        self._tried = Pool(sample.groups[:STAGE, tried])
        singletons = sample.found_by(sample.unlisted_chance * (sample.inlinks == 1))
        self._singletons, self._finds, self._links = (
            (pool.sums(np.log1p(counts)), pool.mean(np.log1p(counts)))
            for pool, counts in (
                (self._pages, singletons),
                (self._recent, sample.found_by(sample.unlisted_chance)),
                (self._pages, sample.links),
            )
        )
        self._alive = self._tried.sums(sample.chance[tried])
        # A stale sitemap's dead URLs are linked from nowhere, and may be of any group.
        unlinked = sample.chance[tried[sample.inlinks[tried] == 0]]
        self._alive_if_unlinked = (unlinked.sum() + 1) / (len(unlinked) + 1)
        sections, size = sample.groups[SECTION], sample.groups[SECTION].max() + 2
        waiting, fetched = (
            np.bincount(sections[at], minlength=size) for at in (sample.waiting, tried)
        )
        self._neglect = waiting / (1 + fetched)

    def neglect(self, sections: Ids) -> Floats:
        """How many URLs wait in these sections for each that has been fetched."""
        return np.asarray(self._neglect.take(sections, mode="clip"))

    def describe(self, state: CrawlState, url_ids: Ids) -> NDArray[np.float32]:
        """A row of FEATURES for each URL."""
        catalog = Catalog.of(state)
        nodes = catalog.nodes(url_ids)
        rows, inlinks = catalog.rows.take(nodes), catalog.inlinks[nodes]
        found_at = catalog.rows["turn"][rows["referrers"][:, 0]]
        groups = np.ascontiguousarray(rows["groups"].T[:STAGE], np.intp)
        pages, recent, tried = (
            pool.blend(groups, _LEANING, 1) for pool in (self._pages, self._recent, self._tried)
        )
        in_pages, in_tried = self._pages.groups(groups), self._tried.groups(groups)
        sums, weights = self._singletons[0][in_pages], self._pages.totals[in_pages]
        in_section = self._singletons[1]
        for level in SHAPE, SECTION:
            in_section = (sums[level] + _LEANING * in_section) / (weights[level] + _LEANING)
        columns = [
            *np.log1p(self._tried.totals[in_tried[SECTION:]]),
            *np.sqrt((sums[SECTION:] + in_section / 2) / (weights[SECTION:] + 0.5)),
            pages.of_sums(*self._singletons),
            recent.of_sums(*self._finds),
            pages.of_sums(*self._links) - self._links[1],
            tried.of_sums(self._alive, 1.0 - rows["hints"][:, FILE])
            * np.where(inlinks, 1, self._alive_if_unlinked),
            *rows["hints"].T,
            np.log1p(inlinks),
            1 / np.maximum(inlinks, 1),
            inlinks / (catalog.turns - found_at + 4),
            np.frombuffer(state.listed, bool)[url_ids],
            np.log1p(rows["siblings"]),
            np.log1p(np.minimum(rows["run"], 8)),
        ]
        return np.array(columns, np.float32).T


def promise(features: NDArray[np.float32], weights: dict[str, float]) -> Floats:
    """The log of the new pages that each URL should show, and a bonus for what it may teach."""
    column = dict(zip(FEATURES, features.T, strict=True))
    untried = sum(
        np.exp(-column[f"pages fetched in its {level}"]) for level in ("section", "route")
    )
    bonus = (untried + column["in the menu"] + column["recent finds"]) * column["chance of a page"]
    return np.asarray(features @ [weights[name] for name in FEATURES] + bonus / 2)
