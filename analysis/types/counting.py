"""A site's types, with how many of its content pages each has, fetched or not."""

import math
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from statistics import median

import numpy as np
from numpy.typing import NDArray

from analysis.content.pages import find_content
from analysis.content.texts import MainTexts
from analysis.feed.graph import Ids
from analysis.feed.records import Outcome
from analysis.feed.state import CrawlState
from analysis.size.estimator import Interval, SizeEstimate
from analysis.types.grouping import number
from analysis.types.patterns import Spelling, spell
from analysis.types.templates import find_templates

NO_TYPE = -1
_Z = 1.645  # of a 90% interval
_SPREAD = 0.3  # of the logarithm of a type's share of the pages not fetched, however many were


@dataclass(frozen=True)
class PageType:
    name: str
    pattern: str
    examples: tuple[str, ...]
    words: int  # the median, of the main text
    fetched: int
    pages: Interval


@dataclass(frozen=True)
class SiteTypes:
    types: tuple[PageType, ...]  # the largest first
    type_of: Ids  # by URL id: an index of `types`, for content pages and waiting URLs


def count_types(state: CrawlState, size: SizeEstimate) -> SiteTypes:
    """Share the content pages of `size` out among the types."""
    content, words = find_content(state), MainTexts(state).words
    is_content, shares, total = content.is_content, size.shares, size.content_pages
    type_of = np.full(len(state.urls), NO_TYPE, np.int32)
    pages = np.flatnonzero(is_content)
    rows = [row for page in pages.tolist() if (row := state.rows[page])]
    if not rows:
        return SiteTypes((), type_of)
    found = find_templates(
        [row.url for row in rows],
        [row.markup_sketch for row in rows],
        [row.title or "" for row in rows],
    )
    type_of[pages] = found.template_of
    fetched = np.bincount(found.template_of)

    unfetched = np.bincount(found.template_of, np.maximum(shares[pages] - 1, 0)).astype(float)
    is_waiting = np.equal(state.outcomes, Outcome.WAITING.code) & (content.chance > 0)
    others = np.flatnonzero(~is_content & (is_waiting | (shares > 0)))
    if len(others):
        cases, chances = _guess_types(state, type_of, pages, others)
        unfetched += np.bincount(cases, shares[others]) @ chances
        type_of[others] = np.where(is_waiting[others], chances.argmax(axis=1)[cases], NO_TYPE)

    counts = _intervals(fetched, unfetched if unfetched.any() else fetched, total)
    types = [
        PageType(
            template.name,
            template.pattern,
            template.examples,
            round(median(map(words, pages[template.specimens].tolist()))),
            int(fetched[index]),
            counts[index],
        )
        for index, template in enumerate(found.templates)
    ]
    order = np.argsort([-each.pages.estimate for each in types], kind="stable")
    place = np.append(np.argsort(order), NO_TYPE).astype(np.int32)
    return SiteTypes(tuple(types[index] for index in order), place[type_of])


def _guess_types(
    state: CrawlState, type_of: Ids, pages: NDArray[np.intp], others: NDArray[np.intp]
) -> tuple[Ids, NDArray[np.float64]]:
    """The case that each of the `others` is, and by case the chance of each type.

    The chances are those among fetched pages that are like the URL: first in a broad sense, then
    in ever narrower ones. Each step starts from the one before, which weighs as much as one page.
    """
    linked_from = np.append(type_of, NO_TYPE)[np.array(state.parent)].tolist()
    numbers: dict[Sequence[Hashable], int] = {}
    case_of = np.array(
        [
            numbers.setdefault(_likenesses(spell(state.urls[url]), linked_from[url]), len(numbers))
            for url in (*others.tolist(), *pages.tolist())
        ],
        np.int32,
    )
    cases, known, types = case_of[: len(others)], case_of[len(others) :], type_of[pages]
    chances = np.tile(np.bincount(types) / len(pages), (cases.max() + 1, 1))
    for keys in zip(*numbers, strict=True):
        group_of = number(keys)
        seen = np.zeros((group_of.max() + 1, chances.shape[1]))
        np.add.at(seen, (group_of[known], types), 1)
        chances += seen[group_of[: len(chances)]]
        chances /= chances.sum(axis=1, keepdims=True)
    return cases, chances


def _likenesses(url: Spelling, linked_from: int) -> Sequence[Hashable]:
    shape = (url.family[1], url.is_further_page, url.name.isdigit(), "?" in url.address)
    return (
        shape,
        url.family,
        (url.family, shape),
        (url.family, shape, linked_from),
        (url.family, shape, url.folder),
        (url.family, shape, url.folder, linked_from),
    )


def _intervals(
    fetched: NDArray[np.intp], weights: NDArray[np.float64 | np.intp], total: Interval
) -> list[Interval]:
    """Share the pages not fetched out by `weights`, so that the estimates add up to the total."""
    known = int(fetched.sum())
    rest = max(total.estimate - known, 0)
    shares = weights / weights.sum()
    rests = np.diff(np.round(np.cumsum(shares) * rest), prepend=0).astype(int)
    intervals = []
    for seen, share, more in zip(fetched.tolist(), shares.tolist(), rests.tolist(), strict=True):
        if total.high is None:
            intervals.append(Interval(seen + more, seen, None))
            continue
        # The doubt about the total and that about the type's share add up as variances do.
        doubt = _Z * math.sqrt((1 - share) * (_SPREAD**2 + 1 / (seen + 1)))
        below, above = (
            math.exp(math.hypot(doubt, math.log(max(end - known, 0.1) / max(rest, 0.1))))
            for end in (total.low, total.high)
        )
        high = min(round(share * max(rest, 0.1) * above), max(total.high - known, 0))
        intervals.append(Interval(seen + more, seen + int(more / below), seen + max(high, more)))
    return intervals
