"""The pages of a sample, each with the reason for it."""

import math

import numpy as np

from analysis.output import counted
from analysis.planning.coverage import NO_PAGE, Coverage
from analysis.planning.patterns.survey import Markup
from analysis.planning.result import Role, SelectedPage
from analysis.planning.sets import Floats, Ids

_PAGES_PER_RANDOM_PAGE = 10  # WCAG-EM, step 3.b in version 1.0, and 3.2 in 2.0


def explained(site: Coverage, checked: Ids, included: Ids, chosen: Ids) -> list[SelectedPage]:
    sample = np.append(included, chosen)
    left = site.left_by(checked)
    selected: list[SelectedPage] = []
    for page, others in zip(sample, _stood_for(site, left, sample), strict=True):
        members = site.covers.members(site.classes[page])
        added = members[left[members] > 0]
        left[added] = 0
        if isinstance(site, Markup):
            patterns = site.ranked(added, site.weights)
            alike = f"stands for {counted(len(others), 'similar page')}; " if others else ""
            reason = f"{alike}adds {_some(patterns, 'pattern', examples=3)}"
        else:
            patterns = ()
            reason = f"contains {_some(others, 'page')}" if others else "adds no other page"
        role = Role.INCLUDED if len(selected) < len(included) else Role.CHOSEN
        cost, adds = int(site.costs[page]), int(site.weights[added].sum())
        selected.append(SelectedPage(site.urls[page], cost, role, adds, reason, others, patterns))
    return selected


def drawn_at_random(site: Coverage, taken: Ids, sample_size: int, seed: int) -> list[SelectedPage]:
    others = np.setdiff1d(np.arange(len(site.urls)), taken)
    count = math.ceil(sample_size / _PAGES_PER_RANDOM_PAGE)
    reason = f"drawn at random with seed {seed}"
    return [
        SelectedPage(site.urls[page], int(site.costs[page]), Role.RANDOM, 0, reason, ())
        for page in np.random.default_rng(seed).permutation(others)[:count]
    ]


def _stood_for(site: Coverage, left: Floats, sample: Ids) -> list[tuple[str, ...]]:
    """By selected page: the others that it stands for, unless checked pages cover them."""
    is_open = site.covers.totals(np.arange(len(site.covers)), left) > 0
    places = np.where(is_open, site.stand_ins(sample), NO_PAGE)[site.classes]
    places[sample] = NO_PAGE
    urls: list[list[str]] = [[] for _ in sample]
    for page in np.flatnonzero(places != NO_PAGE):
        urls[places[page]].append(site.urls[page])
    return list(map(tuple, urls))


def _some(names: tuple[str, ...], noun: str, examples: int = 1) -> str:
    shown = ", ".join(names[:examples]) + (", ..." if len(names) > examples else "")
    return f"{counted(len(names), noun)}: {shown}".removesuffix(": ")


def unread_page(url: str) -> SelectedPage:
    reason = "a document, or a page that the crawl has not fetched"
    return SelectedPage(url, 0, Role.INCLUDED, 0, reason, ())
