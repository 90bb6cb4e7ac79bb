"""The figures by which the order's network judges a waiting URL."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from analysis.feed.state import CrawlState
from analysis.size.catalog import FILE, LEVELS, SECTION, Catalog, Ids
from analysis.size.evidence import Evidence
from analysis.size.model import Network
from analysis.size.pooling import Floats, Pool
from analysis.size.spelling import Traits

FIGURES = (
    *(f"pages fetched in its {level}" for level in LEVELS[SECTION:]),
    *(f"sole links in its {level}" for level in LEVELS[SECTION:]),
    "sole links",
    "recent finds",
    "links",
    "chance of a page",
    *Traits._fields,
    "inlinks",
    "few inlinks",
    "in the menu",
    "unlinked",
    "in a sitemap",
    "referrer's finds",
    "in its referrer's section",
    "siblings",
    "clicks",
)


@dataclass(frozen=True)
class Tally:
    """What the pages of each group had brought at one moment. It serves for a while after."""

    sole: Pool
    recent_finds: Pool
    links: Pool
    is_page: Pool
    waiting: Floats  # by section

    @classmethod
    def of(cls, state: CrawlState) -> "Tally":
        seen = Evidence(state)
        alike = np.ones(len(seen.pages))
        sole = seen.found_by(seen.news * (seen.inlinks == 1))
        sections = seen.groups[SECTION]
        return cls(
            seen.pool(np.log1p(sole), alike),
            seen.pool(np.log1p(seen.finds), seen.recency),
            seen.pool(np.log1p(seen.links), alike),
            Pool.of(seen.groups[:, seen.tried], seen.chance[seen.tried], np.ones(len(seen.tried))),
            np.bincount(sections[seen.waiting], minlength=sections.max() + 2).astype(float),
        )

    def neglect(self, sections: Ids) -> Floats:
        """How many URLs wait in these sections for each that has been fetched."""
        return self.waiting.take(sections, mode="clip") / (1 + self.is_page.weights_at(sections))

    def describe(self, state: CrawlState, ids: Ids) -> NDArray[np.float32]:
        """A row of FIGURES for each URL."""
        catalog = Catalog.of(state)
        rows, inlinks = catalog.rows.take(ids), catalog.inlinks[ids]
        referrers, linked = catalog.rows.take(rows["referrer"]), inlinks > 0
        groups = np.ascontiguousarray(rows["groups"].T, np.intp)
        section_sole = self.sole.means(groups[: SECTION + 1])
        columns = [
            *np.log1p(self.is_page.weights_at(groups[SECTION:])),
            *np.sqrt(self.sole.own_means(groups[SECTION:], section_sole)),
            self.sole.means(groups[SECTION + 1 :], section_sole),
            self.recent_finds.means(groups),
            self.links.means(groups) - self.links.overall,
            self.is_page.means(groups, 1.0 - rows["traits"][:, FILE]),
            *rows["traits"].T,
            np.log1p(inlinks),
            1 / np.maximum(inlinks, 1),
            inlinks / (len(state.order) - referrers["turn"] + 4),
            ~linked,
            np.frombuffer(state.listed, bool)[ids],
            np.log1p(referrers["finds"]) * linked,
            (referrers["groups"][:, SECTION] == groups[SECTION]) & linked,
            np.log1p(rows["siblings"]),
            np.log1p(rows["clicks"]),
        ]
        return np.array(columns, np.float32).T


def promise(figures: NDArray[np.float32], network: Network) -> NDArray[np.float32]:
    """The log of the new pages that each URL should show, and a bonus for what it may teach."""
    column = dict(zip(FIGURES, figures.T, strict=True))
    untried = sum(
        np.exp(-column[f"pages fetched in its {level}"]) for level in ("section", "route")
    )
    bonus = (untried + column["in the menu"] + column["recent finds"]) * column["chance of a page"]
    return np.asarray(network(figures) + bonus / 2)
