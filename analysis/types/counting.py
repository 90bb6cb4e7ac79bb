"""A site's types, with how many of its content pages each has, fetched or not."""

from dataclasses import dataclass
from statistics import median
from weakref import WeakKeyDictionary

import numpy as np

from analysis.content.pages import Content, find_content
from analysis.content.texts import MainTexts
from analysis.feed.graph import Ids
from analysis.feed.records import Outcome
from analysis.feed.state import CrawlState
from analysis.size import pooling
from analysis.size.catalog import FOLDER, MASKED, SECTION, SIBLINGS
from analysis.size.estimator import Interval, SizeEstimate
from analysis.size.pooling import Floats, Pool, examples_of, number_groups, shares_of, sum_by
from analysis.size.sample import Sample
from analysis.types.patterns import common_pattern
from analysis.types.templates import NO_TYPE, Templates, find_templates

NOT_YET_TYPED = "not yet typed"
_HUB_WEIGHT = 0.1  # of a random draw's: hubs are unlike the URLs that wait
_MISPLACED = 0.7  # on a logarithmic scale: how far a type's share of the unseen pages may be off


@dataclass(frozen=True)
class PageType:
    name: str
    pattern: str
    examples: tuple[str, ...]
    words: int | None  # the median, of the main text
    fetched: int
    pages: Interval


@dataclass(frozen=True)
class SiteTypes:
    types: tuple[PageType, ...]  # the largest first, but NOT_YET_TYPED last
    type_of: Ids  # by URL id: an index of `types`, for content pages and waiting URLs


_found: "WeakKeyDictionary[Content, Templates]" = WeakKeyDictionary()


def content_templates(state: CrawlState) -> Templates:
    """Of the content pages in the order of their ids. It is kept until the state changes."""
    if (content := find_content(state)) not in _found:
        pages = np.flatnonzero(content.is_content).tolist()
        rows = [row for page in pages if (row := state.rows[page])]
        _found[content] = find_templates(
            [row.url for row in rows],
            [row.markup_sketch for row in rows],
            [row.title or "" for row in rows],
        )
    return _found[content]


def count_types(state: CrawlState, size: SizeEstimate) -> SiteTypes:
    """Share the content pages of `size` out among the types."""
    content, words = find_content(state), MainTexts(state).words
    is_content = content.is_content
    type_of = np.full(len(state.urls), NO_TYPE, np.int32)
    pages = np.flatnonzero(is_content)
    if not len(pages):
        return SiteTypes((), type_of)
    found = content_templates(state)
    type_of[pages] = found.template_of
    untyped = len(found.templates)  # the index for URLs that no fetched page is like
    fetched = np.bincount(found.template_of, minlength=untyped + 1)
    # By URL id and then by type: the pages not fetched that are known, and those that are unseen.
    shares = (size.shares - size.unseen_shares - is_content).clip(0), size.unseen_shares
    parts = np.array([sum_by(found.template_of, each[pages], len(fetched)) for each in shares])
    is_waiting = np.equal(state.outcomes, Outcome.WAITING.code) & (content.chance > 0)
    if len(others := np.flatnonzero(~is_content & (is_waiting | (size.shares > 0)))):
        cases, chances = _guess_types(Sample(state), pages, found.template_of, others)
        parts += [sum_by(cases, each[others]) @ chances for each in shares]
        type_of[others] = np.where(is_waiting[others], chances.argmax(axis=1)[cases], NO_TYPE)

    unlike_any = np.flatnonzero(type_of == untyped)
    is_notable = (size.shares[unlike_any] >= 0.5).any() or parts[
        :, untyped
    ].sum() > 0.1 * size.shares.sum()
    if not (is_notable and len(unlike_any)):  # a few unlikely URLs get no row of their own
        type_of[unlike_any], fetched, parts = NO_TYPE, fetched[:untyped], parts[:, :untyped]
    counts = _intervals(fetched, parts[0], parts[1], size.content_pages)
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
    if len(counts) > untyped:
        likeliest = unlike_any[np.argsort(-shares[0][unlike_any], kind="stable")[:100]]
        urls = tuple(state.urls[url_id] for url_id in likeliest)
        types.append(PageType(NOT_YET_TYPED, common_pattern(urls), urls[:3], None, 0, counts[-1]))
    order = np.argsort([-each.pages.estimate * bool(each.fetched) for each in types], kind="stable")
    place = np.append(np.argsort(order), NO_TYPE).astype(np.int32)
    return SiteTypes(tuple(types[index] for index in order), place[type_of])


