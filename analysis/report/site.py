"""Everything that the report says about one site."""

from dataclasses import dataclass

import numpy as np

from analysis.feed.reading import Feed
from analysis.feed.records import Manifest, Outcome
from analysis.feed.traits import Traits
from analysis.planning.planner import make_plan
from analysis.planning.progress import Progress
from analysis.planning.request import Request
from analysis.planning.result import Plan
from analysis.planning.sources import feed_source
from analysis.report import charts, findings
from analysis.report.findings import Some
from analysis.size.history import estimate_history
from analysis.size.summary import SiteSize, summarize


@dataclass(frozen=True)
class SiteDescription:
    manifest: Manifest
    size: SiteSize
    waiting: int
    built_by_script: bool
    charts: dict[str, charts.Chart]
    broken: Some[findings.BrokenTarget]
    redirects: Some[findings.RedirectChain]
    duplicates: Some[Some[str]]
    orphans: Some[str]
    left_out: Some[findings.LeftOut]
    plan: Plan | None  # None for a feed with no page
    titles: dict[str, str]  # of the plan's pages


def describe_site(feed: Feed, request: Request, progress: Progress) -> SiteDescription:
    state, traits = feed.state, Traits.of(feed.state)
    pages = np.flatnonzero(traits.graph.is_page)
    plan = make_plan(feed_source(feed), **vars(request), progress=progress) if len(pages) else None
    picked = [state.rows[state.ids[pick.url]] for pick in plan.selected] if plan else []
    drawn = {}
    if plan:
        drawn = {
            "discovery": charts.discovery(estimate_history(feed)),
            "depth": charts.click_depth(traits.depth[pages]),
            "in_links": charts.in_links(traits.links_in[pages]),
            "coverage": charts.coverage(plan),
        }
    return SiteDescription(
        feed.manifest,
        summarize(feed),
        state.count(Outcome.WAITING),
        state.seems_built_by_script,
        drawn,
        findings.broken_targets(state, traits),
        findings.redirect_chains(state, traits),
        findings.duplicate_groups(state, traits),
        findings.orphans(state, traits),
        findings.left_out(state, traits),
        plan,
        {row.url: row.title for row in picked if row and row.title},
    )
