"""The size of a site, from as much of it as a crawl has seen."""

import math
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from analysis.feed.graph import LinkGraph
from analysis.feed.records import Outcome
from analysis.feed.state import CrawlState
from analysis.size.catalog import STAGE
from analysis.size.model import Model, Terms, Weights, load_model
from analysis.size.pooling import Floats, Pool, shares_of, sum_by
from analysis.size.projection import Projection
from analysis.size.recapture import MOST_FINDS
from analysis.size.sample import PAGE, WAITING, Sample
from analysis.size.unchecked import Unchecked

FEWEST_PAGES = 10

_RECENT = 0.8  # the last fifth of the requests
_FURTHEST = 10  # times what is known: the estimate of a site that looks endless
_FERTILE = 0.33  # finds a page: a kind with so many leads on
_HUB_LINKS = 3  # a hub stands for others with at most so many times their usual links


@dataclass(frozen=True)
class Interval:
    """An estimate and its 90% interval. With no `high`, only "at least `low`" can be said."""

    estimate: int
    low: int
    high: int | None

    def is_within(self, percent: float) -> bool:
        """Whether both ends lie within `percent` of the estimate."""
        if self.high is None:
            return False
        widest = max(self.estimate - self.low, self.high - self.estimate)
        return widest <= self.estimate * percent / 100


@dataclass(frozen=True)
class SizeEstimate:
    pages: Interval
    links: Interval
    reason: str | None  # why the content pages have no upper end
    content_pages: Interval
    # By URL id: how many content pages it stands for. They add up to the estimate.
    shares: Floats = field(compare=False, repr=False)
    unseen_shares: Floats = field(compare=False, repr=False)  # the part of those on unseen pages
    unchecked: float = 0  # the share of the content pages in unchecked lists, if that matters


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
    return SizeEstimate(pages, links, reason, content_pages, shares, np.zeros(len(shares)))


def estimate_size(
    state: CrawlState, content: Floats | None = None, *, model: Model | None = None
) -> SizeEstimate:
    """`content` is by URL id: the chance that it is a content page, if it is a page at all.

    Without it, every page counts as content.
    """
    if not state.count(Outcome.WAITING):
        return count_fetched(state, content)
    if not (content_pages := measure_content(state, content)):
        too_few = f"fewer than {FEWEST_PAGES} pages are too few to judge by"
        return count_fetched(state, content, too_few)

    model, projection, graph = model or load_model(), content_pages.projection, LinkGraph.of(state)
    pages = Measure(projection, np.ones(len(projection.kinds)), state.count(Outcome.PAGE))
    links = Measure(projection, links_by_node(projection, graph), int(graph.is_internal.sum()))
    content_interval, unchecked = content_pages.interval(model.pages), content_pages.unchecked
    return SizeEstimate(
        pages.interval(model.pages),
        links.interval(model.links, pages.reason),
        content_pages.reason,
        content_interval,
        *content_pages.shares(content_interval.estimate),
        round(unchecked.share, 2) if unchecked.matters else 0,
    )


def measure_content(state: CrawlState, content: Floats | None) -> "Measure | None":
    """None if too few pages are fetched, or none waits."""
    if state.count(Outcome.PAGE) < FEWEST_PAGES or not state.count(Outcome.WAITING):
        return None
    if len((sample := Sample(state)).pages) < FEWEST_PAGES:
        return None
    projection = Projection(sample)
    worth = np.ones(len(sample.rows)) if content is None else projection.by_node(content)
    return Measure(projection, worth, count_content(state, content))


def count_content(state: CrawlState, content: Floats | None) -> int:
    """The content pages that have been fetched."""
    if content is None:
        return state.count(Outcome.PAGE)
    return round(float(content @ np.equal(state.outcomes, PAGE)))


