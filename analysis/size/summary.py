"""All that `analysis.estimate` says about one feed."""

import mimetypes
from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any
from urllib.parse import urlsplit

import numpy as np

from analysis.feed.graph import Ids, LinkGraph
from analysis.feed.reading import Feed
from analysis.feed.records import Ending, Outcome, UrlRecord
from analysis.feed.state import CrawlState
from analysis.output import counted, format_table, printable
from analysis.size.estimator import Interval
from analysis.size.paper import (
    NoEstimate,
    PaperEstimate,
    Spread,
    Table2Row,
    discovery_curve,
    fit_all_steps,
    run_protocol,
)
from analysis.size.verdict import (
    ESTIMATE,
    Omission,
    advice_on,
    feed_size,
    list_uncounted,
    verdict_on,
)
from analysis.types.counting import PageType, count_types
from analysis.web.urls import past_origin


@dataclass(frozen=True)
class SiteSize:
    site: str
    complete: bool
    verdict: str  # on the content pages: exact, estimate or at least
    started: str  # the day of the first fetch
    measured: str  # the day of the last
    failure: str | None  # what ended the last run, if it failed
    pages_fetched: int
    content_pages: Interval
    pages: Interval
    links: Interval
    reason: str | None  # why the intervals have no upper end
    types: tuple[PageType, ...]  # of the content pages, the largest first
    indexable_pages: int  # among the pages fetched
    documents: dict[str, int]  # the files fetched, by media type
    uncounted: tuple[Omission, ...]
    advice: tuple[str, ...]  # how to get a better answer
    paper: PaperEstimate | None
    paper_reason: str | None  # why the paper's method gives no estimate
    paper_spread: Spread | None
    table2: Table2Row | None

    def to_json(self) -> dict[str, Any]:
        return asdict(self)

    def sentence(self) -> str:
        """The answer in one sentence, with what the count leaves out."""
        content, pages, links = self.content_pages, self.pages, self.links
        if self.verdict == ESTIMATE:
            answer = f"about {counted(content.estimate, 'content page')}"
            answer += f" (90% interval {_range(content)})"
        else:
            # A sample says that skipped URLs hide no content. That is a count, but no proof.
            word = "at least " if self.reason else "" if pages.high is None else "exactly "
            answer = f"{word}{counted(content.low, 'content page')}"
        answer += f", at {_in_words(pages, 'URL')} with {_in_words(links, 'internal link')}"
        if not self.complete:
            answer += f", from {counted(self.pages_fetched, 'page')} fetched"
        if self.reason:
            answer += f"; there is no upper end, as {self.reason}"
        return printable(" ".join([f"{self.site} has {answer}.", *self.notes()]))

    def notes(self) -> list[str]:
        """What goes with the numbers wherever they are shown."""
        return [
            *([f"Not counted: {self.not_counted()}."] if self.uncounted else []),
            *([f"Measured {self.period()}."] if self.measured else []),
            *([f"The crawl failed: {self.failure}"] if self.failure else []),
            *self.advice,
        ]

    def period(self) -> str:
        return " to ".join(sorted({self.started or self.measured, self.measured}))

    def not_counted(self) -> str:
        totals: Counter[str] = Counter()
        for each in self.uncounted:
            totals[each.outcome] += each.urls
        return ", ".join(Omission(outcome, "", urls).in_short() for outcome, urls in totals.items())


