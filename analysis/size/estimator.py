"""The size of a site, from as much of it as a crawl has seen."""

import math
from dataclasses import dataclass, replace

from analysis.feed.graph import LinkGraph
from analysis.feed.records import Outcome
from analysis.feed.state import CrawlState
from analysis.size.evidence import Evidence
from analysis.size.model import Model, Weights, load_model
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

    def is_within(self, percent: float) -> bool:
        """Whether both ends of the pages' interval lie within `percent` of the estimate."""
        pages = self.pages
        if pages.high is None:
            return False
        widest = max(pages.estimate - pages.low, pages.high - pages.estimate)
        return widest <= pages.estimate * percent / 100


def estimate_size(state: CrawlState, model: Model | None = None) -> SizeEstimate:
    graph, fetched = LinkGraph.of(state), state.count(Outcome.PAGE)
    if not state.count(Outcome.WAITING):
        links = int(graph.is_internal.sum())
        sections = list_sections(state, graph.is_page, fetched)
        return SizeEstimate(Interval(*[fetched] * 3), Interval(*[links] * 3), None, sections)

    seen = Evidence(state)
    if len(seen.pages) < FEWEST_PAGES:
        found = fetched + round(seen.chance[seen.waiting].sum())
        links = int(graph.is_internal.sum())
        reason = f"fewer than {FEWEST_PAGES} pages are too few to judge by"
        return SizeEstimate(
            Interval(found, fetched, None), Interval(links, links, None), reason, ()
        )

    model, projection = model or load_model(), Projection(seen)
    page_terms, link_terms = projection.pages(fetched), projection.links(graph)
    pages = _interval(page_terms, model.pages)
    # The unseen pages are taken to lie where the rarely linked ones do.
    shares = seen.chance + projection.missing
    shares += seen.sole * max(pages.estimate - shares.sum(), 0) / (seen.sole.sum() or 1)
    sections = list_sections(state, shares, pages.estimate)
    size = SizeEstimate(pages, _interval(link_terms, model.links), None, sections)
    if not _looks_endless(seen):
        return size
    return replace(
        size,
        pages=Interval(size.pages.estimate, page_terms.confirmed, None),
        links=Interval(size.links.estimate, link_terms.confirmed, None),
        reason="every page still leads to new ones, so the site looks endless",
    )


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