class Measure:
    """One total over the site's pages. `worth` is by node: what it adds if it is a page."""

    def __init__(self, projection: Projection, worth: Floats, confirmed: int) -> None:
        self.projection, self.worth, self.confirmed = projection, worth, confirmed
        self.total = projection.total(worth)

    @property
    def reason(self) -> str | None:
        """Why the total has no upper end."""
        if self.total.is_open_list.any():
            return "the end of a paged list has not been found"
        if self.total.is_unbounded.any() or len(self.total.chain_tips):
            return "every page still leads to new ones, so the site looks endless"
        return None

    @cached_property
    def unchecked(self) -> Unchecked:
        return Unchecked.of(self.projection, self.total)

    def interval(self, weights: Weights, reason: str | None = None) -> Interval:
        terms = self.terms()
        total, low, high = weights.interval(terms)
        if reason or self.reason:
            least = max(
                min(low, terms.known - 2 * terms.dead_error - self._open_lists()), self._sure()
            )
            if self.total.is_unbounded.any():  # it would grow for as long as it is iterated
                total = min(total, _FURTHEST * terms.known)
            return Interval(max(round(total), math.floor(least)), math.floor(least), None)
        counts = round(total), math.floor(low), math.ceil(high)
        return Interval(*(max(count, self.confirmed) for count in counts))

    def terms(self) -> Terms:
        sample, total, worth = self.projection.sample, self.total, self.worth
        fetched, known = len(sample.pages), float(total.known.sum())
        is_linked, in_pager = sample.inlinks > 0, self.projection.pagers.is_member
        return Terms(
            known=known,
            waiting=max(known - float(worth[sample.pages].sum()), 0),
            one_step=_one_step(sample, worth),
            projected=float(total.unseen.sum()),
            paged=float(total.unseen @ in_pager[sample.referrer]),
            sampling_error=math.sqrt(total.variance),
            skew_error=math.sqrt(total.skew_variance.sum()),
            dead_error=math.sqrt(total.dead_variance),
            tail=total.tail,
            recent=_recent_finds(self.projection, worth),
            fetched=fetched,
            backlog=float(sample.chance[sample.waiting].sum()) / fetched,
            unchecked=self.unchecked.share,
            unlisted=float(
                (sample.unlisted_chance @ is_linked + 1) / (sample.chance @ is_linked + 1)
            ),
            variety=float(np.log1p(worth[sample.pages]).std()),
        )

    def shares(self, estimate: int) -> tuple[Floats, Floats]:
        """By URL id: its part of the estimate, and how much of that is unseen.

        Unseen pages lie with the singletons like them.
        """
        sample, kinds, total = self.projection.sample, self.projection.kinds, self.total
        unseen = total.unseen if total.unseen.any() else total.known

        def by_url_id(by_node: Floats, amount: float) -> Floats:
            """What guesses alone have shown passes to the crawl's own URLs of the same kind."""
            alike = total.known * sample.in_state
            guessed = sum_by(kinds, by_node * ~sample.in_state) / (sum_by(kinds, alike) + 1e-9)
            own = by_node * sample.in_state + alike * guessed[kinds]
            return shares_of(sum_by(sample.end, own, len(own))[sample.nodes]) * amount

        known = min(float(total.known.sum()), estimate)
        unseen = by_url_id(unseen, estimate - known)
        return by_url_id(total.known, known) + unseen, unseen

    def _sure(self) -> float:
        """What the fetched pages add, and the waiting URLs as far as they are beyond doubt."""
        sample = self.projection.sample
        waiting = sample.waiting[sample.in_state[sample.waiting]]
        chance, worth = sample.chance[waiting], self.worth[waiting]
        sampled = 1 - 3 / len(sample.pages)  # the rule of three
        return float(self.confirmed + sampled * (chance**2 * np.minimum(worth, 1)) @ worth)

    def _open_lists(self) -> float:
        """What open lists add by the pages that they imply, which may yet prove to be a trap."""
        pagers = self.projection.pagers
        return float((pagers.implied * pagers.is_open) @ self.worth[pagers.first])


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


def _recent_finds(projection: Projection, worth: Floats) -> float:
    """A sign of more to come, unless a pager showed them or they lead nowhere, as print views."""
    sample, kinds = projection.sample, projection.kinds
    is_recent = (sample.lateness > _RECENT) & ~projection.pagers.is_member[sample.pages]
    finds = sum_by(kinds[sample.pages], sample.found_by(sample.unlisted_chance), kinds.max() + 1)
    pages = np.bincount(kinds[sample.pages], minlength=len(finds))
    leads_on = np.minimum((finds + 1) / (pages + 1) / _FERTILE, 1)[kinds]
    return float(sample.found_by(sample.unlisted_chance * worth * leads_on) @ is_recent)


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