def summarize(
    feed: Feed, *, seed: int = 0, shuffles: int = 1, types: tuple[PageType, ...] | None = None
) -> SiteSize:
    """`seed` and `shuffles` concern the paper's method alone: our estimate draws nothing.

    Give `types` if they are known already, or not wanted.
    """
    state, rng = feed.state, np.random.default_rng(seed)
    size, manifest = feed_size(feed), feed.manifest
    targets = sampled_links(LinkGraph.of(state))
    v_total = state.count(Outcome.PAGE) if feed.complete else None
    runs = [_run_paper(targets, v_total, rng) for _ in range(shuffles)]
    paper, table2 = runs[0] if runs else (None, None)
    return SiteSize(
        site=feed.site,
        complete=feed.complete,
        verdict=verdict_on(feed, size),
        started=feed.dates[0],
        measured=feed.dates[1],
        failure=manifest.ended_detail if manifest.ended is Ending.FAILED else None,
        pages_fetched=state.count(Outcome.PAGE),
        content_pages=size.content_pages,
        pages=size.pages,
        links=size.links,
        reason=size.reason,
        types=count_types(state, size).types if types is None else types,
        indexable_pages=_count_indexable(state),
        documents=_count_documents(state),
        uncounted=list_uncounted(state),
        advice=advice_on(feed, size),
        paper=paper if isinstance(paper, PaperEstimate) else None,
        paper_reason=paper.reason if isinstance(paper, NoEstimate) else None,
        paper_spread=Spread.of([result for result, _ in runs]) if shuffles > 1 else None,
        table2=table2,
    )


def _count_indexable(state: CrawlState) -> int:
    """Distinct contents among the pages that are not noindex and name no other canonical page."""
    # A canonical URL outside the crawl is no duplicate within it: staging sites name the live one.
    return len(
        {
            row.content_hash or row.url
            for row in state.rows_with(Outcome.PAGE)
            if not row.noindex and (row.canonical == row.url or row.canonical not in state.ids)
        }
    )


def _count_documents(state: CrawlState) -> dict[str, int]:
    """The files fetched so far by media type, the most common first."""

    def media_type(row: UrlRecord) -> str:
        declared = (row.content_type or "").partition(";")[0].strip().lower()
        return declared or mimetypes.guess_type(urlsplit(row.url).path)[0] or "unknown"

    return dict(Counter(map(media_type, state.rows_with(Outcome.FILE))).most_common())


def sampled_links(graph: LinkGraph) -> Ids:
    """The targets that the paper's method draws from: all but those known to be no page."""
    may_be_page = graph.is_page | np.equal(graph.outcomes, Outcome.WAITING.code)
    return graph.targets[may_be_page[graph.targets]]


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
    header = ["site", "crawl", "fetched"]
    for total in ("content pages", "pages", "links"):
        header += [total, "90% interval"]
    rows = [
        [
            size.site,
            "complete" if size.complete else "unfinished",
            size.pages_fetched,
            *_cells(size.content_pages, size),
            *_cells(size.pages, size),
            *_cells(size.links, size),
            round(size.paper.pages) if size.paper else None,
            round(size.paper.links) if size.paper else None,
            size.period(),
        ]
        for size in sizes
    ]
    return format_table([*header, "paper's pages", "paper's links", "measured"], rows)


def format_types(size: SiteSize) -> str:
    header = ["pages", "90% interval", "type", "words", "URLs", "such as"]
    rows: list[list[object]] = [
        [
            each.pages.low if each.pages.high is None else each.pages.estimate,
            _range(each.pages),
            each.name,
            each.words,
            each.pattern,
            past_origin(each.examples[0]),
        ]
        for each in size.types
    ]
    if size.verdict != ESTIMATE:
        header[:2] = ["at least" if size.reason else "pages"]
        rows = [[row[0], *row[2:]] for row in rows]
    return format_table(header, rows)


def _cells(total: Interval, size: SiteSize) -> tuple[int, str]:
    return total.estimate, "exact" if size.complete and total.high is not None else _range(total)


def _in_words(total: Interval, noun: str) -> str:
    if total.high is None:
        return f"{total.low:,} or more {noun}s"
    if total.low == total.high:
        return counted(total.estimate, noun)
    return f"about {counted(total.estimate, noun)} ({_range(total)})"


def _range(interval: Interval) -> str:
    if interval.high is None:
        return f"at least {interval.low:,}"
    return f"{interval.low:,} to {interval.high:,}"
