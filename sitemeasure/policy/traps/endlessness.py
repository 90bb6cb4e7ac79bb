"""Asking the site whether a family really has no end."""

from collections import Counter
from collections.abc import Callable
from datetime import date
from functools import partial

from analysis.feed.records import UrlRecord
from sitemeasure.policy.traps.families import (
    YEARS,
    Family,
    Kind,
    depth_of,
    is_below,
    looks_like_a_date,
    number_shape,
    numbers_in,
    url_words,
    with_made_up_id,
    with_number,
)
from sitemeasure.policy.traps.novelty import Contents, Novelty
from sitemeasure.visits import Visit, Visitor

PURPOSE = "trap"
_COUNTING_STEPS = 14  # past all twelve names of a month
_GROWING_STEPS = 6
_LATTICE_PARTS = 3
_REVISITS = 4
_FAR = 10**6
_FEW_SHAPES = 20
_NEAR_FUTURE = 5  # years


async def made_up_pages(family: Family, members: list[str], visitor: Visitor) -> list[Contents]:
    """Pages at numbers that no real site has reached, each leading on to the next, or none."""
    for place, url in _far_urls(members):
        walked = await _walk(url, partial(_counts_on, place), _COUNTING_STEPS, visitor)
        if walked and (numbers_in(url)[place] >= _FAR or await _are_blank(family, walked, visitor)):
            return list(map(Contents.of_visit, walked))
    return []


async def revisits(page: UrlRecord, visitor: Visitor) -> list[Contents]:
    """The page a few more times, if it changes from visit to visit."""
    versions = []
    for _ in range(_REVISITS):
        again = await _page_at(page.url, visitor)
        if not again or again.row.content_hash == page.content_hash:
            return []
        versions.append(Contents.of_visit(again))
    return versions


async def seems_endless(
    kind: Kind, members: list[str], known: list[str], words: set[str], visitor: Visitor
) -> bool:
    """For a family whose pages look empty: real pages may, if they hold only figures."""
    if kind is Kind.GROWING:
        deepest = max(members, key=depth_of)
        return await _keeps_growing(deepest, words, visitor) or await _recombines(deepest, visitor)
    if kind is Kind.MINTING:
        return await _mints(members[-1], visitor)
    if "?" not in members[-1]:
        return _form_a_lattice(members, known)
    shapes = Counter(map(number_shape, members))
    if len(shapes) > _FEW_SHAPES:  # the filters are names, which a probe cannot invent
        return True
    ((shape, _),) = shapes.most_common(1)
    numbered = [url for url in members if number_shape(url) == shape]
    return any([await _page_at(url, visitor) for _, url in _far_urls(numbered)])


def _form_a_lattice(members: list[str], known: list[str]) -> bool:
    """Whether the paths are also known without any one of several parts, as sets of filters are.

    A manual's `module.class.method` reuses few names too, but only its end can go.
    """
    known_sets = {frozenset(url_words(url)) for url in known}

    def optional_parts(url: str) -> int:
        words, parts, at = url_words(url), 0, 0
        whole = frozenset(words)
        while at < len(words):
            # A part is a value, or a name and a value.
            size = next((n for n in (1, 2) if whole - {*words[at : at + n]} in known_sets), 0)
            parts, at = parts + bool(size), at + (size or 1)
        return parts

    return 10 * sum(optional_parts(url) >= _LATTICE_PARTS for url in members) > len(members)


async def _are_blank(family: Family, pages: list[Visit], visitor: Visitor) -> bool:
    """What looked like a future year may be the id of a real page."""
    noise = Novelty(family, list(map(Contents.of_visit, pages))).noise
    return not noise or noise <= Novelty(family, await revisits(pages[0].row, visitor)).noise


async def _keeps_growing(deepest: str, known_words: set[str], visitor: Visitor) -> bool:
    """Whether the page leads on and on, with no name that is new."""

    def grows(url: str, before: str) -> bool:
        names = (word for word in url_words(url) if word.isalpha())
        return is_below(url, before) and known_words.issuperset(names)

    return bool(await _walk(deepest, grows, _GROWING_STEPS + 1, visitor))


async def _recombines(deepest: str, visitor: Visitor) -> bool:
    """Whether the path still answers without some of its folders, as a chain of filters does."""
    segments, ending = deepest.removesuffix("/").split("/"), "/" * deepest.endswith("/")
    shorter = ("/".join([*segments[:at], *segments[at + 1 :]]) + ending for at in (-2, -3))
    return all([await _page_at(url, visitor) for url in shorter])


async def _mints(member: str, visitor: Visitor) -> bool:
    """Whether any id will do, or a page links to new ones on each visit."""
    if await _page_at(with_made_up_id(member), visitor):
        return True
    first, second = await _page_at(member, visitor), await _page_at(member, visitor)
    return bool(first and second and first.row.site_targets() != second.row.site_targets())


def _far_urls(members: list[str]) -> list[tuple[int, str]]:
    """The last of the URLs with one of its numbers far out, and which number that is."""
    columns = list(zip(*map(numbers_in, members), strict=True))
    varying = [place for place, column in enumerate(columns) if len(set(column)) > 1]
    jumps = [(place, 100 * abs(max(columns[place])) + _FAR) for place in varying[-2:]]
    # A calendar may refuse the year 1,000,000 but not the year 3,000, or may end in 2038.
    years = [place for place, column in enumerate(columns) if column[0] in YEARS]
    if years and looks_like_a_date(members[0]):
        latest = max(*columns[years[0]], date.today().year)
        jumps = [(years[0], latest + 1000), *jumps, (years[0], latest + _NEAR_FUTURE)]
    return [(place, with_number(members[-1], place, far)) for place, far in jumps]


def _counts_on(place: int, url: str, before: str) -> bool:
    if number_shape(url) != number_shape(before):
        return False
    now, then = numbers_in(url), numbers_in(before)
    return (now[place], now) > (then[place], then)


async def _walk(
    url: str, leads_on: Callable[[str, str], bool], steps: int, visitor: Visitor
) -> list[Visit]:
    pages: list[Visit] = []
    for _ in range(steps):
        if not (page := await _page_at(url, visitor)):
            return []
        pages.append(page)
        onward = [target for target in page.row.site_targets() if leads_on(target, url)]
        if not onward:
            return []
        url = min(onward, key=numbers_in)
    return pages


async def _page_at(url: str, visitor: Visitor) -> Visit | None:
    answer = await visitor.probe(url, PURPOSE)
    return answer if answer and answer.is_page else None
