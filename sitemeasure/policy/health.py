"""Noticing that the site has stopped being itself: a ban, an outage, a log-in wall or a move.

Each of these makes unlike URLs give one answer. So do many dead links, or pages that are alike.
To tell which it is, the crawl asks again for a few URLs that were pages: its witnesses.
"""

import asyncio
import time
from collections import Counter, defaultdict
from collections.abc import Awaitable, Callable, Hashable, Iterable, Iterator
from dataclasses import dataclass

from analysis.feed.records import Outcome, UrlRecord, fault_in_words
from analysis.feed.state import NO_URL, CrawlState

OUTAGE_WAITS = (1, 2, 4, 8)  # before the site is given up, times RETRY_WAIT
_RUN = 10  # so many doubtful answers in a row call for a check
# What one counts in a run: if it is new, and if a healthy site has given it before.
_WEIGHTS = 1, 1 / 32
_SILENCE_WEIGHTS = 5, 1  # no answer at all, for which the crawl may have waited minutes
_CHECK_EVERY = 1000  # turns, if any answer is doubtful: this bounds what an outage takes back
_MIXED_TURNS = 80  # requests in flight mix the last good answers with the first bad ones
_WITNESSES = 3
_CANDIDATES = 2000  # rows that they are chosen from


@dataclass(frozen=True)
class Change:
    since: int  # the first turn that cannot be trusted
    cause: str
    witnesses: list[UrlRecord]  # none if the change has passed already
    doubtful: list[UrlRecord]


