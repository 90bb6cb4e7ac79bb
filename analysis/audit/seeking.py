"""The crawl of an audit: it seeks markup that it has not seen, and stops when that dries up."""

import heapq
import random
import re
from array import array
from collections import deque
from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field

import numpy as np

from analysis.feed.state import CrawlState
from analysis.order.frontier import Frontier
from analysis.planning.patterns import weights
from analysis.planning.patterns.site import Markup
from analysis.types.patterns import outline_of
from analysis.types.sketch import split_sketch

NEW_MARKUP, AT_RANDOM = "new markup", "at random"

_FIRST_URLS = 150  # the home page's links come first, as they lead to contact, help and the like
_TURNS = (NEW_MARKUP, AT_RANDOM, NEW_MARKUP, AT_RANDOM, None, AT_RANDOM)  # None is the usual way
_DRY = 0.01


def has_dried_up(site: Markup) -> bool:
    """Whether under 1 page in 100 would bring a new risk, form or structure.

    That chance is the share of pages with a pattern that no other has (Good and Turing).
    """
    is_singleton = (site.spread == 1) & (site.weights >= weights.STRUCTURE)
    singletons = site.covers.totals(site.classes[site.is_content], is_singleton.astype(float))
    return bool(np.count_nonzero(singletons) <= _DRY * len(singletons))


@dataclass(eq=False)
class _Group:
    """URLs that are spelled alike."""

    waiting: list[int] = field(default_factory=list)
    taken: int = 0
    with_new_markup: int = 0
    ticket: float = 0  # tells its latest entry in the queue from older ones

    @property
    def promise(self) -> float:
        return float((self.with_new_markup + 1) / (self.taken + 1) ** 1.5)


class MarkupFrontier(Frontier):
    """Takes turns at three ways to choose a URL.

    One seeks new markup. One draws any waiting URL, and its pages stand for those never fetched.
    The usual one finds more URLs.
    """

    def __init__(self, state: CrawlState, seed: int) -> None:
        super().__init__(state, seed)
        self._seeker = _Seeker(state, seed)

    def pop(self) -> tuple[int, str] | None:
        seeker = self._seeker
        seeker.catch_up()
        way = NEW_MARKUP if seeker.first else _TURNS[len(seeker.taken) % len(_TURNS)]
        candidates = seeker.candidates() if way == NEW_MARKUP else seeker.shuffled()
        own = next(filter(self.take, candidates), None) if way else None
        pick = (own, way) if way and own is not None else super().pop()
        if pick:
            seeker.count(pick[0])
        return pick


class _Seeker:
    """Chooses a random URL of the most promising group."""

    def __init__(self, state: CrawlState, seed: int) -> None:
        self.first: deque[int] = deque()
        self.taken: set[int] = set()
        self._state, self._rng = state, random.Random(seed)
        self._groups: dict[Hashable, _Group] = {}
        self._group_of: list[_Group] = []  # by URL id
        self._queue: list[tuple[float, float, _Group]] = []
        self._undrawn: list[int] = []
        self._features: set[int] = set()
        self._rows_seen = 0

    def count(self, url_id: int) -> None:
        self.taken.add(url_id)
        self._group_of[url_id].taken += 1
        self._enqueue(self._group_of[url_id])

    def catch_up(self) -> None:
        state, changed = self._state, {}
        for url_id in range(len(self._group_of), len(state.urls)):
            group = self._groups.setdefault(_spelling(state.urls[url_id]), _Group())
            group.waiting.append(url_id)
            self._undrawn.append(url_id)
            self._group_of.append(group)
            changed[group] = True
            if url_id < _FIRST_URLS:
                self.first.append(url_id)
        for url_id in state.order[self._rows_seen :]:
            if row := state.rows[url_id]:
                group = self._group_of[url_id]
                features = set(array("H", split_sketch(row.markup_sketch)[1]))
                group.taken += url_id not in self.taken  # by an earlier run
                group.with_new_markup += not features <= self._features
                self._features |= features
                changed[group] = True
        self._rows_seen = len(state.order)
        for group in changed:
            self._enqueue(group)

    def _enqueue(self, group: _Group) -> None:
        group.ticket = self._rng.random()
        heapq.heappush(self._queue, (-group.promise, group.ticket, group))

    def candidates(self) -> Iterator[int]:
        """Each URL once, the best first, whether or not it still waits."""
        while self.first or self._queue:
            if self.first:
                url_id = self.first.popleft()
            else:
                _, ticket, group = self._queue[0]
                if ticket != group.ticket or not (urls := group.waiting):
                    heapq.heappop(self._queue)
                    continue
                url_id = self._draw(urls)
            yield url_id

    def shuffled(self) -> Iterator[int]:
        while self._undrawn:
            yield self._draw(self._undrawn)

    def _draw(self, urls: list[int]) -> int:
        at = self._rng.randrange(len(urls))
        urls[at], urls[-1] = urls[-1], urls[at]
        return urls.pop()


def _spelling(url: str) -> Hashable:
    outline, parameters = outline_of(url), frozenset(re.findall(r"[?&]([^=&]*)=", url))
    is_number = outline.name.isdigit()
    return outline.family, outline.folder, is_number, outline.is_further_page, parameters
