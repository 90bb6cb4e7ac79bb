"""The size of a site, from as much of it as a crawl has seen."""

import math
from dataclasses import dataclass, field

import numpy as np

from analysis.feed.graph import LinkGraph
from analysis.feed.records import Outcome
from analysis.feed.state import CrawlState
from analysis.size.evidence import Evidence
from analysis.size.model import Model, Weights, load_model
from analysis.size.pooling import Floats
from analysis.size.projection import Projection, Terms
from analysis.size.sections import Section, list_sections

FEWEST_PAGES = 10


@dataclass(frozen=True)
class Interval:
    """An estimate and its 90% interval. With no `high`, only "at least `low`" can be said."""

    estimate: int
    low: int
    high: int | None


@dataclass(frozen=True)
class SizeEstimate:
    pages: Interval
    links: Interval
    reason: str | None  # why there is no upper end
    sections: tuple[Section, ...]
    content_pages: Interval = Interval(0, 0, None)
    # By URL id: how many content pages it stands for. They add up to the estimate.
    shares: Floats = field(default_factory=lambda: np.zeros(0), compare=False, repr=False)

    def is_within(self, percent: float) -> bool:
        """Whether both ends of the content pages' interval lie within `percent` of the estimate."""
        pages = self.content_pages
        if pages.high is None:
            return False
        widest = max(pages.estimate - pages.low, pages.high - pages.estimate)
        return widest <= pages.estimate * percent / 100


def count_fetched(
    state: CrawlState, content: Floats | None = None, reason: str | None = None
) -> SizeEstimate:
    """The counts so far, with no estimate: exact, or "at least" if there is a `reason`."""
    graph = LinkGraph.of(state)
    shares = np.where(graph.is_page, 1.0 if content is None else content, 0.0)
    pages, links, content_pages = (
        Interval(count, count, None if reason else count)
        for count in (int(graph.is_page.sum()), int(graph.is_internal.sum()), round(shares.sum()))
    )
    sections = () if reason else list_sections(state, graph.is_page, pages.estimate)
    return SizeEstimate(pages, links, reason, sections, content_pages, shares)


def estimate_size(
    state: CrawlState, content: Floats | None = None, *, model: Model | None = None
) -> SizeEstimate:
    """`content` is by URL id: the chance that it is a content page, if it is a page at all.

    Without it, every page counts as content.
    """
    if not state.count(Outcome.WAITING):
        return count_fetched(state, content)
    seen, fetched = Evidence(state), state.count(Outcome.PAGE)
    if len(seen.pages) < FEWEST_PAGES:
        too_few = f"fewer than {FEWEST_PAGES} pages are too few to judge by"
        return count_fetched(state, content, too_few)

    model, projection = model or load_model(), Projection(seen)
    worth = np.ones(len(state.urls)) if content is None else content[seen.end]
    terms = projection.pages(fetched), projection.links(LinkGraph.of(state))
    content_terms = projection.content(worth)
    pages, links = _interval(terms[0], model.pages), _interval(terms[1], model.links)
    content_pages = _interval(content_terms, model.pages)
    reason = None
    if _looks_endless(seen):
        reason = "every page still leads to new ones, so the site looks endless"
        pages, links, content_pages = (
            Interval(interval.estimate, each.confirmed, None)
            for interval, each in zip(
                (pages, links, content_pages), (*terms, content_terms), strict=True
            )
        )
    known = seen.chance + projection.missing
    sections = list_sections(state, _spread(known, seen.sole, pages.estimate), pages.estimate)
    shares = _spread(known * worth, seen.sole * worth, content_pages.estimate)
    shares = np.bincount(seen.end, shares, len(shares)).astype(float)
    return SizeEstimate(pages, links, reason, sections, content_pages, shares)


def _spread(known: Floats, singletons: Floats, total: int) -> Floats:
    """The unseen pages are taken to lie where the rarely linked ones do."""
    unseen = max(total - known.sum(), 0)
    where = singletons if singletons.any() else known
    return np.asarray(known + where * unseen / (where.sum() or 1))


def _interval(terms: Terms, weights: Weights) -> Interval:
    total = terms.known + terms.gaps + _weigh(terms.signs, weights.signs)
    low = math.floor(total / math.exp(_weigh(terms.doubts, weights.below)))
    high = math.ceil(total * math.exp(_weigh(terms.doubts, weights.above)))
    return Interval(*(max(count, terms.confirmed) for count in (round(total), low, high)))


def _weigh(terms: dict[str, float], weights: dict[str, float]) -> float:
    return float(sum(terms[name] * weight for name, weight in weights.items()))


def _looks_endless(seen: Evidence) -> bool:
    """On a finite site, the survey soon meets pages that lead to nothing new."""
    leads_on = seen.finds > 0.5
    fetched_late = seen.lateness > 0.5
    found_late = seen.rows["turn"][seen.rows["referrer"][seen.pages]] > seen.turns / 2
    return all(
        pages.sum() >= fewest and leads_on[pages].mean() >= 0.95
        for pages, fewest in ((fetched_late, 30), (fetched_late & found_late, 5))
    )