class Health:
    def __init__(self, state: CrawlState, ask: Callable[[str], Awaitable[UrlRecord | None]]):
        """`ask` gives the row that a URL would get now."""
        self._state, self._ask = state, ask
        # An earlier run may have been stopped amid bad answers, so its last ones are read again.
        self._checked = self._watched = max(len(state.order) - _CHECK_EVERY, 0)
        self._doubtful: list[tuple[int, UrlRecord]] = []  # since the last check, with their turns
        self._recent_pages: set[Hashable] = set()
        self._known: set[Hashable] = set()
        self._run = 0.0

    def is_due(self) -> bool:
        self._watch()
        is_stale = self._watched - self._checked >= _CHECK_EVERY
        return bool(self._doubtful) and (self._run >= _RUN or is_stale)

    def ends_in_doubt(self) -> bool:
        """Whether the last answers need a check before the crawl may end on them."""
        self._watch()
        return len(self._last_doubtful()) >= _RUN // 2 or bool(self._suspects())

    async def check(self) -> Change | None:
        self._watch()
        last = self._last_doubtful()
        since = self._first_turn_like(last, self._watched)
        witnesses = self._witnesses(last)
        if cause := await self._cause_of_change(witnesses, last):
            return Change(since, cause, witnesses, last)
        if change := await self._passed_fault():
            return change
        self._known.update(_signature(row) for _, row in self._doubtful)
        self._doubtful, self._run, self._checked = [], 0, self._watched
        self._recent_pages.clear()
        return None

    async def cause_of_outage(self) -> str | None:
        """For a caller with doubtful answers of its own. None if the site is itself."""
        witnesses = self._witnesses([])
        if len(witnesses) == 1:  # it takes two to tell a maintenance page from an edit
            first = self._state.rows_with(Outcome.PAGE)[0]
            witnesses += [first] * (first is not witnesses[0])
        return await self._cause_of_change(witnesses, [])

    async def lasts(self, change: Change) -> bool:
        return bool(await self._cause_of_change(change.witnesses, change.doubtful))

    async def _cause_of_change(
        self, witnesses: list[UrlRecord], doubtful: list[UrlRecord]
    ) -> str | None:
        """None if any witness is still itself."""
        if not witnesses:
            return None
        answers = [await self._ask(witnesses[0].url)]
        if not answers[0] or _signature(answers[0]) == _signature(witnesses[0]):
            return None
        answers += await asyncio.gather(*(self._ask(row.url) for row in witnesses[1:]))
        times_given = Counter(_signature(row) for row in [*answers, *doubtful] if row)
        for before, now in zip(witnesses, answers, strict=True):
            if not now or _signature(now) == _signature(before):
                return None
            if now.outcome is Outcome.PAGE and times_given[_signature(now)] == 1:
                return None  # it was edited
        return _in_words(answers[0])

    def _watch(self) -> None:
        state = self._state
        for turn in range(self._watched, len(state.order)):
            row = state.rows[state.order[turn]]
            if not row or row.outcome is Outcome.LEFT_OUT:
                continue
            signature = _signature(row)
            if row.gist is None or signature in self._recent_pages or signature in self._known:
                self._doubtful.append((turn, row))
                is_silence = row.outcome is Outcome.FAILED and not row.status
                new, known = _SILENCE_WEIGHTS if is_silence else _WEIGHTS
                self._run += known if signature in self._known else new
            else:
                self._recent_pages.add(signature)
                self._run = 0
        self._watched = len(state.order)
        if not self._doubtful and self._watched - self._checked >= _CHECK_EVERY:
            self._checked = self._watched - _MIXED_TURNS
            self._recent_pages.clear()

    def _last_doubtful(self) -> list[UrlRecord]:
        return [row for turn, row in self._doubtful if turn >= self._watched - _MIXED_TURNS]

    def _first_turn_like(self, rows: list[UrlRecord], end: int) -> int:
        """Where the stretch of answers like these began. The start's own row always stays."""
        state, signatures = self._state, set(map(_signature, rows))
        first = end
        for turn in reversed(range(max(self._checked, 1), first)):
            row = state.rows[state.order[turn]]
            if row and _signature(row) in signatures:
                first = turn
            elif turn < first - _MIXED_TURNS:
                break
        return first

    def _witnesses(self, doubtful: list[UrlRecord]) -> list[UrlRecord]:
        """Unlike pages from the older part of the crawl, which no doubtful answer has led to."""
        state, signatures = self._state, set(map(_signature, doubtful))
        sound: dict[int, UrlRecord] = {}
        older = max(len(state.order) - _MIXED_TURNS, _MIXED_TURNS)
        for url_id in state.order[: older : 1 + older // _CANDIDATES]:
            row, parent = state.rows[url_id], state.parent[url_id]
            if not row or row.outcome is not Outcome.PAGE:
                continue
            source = state.rows[parent] if parent != NO_URL else None
            is_suspect = {_signature(each) for each in (row, source) if each} & signatures
            if not (is_suspect and sound):
                sound[url_id] = row
        pages = list({_signature(row): row for row in sound.values()}.values())
        pages = pages[1:] or pages  # the first page is the likeliest to come from a cache
        return pages[:: -max(len(pages) // _WITNESSES, 1)][:_WITNESSES]

    def _suspects(self) -> list[list[tuple[int, UrlRecord]]]:
        """The groups of like answers since the last check that a passing fault may have given."""
        groups = defaultdict(list)
        for turn, row in self._doubtful:
            if not row.outcome.is_verdict:
                groups[_signature(row), _destination(row)].append((turn, row))
        suspects = [
            group for group in groups.values() if len(group) >= _RUN // 2 or group[0][1].is_refusal
        ]
        return sorted(suspects, key=len, reverse=True)[:_WITNESSES]

    async def _passed_fault(self) -> Change | None:
        """Whether a URL with a doubtful answer now gives a page instead."""
        for group in self._suspects():
            _, row = group[len(group) // 2]
            now = await self._ask(row.url)
            if now and now.gist is not None and _signature(now) != _signature(row):
                return Change(self._first_turn_like([row], group[0][0] + 1), _in_words(row), [], [])
        return None


def outage_pauses(unit: float, waits: Iterable[int]) -> Iterator[float]:
    """The seconds to wait before each look at the site. Slow looks make them fewer."""
    deadline = time.monotonic() + 2 * unit * sum(OUTAGE_WAITS)
    for wait in waits:
        yield wait * unit
        if time.monotonic() > deadline:
            return


def _destination(row: UrlRecord) -> str:
    return (row.redirect.target or "").partition("?")[0] if row.redirect else ""


def _signature(row: UrlRecord) -> Hashable:
    """What two answers share if they are one and the same."""
    return row.gist if row.gist is not None else (row.outcome, row.status, row.content_type)


def _in_words(row: UrlRecord) -> str:
    if row.redirect:
        return f"pages now redirect, as to {_destination(row)}"
    if row.outcome is Outcome.PAGE:
        return f"unlike URLs all give one page{f', {row.title!r}' if row.title else ''}"
    return (
        fault_in_words(row.outcome, row.reason) or f"pages now give {row.content_type or 'no HTML'}"
    )
