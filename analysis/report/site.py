"""Everything that the report says about one site."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from analysis.audit.findings import Audit, last_audit
from analysis.content.pages import Content, find_content
from analysis.content.variants import Reason
from analysis.feed.graph import Ids
from analysis.feed.reading import Feed
from analysis.feed.records import Outcome
from analysis.feed.state import CrawlState
from analysis.feed.traits import Traits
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
_VARIANTS = {
    Reason.CANONICAL: "name another page as the original",
    Reason.NOINDEX: "ask search engines not to list them",
    Reason.DUPLICATE: "repeat the text of another page",
    Reason.VIEW: "are other views of a page, such as for print or in another order",
    Reason.SCREEN: "are screens of the software, such as log-in or edit",
}
_LEFT_OUT = {
    Outcome.TRAP: "belong to an endless series",
    Outcome.SOFT_404: "only say that nothing is there",
    Outcome.LEFT_OUT: "were not requested",
    Outcome.SKIPPED: "were skipped, as others like them were only copies or screens",
    Outcome.FAILED: "gave no answer",
    Outcome.BLOCKED: "were answered by a firewall",
}


@dataclass(frozen=True)
class Uncounted:
    why: str
    ids: list[int]


@dataclass(frozen=True)
class SiteDescription:
    home: str
    urls: list[str]  # by URL id, which is how long lists name their pages
    size: SiteSize
    faults: Faults
    mends: list[Mend]
    variants: list[Uncounted]
    left_out: list[Uncounted]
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
            "history": charts.history(estimate_history(feed), size.pages.estimate),
            "coverage": charts.coverage(plan) if plan else None,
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
        depths=_depths(traits.depth[content.is_content]),
        charts=drawn,
        sample=Sample.of(plan, state) if plan else None,
        audit=audit,
    )


def _variants(content: Content) -> list[Uncounted]:
    found = ((why, np.flatnonzero(content.reason == reason)) for reason, why in _VARIANTS.items())
    return [Uncounted(why, ids.tolist()) for why, ids in found if len(ids)]


def _left_out(state: CrawlState) -> list[Uncounted]:
    by_cause = defaultdict(list)
    for url_id, row in enumerate(state.rows):
        if row and row.outcome in _LEFT_OUT:
            by_cause[_LEFT_OUT[row.outcome] + f": {row.reason}" * bool(row.reason)].append(url_id)
    return sorted((Uncounted(*each) for each in by_cause.items()), key=lambda each: -len(each.ids))


def _depths(depths: Ids) -> dict[str, int]:
    pages = np.bincount(np.minimum(depths[depths > 0], _DEEPEST))
    return {
        f"{depth} or more" if depth == _DEEPEST else str(depth): int(count)
        for depth, count in enumerate(pages)
        if depth
    }