def _guess_types(
    sample: Sample, pages: pooling.Ids, types: Ids, others: pooling.Ids
) -> tuple[pooling.Ids, Floats]:
    """The case that each of the `others` is, and by case the chance of each type, or of none.

    The chances are those among the fetched `pages` that are most like the URL.
    """
    as_linked = sample.rows["alias"][sample.nodes]  # before any redirect
    pages, others = as_linked[pages], as_linked[others]
    type_by_node = np.zeros(len(sample.rows) + 1, np.intp)
    type_by_node[pages] = types + 1
    kind, groups, linked_from = sample.template, sample.groups, type_by_node[sample.referrer]
    levels = np.array(
        [
            kind,
            *groups[[SECTION, FOLDER, MASKED]],
            number_groups(kind, np.minimum(sample.popularity, 3)),
            number_groups(kind, linked_from),
            number_groups(kind, linked_from, sample.popularity // 2),
            number_groups(groups[FOLDER], linked_from),
            groups[SIBLINGS],
        ]
    )
    pool = Pool(levels[:, pages], np.where(sample.rows["sampled"][pages], 1, _HUB_WEIGHT))
    cases = number_groups(*pool.groups(levels[:, others]))
    blend = pool.blend(levels[:, others[examples_of(cases)]], leaning=0.5)
    chances = np.transpose([blend.means(types == each, 0) for each in range(types.max() + 2)])
    chances[:, -1] = ~chances.any(axis=1)
    return cases, chances / chances.sum(axis=1, keepdims=True)


def _intervals(
    fetched: pooling.Ids, known: Floats, unseen: Floats, total: Interval
) -> list[Interval]:
    """By type, from its pages that are fetched, known and unseen. They add up to the `total`."""
    unfetched = known + unseen
    shares = shares_of(unfetched if unfetched.any() else fetched)
    rest = max(total.estimate - int(fetched.sum()), 0)
    estimates = fetched + np.diff(np.round(np.cumsum(shares) * rest), prepend=0).astype(int)

    # Errors add as squares. A URL may be of another type, the more likely the fewer of this
    # one were fetched. Unseen pages may lie elsewhere. And the total may be off.
    mistyped = np.sqrt((1 - shares) / (fetched + 1))
    misplaced = np.hypot(mistyped, _MISPLACED * np.sqrt(1 - shares))

    # Pages that are not yet typed, or beyond the estimate, may be of any type but a lone page's.
    by_fetched = shares_of(np.sqrt(fetched) * (fetched > 1))
    of_total = (shares_of(unseen) + shares + by_fetched) / 3

    def margin(sign: int, end: int) -> Floats:
        errors = [known * np.expm1(sign * mistyped), unseen * np.expm1(sign * misplaced)]
        errors.append(of_total * (end - total.estimate))
        errors.append(by_fetched * unfetched[fetched == 0].sum() * (sign > 0))
        return np.asarray(np.linalg.norm(errors, axis=0))

    lows = np.maximum(estimates - margin(-1, total.low), fetched).astype(int)
    highs: list[int | None] = [None] * len(lows)
    if total.high is None:
        lows = np.minimum(lows, fetched + (shares * max(total.low - fetched.sum(), 0)).astype(int))
    else:
        most = np.maximum(total.high - lows.sum() + lows, estimates)
        highs = np.minimum(estimates + margin(1, total.high).round(), most).astype(int).tolist()
    return list(map(Interval, estimates.tolist(), lows.tolist(), highs))
