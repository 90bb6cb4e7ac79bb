"""Watching for families of URLs that have no end, and cutting their empty pages."""

from collections.abc import Awaitable, Callable, Iterator
from dataclasses import dataclass, field

import numpy as np

from analysis.feed.graph import LinkGraph
from analysis.feed.reading import Feed
from analysis.feed.records import Outcome, VerdictRecord
from analysis.feed.state import NO_URL, CrawlState
from analysis.feed.warc import read_page
from analysis.web import markup
from sitemeasure.policy.traps import endlessness
from sitemeasure.policy.traps.families import Family, Kind, family_of
from sitemeasure.policy.traps.novelty import Contents, Novelty
from sitemeasure.visits import Store, Visitor

_GENERATIONS = 3  # a month may lead to a day, and that to the next month
# How many empty pages make a trap. It takes more where a probe shows less.
_EMPTY_PAGES = {Kind.COUNTING: 50, Kind.GROWING: 12, Kind.COMBINING: 200, Kind.MINTING: 200}
_PAGES_AT_ONCE = 300


@dataclass
class Suspect:
    review_at: int
    members: list[int] = field(default_factory=list)  # by their place in the log
    trap: "Trap | None" = None


class TrapGuard:
    def __init__(
        self,
        feed: Feed,
        visitor: Visitor,
        store: Store,
        keeps: Callable[[str], bool],
        visits_ended: Callable[[], Awaitable[None]],
    ) -> None:
        self._feed, self._state, self._visitor, self._store = feed, feed.state, visitor, store
        self._keeps, self._visits_ended = keeps, visits_ended
        self._suspects: dict[Family, Suspect] = {}
        self._watched = 0  # how far along the log
        self._cut_back: dict[Family, Trap] = {}
        self._held: list[int] = []

    def admits(self, url_id: int) -> bool:
        """New URLs of a trap wait for its next review. Otherwise it grows faster than we cut."""
        if is_held := any(trap.is_new_growth(url_id) for trap in self._cut_back.values()):
            self._held.append(url_id)
        return not is_held

    def release(self) -> list[int]:
        """After `review_last`: the held URLs that it has spared."""
        held, self._held = self._held, []
        return [url_id for url_id in held if self._state.outcomes[url_id] == Outcome.WAITING.code]

    async def review_due(self) -> None:
        state = self._state
        while self._watched < len(state.order):
            place, self._watched = self._watched, self._watched + 1
            url_id = state.order[place]
            was_page = state.outcomes[url_id] in (Outcome.PAGE.code, Outcome.TRAP.code)
            if was_page and (family := family_of(state.urls[url_id], self._ancestors(url_id))):
                await self._add(family, place)

    async def review_last(self) -> None:
        """Cut what the known traps have added since their last review."""
        await self.review_due()
        for trap in self._cut_back.values():
            trap.judge_new_pages()
            await self._cut(trap)

    async def _add(self, family: Family, place: int) -> None:
        step = _EMPTY_PAGES[family.kind] * 3 // 2
        suspect = self._suspects.get(family) or self._suspects.setdefault(family, Suspect(step))
        suspect.members.append(place)
        count = len(suspect.members)
        if count < suspect.review_at:
            return
        # An innocent family is sampled ever more rarely, so that a large section costs little.
        sample = suspect.members[-max(step, count // 8) :]
        trap = suspect.trap = suspect.trap or await self._convict(family, sample)
        suspect.review_at = count + step if trap else count * 3
        if trap:
            await self._visits_ended()  # a trap grows back from any page that a cut misses
            trap.judge_new_pages()
            if trap.empty_pages >= _EMPTY_PAGES[family.kind]:
                self._cut_back[family] = trap
                await self._cut(trap)

    async def _convict(self, family: Family, sample: list[int]) -> "Trap | None":
        state, visitor = self._state, self._visitor
        members = [state.urls[state.order[place]] for place in sample]
        if family.kind is Kind.COUNTING:
            if not (blanks := await endlessness.made_up_pages(family, members, visitor)):
                return None
        else:
            last = state.rows[state.order[sample[-1]]]
            assert last
            novelty = Novelty(family, blanks := await endlessness.revisits(last, visitor))
            empty = len(sample) - sum(_judge_pages(novelty, sample, self._feed))
            if empty < _EMPTY_PAGES[family.kind]:
                return None
            kind, words = family.kind, novelty.echoed
            if not await endlessness.seems_endless(kind, members, state.urls, words, visitor):
                return None
        return Trap(family, Novelty(family, blanks), self._feed, self._keeps)

    async def _cut(self, trap: "Trap") -> None:
        if verdict := trap.cut():
            await self._store(verdict)

    def _ancestors(self, url_id: int) -> list[str]:
        found: list[str] = []
        while len(found) < _GENERATIONS and (url_id := self._state.parent[url_id]) != NO_URL:
            found.append(self._state.urls[url_id])
        return found


class Trap:
    def __init__(
        self, family: Family, novelty: Novelty, feed: Feed, keeps: Callable[[str], bool]
    ) -> None:
        self._family, self._novelty, self._keeps = family, novelty, keeps
        self._feed, self._state = feed, feed.state
        self._judged = 0  # how far along the log
        self._empty: set[int] = set()
        self._empty_in_a_row = 0
        self._urls_at_cut = 0  # how many were known at the last cut

    @property
    def empty_pages(self) -> int:
        # Along a chain, only a long stretch with nothing shows that nothing more will come.
        return self._empty_in_a_row if self._family.kind is Kind.COUNTING else len(self._empty)

    def is_new_growth(self, url_id: int) -> bool:
        """Whether the URL has come since the last cut, on a trap that branches."""
        is_new = self._family.kind is not Kind.COUNTING and url_id >= self._urls_at_cut
        return is_new and self._is_inside(url_id)

    def judge_new_pages(self) -> None:
        state = self._state
        places = [
            place
            for place, url_id in enumerate(state.order[self._judged :], start=self._judged)
            if state.outcomes[url_id] == Outcome.PAGE.code and self._is_inside(url_id)
        ]
        self._judged = len(state.order)
        novel, verdicts = [], _judge_pages(self._novelty, places, self._feed)
        for place, is_novel in zip(places, verdicts, strict=True):
            url_id = state.order[place]
            self._empty_in_a_row = 0 if is_novel else self._empty_in_a_row + 1
            if is_novel:
                novel.append(url_id)
            elif self._may_cut(url_id):
                self._empty.add(url_id)
        _drop_ancestors(state, novel, self._empty)

    def cut(self) -> VerdictRecord | None:
        state, family = self._state, self._family
        empty = {url_id for url_id in self._empty if state.outcomes[url_id] == Outcome.PAGE.code}
        self._empty, self._urls_at_cut = set(), len(state.urls)
        doomed = filter(self._may_cut, _urls_to_cut(state, empty, self._is_inside))
        urls = tuple(state.urls[url_id] for url_id in doomed)
        return (
            VerdictRecord(Outcome.TRAP, family.pattern, family.kind.value, urls) if urls else None
        )

    def _is_inside(self, url_id: int) -> bool:
        return self._novelty.concerns(self._state.urls[url_id])

    def _may_cut(self, url_id: int) -> bool:
        state, url = self._state, self._state.urls[url_id]
        is_vouched_for = url_id < len(state.starts) or state.listed[url_id] or self._keeps(url)
        return not is_vouched_for and self._family.may_cut(url)


def _judge_pages(novelty: Novelty, places: list[int], feed: Feed) -> Iterator[bool]:
    """Whether the pages at these places in the log are novel.

    They are read from the WARC file, so that the crawl need keep none in memory.
    """
    state = feed.state
    with feed.warc_path.open("rb") as warc:

        def contents(place: int) -> Contents:
            row = state.rows[state.order[place]]
            assert row
            document, _ = markup.parse(*read_page(warc, row))
            return Contents.of(row.url, document, state.targets_at(place))

        for first in range(0, len(places), _PAGES_AT_ONCE):
            yield from novelty.are_novel([*map(contents, places[first : first + _PAGES_AT_ONCE])])


def _drop_ancestors(state: CrawlState, novel: list[int], empty: set[int]) -> None:
    """An empty page that led to something new is a real page: a quiet month, say."""
    passed = {NO_URL}
    for url_id in novel:
        while (url_id := state.parent[url_id]) not in passed:
            passed.add(url_id)
    empty -= passed


def _urls_to_cut(state: CrawlState, empty: set[int], is_inside: Callable[[int], bool]) -> list[int]:
    """The empty pages that only the trap links to, and the waiting URLs that only they link to."""
    graph = LinkGraph.of(state)
    doomed = np.zeros(len(state.urls), bool)
    doomed[list(empty)] = True

    referrers = np.unique(graph.sources[doomed[graph.targets]]).tolist()
    outsiders = [url_id for url_id in referrers if not is_inside(url_id)]
    doomed[graph.targets[np.isin(graph.sources, outsiders)]] = False

    from_doomed = doomed[graph.sources]
    stranded = np.setdiff1d(graph.targets[from_doomed], graph.targets[~from_doomed])
    waiting = stranded[graph.outcomes[stranded] == Outcome.WAITING.code].tolist()
    return [*np.flatnonzero(doomed).tolist(), *filter(is_inside, waiting)]
