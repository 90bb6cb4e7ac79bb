"""Filtered lists: pages that only select among what the plain list offers.

A filter is a parameter that leaves a page's title as it is. So may be a pager that is spelled in
an unusual way, or the id of an item. Unlike a filter, these bring new entries or new text.
One parameter that the title names makes a list of its own, as a tag does. Several are filters.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator
from functools import cached_property
from urllib.parse import unquote, unquote_plus

from analysis.content import addresses
from analysis.content.families import skeleton_of
from analysis.content.texts import MainTexts
from analysis.feed.records import Outcome, UrlRecord
from analysis.feed.state import CrawlState
from analysis.types.sketch import likeness

# What a filter may add to the text, as in "Red", "12 results" and "Page 1 of 2".
_MOST_PIECES, _MOST_WORDS = 5, 20
_SAME_LAYOUT = 0.8
_MOST_STRIKES = 100  # parameters that give so many content pages in a row are no filters

_WORD = re.compile(r"[^\W_]+")

Query = frozenset[str]


def list_name(page: UrlRecord) -> Hashable:
    """Equal for a plain list, its further pages and its filters."""
    path, _, query = page.url.partition("?")
    words = _WORD.findall((page.title or "").lower())
    filters = addresses.parameters(
        addresses.in_plain_order(addresses.first_page(page.url) or page.url)
    )
    echo = _WORD.findall(unquote_plus(query).lower()) if len(filters) > 1 else []
    if addresses.is_further_page(page.url) or any(map(addresses.is_page_word, words)):
        words = [word for word in words if word.isalpha() and not addresses.is_page_word(word)]
    return path, page.language, *(word for word in words if word not in echo)


class Filters:
    def __init__(self, state: CrawlState, texts: MainTexts) -> None:
        self._state, self._urls, self._texts = state, state.urls, texts

    def among(self, namesakes: list[int]) -> Iterator[tuple[int, int]]:
        """Of pages with one `list_name`: each that is filtered, with its plain list."""
        by_query = {_query(self._urls[page]): page for page in namesakes}
        by_plain = defaultdict(list)
        for query, page in by_query.items():
            if plains := [by_query[less] for less in _shorter(query) if less in by_query]:
                by_plain[plains[0]].append(page)
        for plain, pages in by_plain.items():
            yield from ((page, plain) for page in self._filters_of(plain, pages))

    def _filters_of(self, plain: int, pages: list[int]) -> Iterator[int]:
        url = self._urls[plain]
        whole = {plain, *(page for page in pages if addresses.first_page(self._urls[page]) == url)}
        if not (doubtful := set(pages) - whole):
            return
        first_entries = self._entries(plain, plain)
        offered = {entry for page in whole for entry in self._entries(page, plain)}
        shown = {piece for page in whole for piece in self._texts.pieces(page)}
        is_unread = any(map(self._leads_to_waiting_pages, whole))
        strikes: Counter[Query] = Counter()
        for page in sorted(doubtful, key=self._pagers_first):
            names = frozenset(map(_name, _query(self._urls[page])))
            if strikes[names] >= _MOST_STRIKES:
                continue
            entries = self._entries(page, plain)
            # A filter keeps some entries and drops others like them. A menu stays whole.
            dropped = set(map(skeleton_of, first_entries - entries))
            keeps_some = bool(dropped) and not dropped.isdisjoint(map(skeleton_of, entries))
            if entries <= offered and self._adds_little(page, shown):
                is_filtered = (
                    keeps_some or self._repeats(page, plain) or self._looks_like(page, plain)
                )
            else:  # what it adds may be on the pages that wait
                is_filtered = is_unread and keeps_some and self._looks_like(page, plain)
            if is_filtered:
                strikes[names] = 0
                yield page
            else:
                strikes[names] += 1
                offered |= entries
                shown |= self._texts.pieces(page)

    def _adds_little(self, page: int, shown: set[int]) -> bool:
        own = [words for piece, words in self._texts.of(page).prose.items() if piece not in shown]
        has_a_picture = 0 in own
        return len(own) <= _MOST_PIECES and sum(own) <= _MOST_WORDS and not has_a_picture

    def _repeats(self, page: int, plain: int) -> bool:
        """As it does under a filter that all entries pass."""
        own, plains = self._texts.pieces(page), self._texts.pieces(plain)
        main = plains - self._texts.template
        return 2 * len(own & main) > len(main) and len(own - plains) <= _MOST_PIECES

    def _looks_like(self, page: int, plain: int) -> bool:
        """Whether both have one layout, and can be paged, sorted or filtered in the same way."""
        own, plains = self._state.rows[page], self._state.rows[plain]
        assert own and plains
        is_alike = likeness(own.markup_sketch, plains.markup_sketch) >= _SAME_LAYOUT
        return is_alike and bool(self._controls(page) & self._controls(plain))

    def _controls(self, page: int) -> set[str]:
        """The names of the parameters that its links add to its own URL."""
        url = addresses.first_page(self._urls[page]) or self._urls[page]
        further = [
            to for to in self._targets(page) if _extends(to, url) and not _prints_or_translates(to)
        ]
        return {_name(each) for to in further for each in _query(to) - _query(url)}

    def _entries(self, page: int, plain: int) -> set[str]:
        """Its links that lead out of the list, less the filter that they may carry along."""
        url, plain_url = self._urls[page], self._urls[plain]
        is_filter = (_query(url) - _query(plain_url)).__contains__
        way_back = unquote(url.partition("?")[2])  # as in the link to a log-in
        return {
            addresses.without(target, is_filter) if "?" in target else target
            for target in self._targets(page)
            if not _extends(target, plain_url)
            and not (way_back and "%3D" in target and way_back in unquote(unquote(target)))
        }

    def _leads_to_waiting_pages(self, page: int) -> bool:
        state, first = self._state, addresses.first_page(self._urls[page]) or self._urls[page]
        further = (url for url in self._targets(page) if addresses.first_page(url) == first)
        return any(state.outcome(state.ids[url]) is Outcome.WAITING for url in further)

    def _pagers_first(self, page: int) -> tuple[int, bool, int, str]:
        url = self._urls[page]
        return url.count("="), not url[-1].isdigit(), len(url), url

    def _targets(self, page: int) -> set[str]:
        return {url for turn in self._turns[page] for url in self._state.targets_at(turn)}

    @cached_property
    def _turns(self) -> dict[int, list[int]]:
        turns = defaultdict(list)
        for turn, url_id in enumerate(self._state.order):
            turns[url_id].append(turn)
        return turns


def _query(url: str) -> Query:
    return frozenset(addresses.parameters(url))


def _prints_or_translates(url: str) -> bool:
    """Any page may offer that, so it shows none to be a list."""
    query = "http://site/?" + url.partition("?")[2]
    return addresses.names_a_view(query) or addresses.names_a_language(query)


def _name(parameter: str) -> str:
    return parameter.partition("=")[0]


def _extends(url: str, base: str) -> bool:
    return url.partition("?")[0] == base.partition("?")[0] and _query(url) >= _query(base)


def _shorter(query: Query) -> list[Query]:
    """The queries that its plain list may have, the shortest first."""
    parameters = sorted(query)
    shorter = [frozenset(), *(frozenset([each]) for each in parameters)]
    return [less for less in [*shorter, *(query - {each} for each in parameters)] if less < query]
