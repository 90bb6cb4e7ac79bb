"""From the pages fetched to the whole site: the terms that its size is a sum of."""

import math
from dataclasses import dataclass

import numpy as np

from analysis.feed.graph import LinkGraph
from analysis.feed.records import Outcome
from analysis.size.catalog import SECTION
from analysis.size.evidence import MOST_FINDS, RECENT, Evidence
from analysis.size.pooling import Floats
from analysis.size.series import count_missing

_HUB_LINKS = 3  # a hub counts with at most so many times its group's usual links
_FEWEST_LISTED = 5


@dataclass(frozen=True)
class Terms:
    """Of the pages, or of the links."""

    confirmed: int
    known: float  # that, and what the waiting URLs themselves will add
    gaps: float  # what is missing from numbered series
    signs: dict[str, float]  # of yet more, which the model weighs
    doubts: dict[str, float]  # reasons that the sum may be off, which the model weighs too


class Projection:
    def __init__(self, seen: Evidence) -> None:
        self._seen = seen
        self.missing = count_missing(seen)
        self._chance = seen.chance[seen.waiting]
        self._each_page = np.ones(len(seen.rows))
        self._pages_brought = self._brought(self._each_page)

        # Sole links say what a group has brought all along, and its latest finds whether it has
        # run dry. The geometric mean of the two forecasts beats each.
        finds = seen.pool(np.minimum(seen.finds, MOST_FINDS), seen.recency).means(seen.groups)
        by_sole, by_finds = self._over_waiting(self._pages_brought), self._over_waiting(finds)
        expected = math.sqrt(by_sole * by_finds)
        room = _room_beside_sitemap(seen, expected)
        self._scale = room * expected / (by_sole or 1)
        # The pages found lately, as far as the waiting URLs are like those that found them.
        likeness = min(room * by_finds / (self._chance.sum() or 1), 1)
        self._momentum = float(seen.finds @ (seen.lateness > RECENT) * likeness)

    def pages(self, confirmed: int) -> Terms:
        return self._terms(confirmed, confirmed, self._each_page, self._pages_brought)

    def content(self, worth: Floats) -> Terms:
        confirmed = round(worth[self._seen.pages].sum())
        return self._terms(confirmed, confirmed, worth, self._brought(worth))

    def links(self, graph: LinkGraph) -> Terms:
        seen = self._seen
        forecast = seen.forecast(graph.is_page[graph.final])[seen.rows["origin"]]
        leads_to_page = np.where(graph.outcomes == Outcome.WAITING.code, forecast, graph.is_page)
        mentions = np.bincount(graph.targets, minlength=len(seen.rows))
        internal = float(mentions @ leads_to_page)
        worth = _usual_links(seen) * internal / max(len(graph.targets), 1)
        variety = float(np.log1p(seen.links).std())
        confirmed = int(mentions @ graph.is_page)
        return self._terms(confirmed, internal, worth, self._brought(worth), variety)

    def _over_waiting(self, values: Floats) -> float:
        return float(self._chance @ values[self._seen.waiting])

    def _brought(self, worth: Floats) -> Floats:
        """Good and Turing: what only one page links to is what the next page like it will bring."""
        seen = self._seen
        return seen.pool(seen.found_by(seen.sole * worth), seen.typicality).means(seen.groups)

    def _terms(
        self, confirmed: int, so_far: float, worth: Floats, brought: Floats, variety: float = 0
    ) -> Terms:
        """`worth` is by URL id: what it adds to the total if it is a page."""
        seen = self._seen
        fetched, waiting = len(seen.pages), float(self._chance.sum())
        known = so_far + self._over_waiting(worth)
        next_step = self._over_waiting(brought) * self._scale
        # Where few wait, what they bring has yet to bring its own; where many do, they share it.
        further = next_step / np.sqrt(waiting / fetched + 0.1)
        gaps, behind_gaps = float(self.missing @ worth), float(self.missing @ brought)
        signs = {"one step on": next_step, "further on": further, "behind gaps": behind_gaps}

        whole, open_share = max(known, 1), waiting / (fetched + waiting)
        unseen = np.log1p((next_step + further) / whole)
        open_worth = (known - so_far) / whole
        doubts = {
            "unseen": unseen,
            "any unseen": np.sqrt(unseen),
            "unseen, from few pages": np.sqrt(unseen / fetched),
            "gaps": np.log1p((gaps + behind_gaps) / whole),
            "dead URLs": self._over_waiting((1 - seen.chance) * worth) / whole,
            "dead URLs, from few tries": seen.chance_error(worth) / whole,
            "unmet hubs": open_share * seen.unlisted_share / np.sqrt(fetched),
            "still finding": self._momentum / (fetched + waiting) * (1 - open_share),
            "unlike pages": variety * open_worth / fetched**0.25,
            "unlike pages, few left": variety * np.sqrt(open_worth / fetched),
        }
        return Terms(confirmed, known, gaps, signs, doubts)


def _usual_links(seen: Evidence) -> Floats:
    """By URL id: the hyperlinks to the site on a page like it."""
    log_links = seen.pool(np.log1p(seen.links), seen.typicality)
    most = _HUB_LINKS * np.exp(log_links.means(seen.groups[:, seen.pages]))
    links = np.where(seen.rows["surveyed"][seen.pages], seen.links, np.minimum(seen.links, most))
    return seen.pool(links, seen.typicality).means(seen.groups)


def _room_beside_sitemap(seen: Evidence, expected: float) -> float:
    """The share of `expected` unseen pages that the sitemap leaves room for.

    Capture and recapture: if it lists most of a section's linked URLs, it lists most of the rest.
    """
    if not expected:
        return 1
    linked, listed = seen.inlinks > 0, seen.chance - seen.news
    both, only_linked, only_listed, sole = (
        np.bincount(seen.groups[SECTION], pages)
        for pages in (listed * linked, seen.news * linked, listed * ~linked, seen.sole)
    )
    covers = both >= np.maximum(_FEWEST_LISTED, only_linked / 10)
    room = np.where(covers, only_listed * only_linked / np.maximum(both, 1), np.inf)
    return float(np.minimum(sole / sole.sum(), room / expected).sum())
