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
from analysis.feed.records import DISALLOWED, Outcome
from analysis.feed.state import CrawlState
from analysis.output import counted
from analysis.planning.result import Plan
from analysis.report import charts
from analysis.report.faults import Faults, find_faults
from analysis.report.mends import Mend, choose_mends
from analysis.report.samples import SampleFacts
from analysis.size.progress import estimate_history
from analysis.size.summary import SiteSize, summarize
from analysis.size.verdict import feed_size
from analysis.types.counting import count_types
from analysis.web.actions import ACTION_REASONS

_DEEPEST = 7
# Each follows a number of URLs.
_VARIANTS = {
    Reason.CANONICAL: "naming another page as the original",
    Reason.NOINDEX: "hidden from search engines",
    Reason.DUPLICATE: "repeating the text of another page",
    Reason.VIEW: "showing a page another way, such as for print or in another order",
    Reason.SCREEN: "showing a screen of the software, such as log-in or edit",
}
_SKIPPED = "skipped, as others like them were only copies or screens"
_ACTIONS = "not opened, as that might change something on the site"
_LEFT_OUT = {
    Outcome.TRAP: "in an endless series, such as a calendar",
    Outcome.SOFT_404: "saying that there is no such page",
    Outcome.LEFT_OUT: "outside the limits of the crawl",
    Outcome.SKIPPED: _SKIPPED,
    Outcome.FAILED: "that gave no answer",
    Outcome.BLOCKED: "behind a firewall",
}
_LEFT_OUT_BY_REASON = {
    DISALLOWED: "closed to crawlers by the site's robots.txt",
    **dict.fromkeys(ACTION_REASONS, _ACTIONS),
}


@dataclass(frozen=True)
class UrlGroup:
    """URLs that are not counted, for one reason."""

    why: str
    ids: dict[str, list[int]]  # by a detail, such as their URL pattern; the largest first

    @property
    def count(self) -> int:
        return sum(map(len, self.ids.values()))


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
    sample: SampleFacts | None
    thumbnails: Mapping[str, bytes] = field(default_factory=dict)  # JPEG, by the type's name
    audit: Audit | None = None


def describe_site(feed: Feed, plan: Plan | None) -> SiteDescription:
    state, traits, content = feed.state, Traits.of(feed.state), find_content(feed.state)
    types = count_types(state, feed_size(feed))
    size = summarize(feed, types=types.types)
    faults = find_faults(feed, traits, content, types)
    audit = last_audit(feed.path)
    left_out, drawn = _left_out(state), {}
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
        mends=choose_mends(faults, audit, state.urls),
        variants=_variants(content),
        left_out=left_out,
        left_out_in_short="; ".join(
            f"{counted(each.count, 'URL')} {each.why}" for each in left_out if each.why != _SKIPPED
        ),
        depths=_depths(traits.depth[content.is_content]),
        charts=drawn,
        sample=SampleFacts.of(plan, state) if plan else None,
        audit=audit,
    )


def _variants(content: Content) -> list[UrlGroup]:
    found = ((why, np.flatnonzero(content.reason == reason)) for reason, why in _VARIANTS.items())
    return [UrlGroup(why, {"": ids.tolist()}) for why, ids in found if len(ids)]


def _left_out(state: CrawlState) -> list[UrlGroup]:
    by_cause = defaultdict(list)
    for row in state.rows_with(*_LEFT_OUT):
        reason = row.reason or ""
        why = _LEFT_OUT_BY_REASON.get(reason, _LEFT_OUT[row.outcome])
        by_cause[why, reason * (reason != DISALLOWED)].append(state.ids[row.url])
    groups: dict[str, UrlGroup] = {}
    for (why, detail), ids in sorted(by_cause.items(), key=lambda each: -len(each[1])):
        groups.setdefault(why, UrlGroup(why, {})).ids[detail] = ids
    return sorted(groups.values(), key=lambda each: -each.count)


def _depths(depths: Ids) -> dict[str, int]:
    pages = np.bincount(np.minimum(depths[depths >= 0], _DEEPEST))
    labels = [
        "The start",
        *(counted(n, "click") for n in range(1, _DEEPEST)),
        f"{_DEEPEST} or more",
    ]
    return dict(zip(labels, pages.tolist(), strict=False))
