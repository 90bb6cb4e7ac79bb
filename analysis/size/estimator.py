"""The size of a site, from as much of it as a crawl has seen."""

import math
from dataclasses import dataclass, field

import numpy as np

from analysis.feed.graph import LinkGraph
from analysis.feed.records import Outcome
from analysis.feed.state import CrawlState
from analysis.size.catalog import STAGE
from analysis.size.model import Model, Terms, Weights, load_model
from analysis.size.pooling import Floats, Pool, min_by, number_groups, sum_by
from analysis.size.projection import Projection
from analysis.size.recapture import MOST_FINDS
from analysis.size.sample import WAITING, Sample

FEWEST_PAGES = 10
FEWEST_REQUESTS = 50  # before a crawl may stop on its estimate: a few may all be of one kind

_RECENT = 0.8  # the last fifth of the requests
_HUB_LINKS = 3  # a hub stands for others with at most so many times their usual links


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
    reason: str | None  # why the content pages have no upper end
    content_pages: Interval
    # By URL id: how many content pages it stands for. They add up to the estimate.
    shares: Floats = field(compare=False, repr=False)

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
    return SizeEstimate(pages, links, reason, content_pages, shares)


def estimate_size(
    state: CrawlState, content: Floats | None = None, *, model: Model | None = None
) -> SizeEstimate:
    """`content` is by URL id: the chance that it is a content page, if it is a page at all.

    Without it, every page counts as content.
    """
    if not state.count(Outcome.WAITING):
        return count_fetched(state, content)
    sample = Sample(state)
    if min(len(sample.pages), state.count(Outcome.PAGE)) < FEWEST_PAGES:
        too_few = f"fewer than {FEWEST_PAGES} pages are too few to judge by"
        return count_fetched(state, content, too_few)

    model, projection, graph = model or load_model(), Projection(sample), LinkGraph.of(state)
    pages = content_pages = Measure(projection, np.ones(len(sample.rows)), int(graph.is_page.sum()))
    if content is not None:
        confirmed = round(content[graph.is_page].sum())
        content_pages = Measure(projection, projection.by_node(content), confirmed)
    links = Measure(projection, links_by_node(projection, graph), int(graph.is_internal.sum()))
    content_interval = content_pages.interval(model.pages)
    return SizeEstimate(
        pages.interval(model.pages),
        links.interval(model.links, pages.reason),
        content_pages.reason,
        content_interval,
        content_pages.shares(content_interval.estimate),
    )


class Measure:
    """One total over the site's pages. `worth` is by node: what it adds if it is a page."""

    def __init__(self, projection: Projection, worth: Floats, confirmed: int) -> None:
        self._projection, self._worth, self._confirmed = projection, worth, confirmed
        self._total = projection.total(worth)

    @property
    def reason(self) -> str | None:
        """Why the total has no upper end."""
        if self._total.is_open_list.any():
            return "the end of a paged list has not been found"
        if self._total.is_unbounded.any() or len(self._total.chain_tips):
            return "every page still leads to new ones, so the site looks endless"
        return None

    def interval(self, weights: Weights, reason: str | None = None) -> Interval:
        terms = self.terms()
        total, low, high = weights.interval(terms)
        if reason or self.reason:
            least = min(low, terms.known - 2 * terms.dead_error - self._open_lists())
            return Interval(
                max(round(total), self._confirmed), max(math.floor(least), self._confirmed), None
            )
        counts = round(total), math.floor(low), math.ceil(high)
        return Interval(*(max(count, self._confirmed) for count in counts))

    def terms(self) -> Terms:
        sample, total, worth = self._projection.sample, self._total, self._worth
        fetched, known = len(sample.pages), float(total.known.sum())
        is_linked, is_recent = sample.inlinks > 0, sample.lateness > _RECENT
        return Terms(
            known=known,
            waiting=max(known - float(worth[sample.pages].sum()), 0),
            one_step=_one_step(sample, worth),
            projected=float(total.unseen.sum()),
            paged=float(total.unseen @ self._projection.pagers.is_member[sample.referrer]),
            sampling_error=math.sqrt(total.variance),
            skew_error=math.sqrt(total.skew_variance.sum()),
            dead_error=math.sqrt(total.dead_variance),
            recent=float(sample.found_by(sample.unlisted_chance * worth) @ is_recent),
            fetched=fetched,
            backlog=float(sample.chance[sample.waiting].sum()) / fetched,
            unlisted=float(
                (sample.unlisted_chance @ is_linked + 1) / (sample.chance @ is_linked + 1)
            ),
            novelty=_novelty(sample, worth),
            variety=float(np.log1p(worth[sample.pages]).std()),
        )

    def shares(self, estimate: int) -> Floats:
        """By URL id: its part of the estimate. Unseen pages lie with the singletons like them."""
        projection, known, unseen = self._projection, self._total.known, self._total.unseen
        sample, kinds = projection.sample, projection.kinds
        unseen = unseen if unseen.any() else known
        shares = known + unseen * max(estimate - known.sum(), 0) / (unseen.sum() or 1)
        # What guesses alone have shown passes to the crawl's own URLs of the same kind.
        own = shares * sample.in_state
        by_kind = sum_by(kinds, shares) / np.maximum(sum_by(kinds, own), 1e-9)
        shares = sum_by(sample.end, own * by_kind[kinds], len(own))[sample.nodes]
        return np.asarray(shares * max(estimate / (shares.sum() or 1), 1))

    def _open_lists(self) -> float:
        """What open lists add by the pages that they imply, which may yet prove to be a trap."""
        pagers = self._projection.pagers
        return float((pagers.implied * pagers.is_open) @ self._worth[pagers.first])


