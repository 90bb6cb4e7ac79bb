"""Everything that the report says about one site."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from analysis.audit.findings import Audit, last_audit
from analysis.content.pages import Content, find_content
from analysis.content.variants import Reason
from analysis.feed.graph import Ids, Traits
from analysis.feed.reading import Feed
from analysis.feed.records import Outcome
from analysis.feed.state import CrawlState
from analysis.output import counted
from analysis.planning.result import Plan
from analysis.report import charts
from analysis.report.faults import Faults, find_faults
from analysis.report.mends import Mend, choose_mends
from analysis.report.samples import Sample
from analysis.size.history import estimate_history
from analysis.size.summary import SiteSize, summarize
from analysis.size.verdict import feed_size
from analysis.types.counting import count_types

_DEEPEST = 7
# Each follows a number of URLs.
_VARIANTS = {
    Reason.CANONICAL: "naming another page as the original",
    Reason.NOINDEX: "hidden from search engines",
    Reason.DUPLICATE: "repeating the text of another page",
    Reason.VIEW: "showing a page another way, such as for print or in another order",
    Reason.SCREEN: "showing a screen of the software, such as log-in or edit",
}
_LEFT_OUT = {
    Outcome.TRAP: "in an endless series",
    Outcome.SOFT_404: "saying that nothing is there",
    Outcome.LEFT_OUT: "barred by the crawl's rules",
    Outcome.SKIPPED: "skipped, being like others that were only copies or screens",
    Outcome.FAILED: "without an answer",
    Outcome.BLOCKED: "behind a firewall",
}


@dataclass(frozen=True)
class UrlGroup:
    """URLs that are not counted, for one reason."""

    why: str
    ids: list[int]


@dataclass(frozen=True)
class SiteDescription:
    home: str
    urls: list[str]  # by URL id, which is how long lists name their pages
    size: SiteSize
    faults: Faults
    mends: list[Mend]
    variants: list[UrlGroup]
    left_out: list[UrlGroup]
    left_out_in_short: str  # all but the skipped variants, for the first screen
    depths: dict[str, int]
    charts: dict[str, charts.Chart | None]
    sample: Sample | None
    thumbnails: Mapping[str, bytes] = field(default_factory=dict)  # JPEG, by the type's name
    audit: Audit | None = None


def describe_site(feed: Feed, plan: Plan | None) -> SiteDescription:
    state, traits, content = feed.state, Traits.of(feed.state), find_content(feed.state)
    types = count_types(state, feed_size(feed))
    size = summarize(feed, types=types.types)
    faults = find_faults(feed, traits, content, types)
    audit = last_audit(feed.path)
    drawn = {}
    if content.count:
        drawn = {
            "history": charts.history(estimate_history(feed), size.content_pages),
            "in_links": charts.in_links(traits.links_in[traits.graph.is_page]),
        }
    return SiteDescription(
        home=feed.manifest.starts[0],
        urls=state.urls,
        size=size,
        faults=faults,
        mends=choose_mends(faults, audit),
        variants=_variants(content),
        left_out=_left_out(state),
        left_out_in_short=", ".join(
            f"{counted(state.count(outcome), 'URL')} {why}"
            for outcome, why in _LEFT_OUT.items()
            if state.count(outcome) and outcome is not Outcome.SKIPPED
        ),
        depths=_depths(traits.depth[content.is_content]),
        charts=drawn,
        sample=Sample.of(plan, state) if plan else None,
        audit=audit,
    )


def _variants(content: Content) -> list[UrlGroup]:
    found = ((why, np.flatnonzero(content.reason == reason)) for reason, why in _VARIANTS.items())
    return [UrlGroup(why, ids.tolist()) for why, ids in found if len(ids)]


def _left_out(state: CrawlState) -> list[UrlGroup]:
    by_cause = defaultdict(list)
    for row in state.rows_with(*_LEFT_OUT):
        why = _LEFT_OUT[row.outcome] + f": {row.reason}" * bool(row.reason)
        by_cause[why].append(state.ids[row.url])
    return sorted((UrlGroup(*each) for each in by_cause.items()), key=lambda each: -len(each.ids))


def _depths(depths: Ids) -> dict[str, int]:
    pages = np.bincount(np.minimum(depths[depths > 0], _DEEPEST))
    return {
        f"{depth} or more" if depth == _DEEPEST else str(depth): int(count)
        for depth, count in enumerate(pages)
        if depth
    }
