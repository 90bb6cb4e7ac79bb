"""The pages that an audit checks: the plan's, more with unusual markup, and random ones."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np

from analysis.audit.seeking import AT_RANDOM
from analysis.feed.reading import Feed
from analysis.planning.patterns.site import Markup, read_patterns
from analysis.planning.patterns.weights import Risk
from analysis.planning.planner import make_plan
from analysis.planning.problem import Problem, greedy_steps
from analysis.planning.result import Plan, Role
from analysis.planning.sets import Floats, Ids
from analysis.planning.sources import Source
from analysis.progress import Progress, silent
from analysis.size.catalog import Pick
from analysis.size.verdict import feed_size
from analysis.types.counting import count_types

PAGES_BY_HAND = 20
_SHARE_AT_RANDOM = 0.5  # at least, unless few pages are checked
_RISK_OR_CLASS = re.compile("|".join([*(risk.on("")[1] for risk in Risk), r"\w+\.\S+ in "]))


@dataclass(frozen=True)
class AuditSample:
    site: Markup
    plan: Plan  # the pages to check by hand
    urls: list[str]  # all that the browser checks
    random_urls: frozenset[str]
    unfetched: Floats  # by page: how many pages that the crawl did not fetch it stands for


def choose_sample(
    source: Source,
    pages: int,
    *,
    include: Sequence[str] = (),
    seed: int = 0,
    progress: Progress = silent,
) -> AuditSample:
    """At most `pages` pages. Those to `include` come on top of the usual sample by hand."""
    site = read_patterns(source, frozenset(), progress)
    by_hand = min(PAGES_BY_HAND, math.ceil(pages * (1 - _SHARE_AT_RANDOM)))
    by_hand = min(by_hand + len(include), pages)
    plan = make_plan(
        source,
        pages=by_hand,
        cover="patterns",
        include=include,
        add_random=by_hand < pages,
        seed=seed,
        progress=progress,
    )
    urls = [page.url for page in plan.selected if not page.is_document][:pages]
    random_urls = [page.url for page in plan.selected if page.role is Role.RANDOM]
    numbers = {url: page for page, url in enumerate(site.urls)}
    taken = np.array([numbers[url] for url in urls if url in numbers], np.int64)

    room = pages - len(urls)
    unusual = _unusual_pages(site, taken, max(room - int(pages * _SHARE_AT_RANDOM), 0))
    unfetched = _share_out_unfetched(site, source.feed)
    drawn = _draw_by_type(site, 1 + unfetched, np.append(taken, unusual), room - len(unusual), seed)
    random_urls += [site.urls[page] for page in drawn]
    urls += [site.urls[page] for page in (*unusual, *drawn)]
    return AuditSample(site, plan, urls, frozenset(random_urls), unfetched)


def _unusual_pages(site: Markup, taken: Ids, most: int) -> Ids:
    """Those that show the risks and classes left, then one of each type that has no page yet."""
    # A class may have colours of its own, which only the browser can see.
    is_wanted = [bool(_RISK_OR_CLASS.match(name)) for name in site.names]
    left = site.left_by(taken) * is_wanted
    costs = np.ones(len(site.covers), np.int64)
    problem = Problem(site.covers, costs, left, most, site.undominated(costs))
    pages = site.representatives[list(greedy_steps(problem))].tolist()
    firsts = dict(zip(site.types[::-1].tolist(), range(len(site.urls))[::-1], strict=True))
    unseen = set(range(len(site.type_names))) - set(site.types[[*taken, *pages]].tolist())
    return np.fromiter(islice([*pages, *(firsts[each] for each in sorted(unseen))], most), np.int64)


def _share_out_unfetched(site: Markup, feed: Feed | None) -> Floats:
    """Within each type, among the pages that the crawl drew at random. Its others are unusual."""
    shares = np.zeros(len(site.urls))
    if feed is None or feed.complete:
        return shares
    state, types = feed.state, count_types(feed.state, feed_size(feed))
    ids = [state.ids[url] for url in site.urls]
    picks = np.array([row.pick or "" for url_id in ids if (row := state.rows[url_id])])
    for index, page_type in enumerate(types.types):
        is_of_type = (types.type_of[ids] == index) & site.is_content
        if not page_type.fetched:  # not yet typed, so any page may stand for it
            is_of_type = site.is_content
        # An earlier crawl has only its own samples, and a small type may have none.
        choices = is_of_type & (picks == AT_RANDOM), is_of_type & (picks == Pick.SAMPLE), is_of_type
        if (proxies := next(filter(np.any, choices), None)) is not None:
            shares[proxies] += (page_type.pages.estimate - page_type.fetched) / proxies.sum()
    return shares


def _draw_by_type(site: Markup, weights: Floats, taken: Ids, count: int, seed: int) -> Ids:
    """A systematic sample: each type gets its share, and each page a chance by its weight."""
    rng = np.random.default_rng(seed)
    drawn = np.zeros(0, np.int64)
    pages = np.setdiff1d(np.flatnonzero(site.is_content), taken)
    while (left := count - len(drawn)) and len(pages := np.setdiff1d(pages, drawn)):
        pages = rng.permutation(pages)
        pages = pages[np.argsort(site.types[pages], kind="stable")]
        ends = np.cumsum(weights[pages])
        places = (np.arange(left) + rng.random()) * ends[-1] / left
        drawn = np.union1d(drawn, pages[np.searchsorted(ends, places)])  # a page may be hit twice
    return drawn