def links_by_node(projection: Projection, graph: LinkGraph) -> Floats:
    """The internal links on each page, or on the fetched pages like it."""
    sample = projection.sample
    is_page = np.zeros(len(sample.rows), bool)
    is_page[sample.nodes] = graph.is_page[graph.final]
    forecast = sample.forecast(is_page | (sample.chance == 1))[sample.rows["alias"]][sample.nodes]
    is_internal = np.where(graph.outcomes == WAITING, forecast, graph.is_page)[graph.targets]
    counted = sum_by(sample.nodes[graph.sources], is_internal, len(is_page))[
        sample.end[sample.pages]
    ]
    is_guess = sample.rows["guessed"][sample.pages] > 0
    links = np.where(is_guess, sample.links * is_internal.mean(), counted)

    levels = sample.groups[:STAGE, sample.pages]
    usual = np.exp(Pool(levels, sample.typicality).blend(levels, 2, 1).means(np.log1p(links)))
    is_hub = ~sample.rows["sampled"][sample.pages] & ~is_guess
    worth = projection.pooled(np.where(is_hub, np.minimum(links, _HUB_LINKS * usual), links))
    worth[sample.pages] = links
    return worth


def _one_step(sample: Sample, worth: Floats) -> float:
    """Good and Turing: the next page will show as much that is new as one like it has singletons.

    Singletons say what a group has brought all along, and its latest finds whether it has run
    dry. The geometric mean of the two forecasts beats each.
    """
    singletons = sample.unlisted_chance * (sample.inlinks == 1)
    siblings = sum_by(sample.referrer + 1, singletons)[sample.referrer + 1]
    singletons *= MOST_FINDS / np.maximum(siblings, MOST_FINDS)
    finds = np.minimum(sample.found_by(sample.unlisted_chance), MOST_FINDS)
    by_typical, by_recent = sample.stands_for_waiting
    count = by_typical @ sample.found_by(singletons)
    return float(
        by_typical
        @ sample.found_by(singletons * worth)
        * math.sqrt(by_recent @ finds / (count or 1))
    )


def _novelty(sample: Sample, worth: Floats) -> float:
    """The share of the later pages that were first to link from their template to another."""
    linked = np.flatnonzero((sample.inlinks > 0) & (sample.unlisted_chance * worth > 0.5))
    referrers = sample.referrer[linked]
    routes = number_groups(sample.template[referrers], sample.template[linked])
    first_turns = min_by(routes, sample.rows["turn"][referrers], routes.max(initial=-1) + 1)
    half = sample.catalog.turns / 2
    return len(np.unique(first_turns[first_turns > half])) / half
