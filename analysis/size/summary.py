"""All that `analysis.estimate` says about one feed."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from analysis.feed.graph import Ids, LinkGraph
from analysis.feed.reading import Feed
from analysis.feed.records import Outcome
from analysis.output import counted, format_table, printable
from analysis.size.contents import Uncounted, count_documents, count_indexable, list_uncounted
from analysis.size.estimator import Interval, SizeEstimate, estimate_size
from analysis.size.paper import (
    NoEstimate,
    PaperEstimate,
    Spread,
    Table2Row,
    discovery_curve,
    fit_all_steps,
    run_protocol,
)
from analysis.size.sections import Section

_UNCOUNTED_AS = {
    "trap": "cut as traps",
    "soft_404": "taken for soft 404s",
    "left_out": "left out",
    "failed": "without an answer",
}


@dataclass(frozen=True)
class SiteSize:
    site: str
    complete: bool
    pages_fetched: int
    pages: Interval
    links: Interval
    reason: str | None  # why the intervals have no upper end
    sections: tuple[Section, ...]
    indexable_pages: int  # among the pages fetched
    documents: dict[str, int]  # the files fetched, by media type
    uncounted: tuple[Uncounted, ...]
    paper: PaperEstimate | None
    paper_reason: str | None  # why the paper's method gives no estimate
    paper_spread: Spread | None
    table2: Table2Row | None

    def to_json(self) -> dict[str, Any]:
        return asdict(self)

    def sentence(self) -> str:
        """The answer in one sentence, with what the count leaves out."""
        pages, links = self.pages, self.links
        fetched = f"from {counted(self.pages_fetched, 'page')} fetched"
        if self.complete:
            answer = (
                f"exactly {counted(pages.estimate, 'page')} and "
                f"{counted(links.estimate, 'internal link')}"
            )
        elif pages.high is None:
            answer = (
                f"at least {counted(pages.low, 'page')} and {counted(links.low, 'internal link')}, "
                f"{fetched}; there is no upper end, as {self.reason}"
            )
        else:
            answer = (
                f"about {counted(pages.estimate, 'page')} (90% interval {_range(pages)}) and "
                f"{counted(links.estimate, 'internal link')} ({_range(links)}), {fetched}"
            )
        return printable(f"{self.site} has {answer}{self._not_counting()}.")

    def _not_counting(self) -> str:
        totals: Counter[str] = Counter()
        for each in self.uncounted:
            totals[_UNCOUNTED_AS[each.outcome]] += each.urls
        parts = [f"{counted(urls, 'URL')} {fate}" for fate, urls in totals.items()]
        return f"; not counted: {', '.join(parts)}" if parts else ""


def summarize(feed: Feed, *, seed: int = 0, shuffles: int = 1) -> SiteSize:
    """`seed` and `shuffles` concern the paper's method alone: our estimate draws nothing."""
    state, rng = feed.state, np.random.default_rng(seed)
    size = _estimate_feed(feed)
    targets = sampled_links(LinkGraph.of(state))
    v_total = state.count(Outcome.PAGE) if feed.complete else None
    runs = [_run_paper(targets, v_total, rng) for _ in range(shuffles)]
    paper, table2 = runs[0]
    return SiteSize(
        site=feed.site,
        complete=feed.complete,
        pages_fetched=state.count(Outcome.PAGE),
        pages=size.pages,
        links=size.links,
        reason=size.reason,
        sections=size.sections,
        indexable_pages=count_indexable(state),
        documents=count_documents(state),
        uncounted=list_uncounted(state),
        paper=paper if isinstance(paper, PaperEstimate) else None,
        paper_reason=paper.reason if isinstance(paper, NoEstimate) else None,
        paper_spread=Spread.of([result for result, _ in runs]) if shuffles > 1 else None,
        table2=table2,
    )


def sampled_links(graph: LinkGraph) -> Ids:
    """The targets that the paper's method draws from: all but those known to be no page."""
    may_be_page = graph.is_page | np.equal(graph.outcomes, Outcome.WAITING.code)
    return graph.targets[may_be_page[graph.targets]]


def _estimate_feed(feed: Feed) -> SizeEstimate:
    if feed.complete:
        return estimate_size(feed.state)
    if not feed.state.count(Outcome.WAITING):
        reason = "the crawl did not end in order"
    elif feed.manifest.scope.get("depth") is not None:
        reason = "the estimate cannot allow for a depth limit"
    else:
        return estimate_size(feed.state)
    seen = feed.state.count(Outcome.PAGE), int(LinkGraph.of(feed.state).is_internal.sum())
    pages, links = (Interval(count, count, None) for count in seen)
    return SizeEstimate(pages, links, reason, ())


def _run_paper(
    targets: Ids, v_total: int | None, rng: np.random.Generator
) -> tuple[PaperEstimate | NoEstimate, Table2Row | None]:
    if v_total is None:
        return fit_all_steps(targets, rng), None
    row = run_protocol(discovery_curve(targets, rng), v_total)
    if isinstance(row, NoEstimate):
        return row, None
    return PaperEstimate(row.v_star, row.a_star), row


def format_sizes(sizes: Sequence[SiteSize]) -> str:
    """One table with a row per site: our estimate, and the paper's beside it."""
    header = ["site", "crawl", "fetched", "pages", "90% interval", "links", "90% interval"]
    rows = [
        [
            size.site,
            "complete" if size.complete else "unfinished",
            size.pages_fetched,
            size.pages.estimate,
            "exact" if size.complete else _range(size.pages),
            size.links.estimate,
            "exact" if size.complete else _range(size.links),
            round(size.paper.pages) if size.paper else None,
            round(size.paper.links) if size.paper else None,
        ]
        for size in sizes
    ]
    return format_table([*header, "paper's pages", "paper's links"], rows)


def _range(interval: Interval) -> str:
    if interval.high is None:
        return f"at least {interval.low:,}"
    return f"{interval.low:,} to {interval.high:,}"
