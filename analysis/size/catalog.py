"""Every URL that a crawl or its guesses have met, in arrays: its groups, and how it was found.

The arrays are by node. A node is a URL of the crawl's state, or one that only guesses have shown.
"""

import math
from array import array
from collections import Counter, defaultdict
from collections.abc import Iterable
from enum import StrEnum
from itertools import count
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from analysis.feed.records import GuessRecord, Outcome
from analysis.feed.state import NO_URL, CrawlState
from analysis.size.pooling import Ids
from analysis.size.spelling import NO_NUMBER, Hints, renumber, spell


class Pick(StrEnum):
    """Why the frontier chose a URL."""

    HUB = "hub"  # it promised many new URLs
    SAMPLE = "sample"  # drawn at random from a stratum
    END = "end"  # to find where a pager ends
    ID = "id"  # to find how many ids of a range are in use


# The levels of groups. A route is a section as first linked from another, siblings are the URLs of
# a section that one page was first to link to, and a stage is a section at one depth of a run.
LEVELS = ("shape", "section", "folder", "masked", "route", "siblings", "stage")
SHAPE, SECTION, FOLDER, MASKED, ROUTE, SIBLINGS, STAGE = range(len(LEVELS))
FILE, PAGING = map(Hints._fields.index, ("file", "paging"))
DEPTHS = 8  # so many depths of a run are told apart, and deeper ones only roughly
REFERRERS = 3  # how many of the first pages to link to a URL are kept

# Whether a guessed page number lay inside its list.
INSIDE, LAST_OR_PAST, PAST = range(3)

_ANCESTORS = 4
_MOST_REFUSALS = 3
_UNANSWERED = (Outcome.FAILED, Outcome.BLOCKED, Outcome.LEFT_OUT)
_BUSY = (408, 429, 502, 503, 504)  # statuses that say nothing of the URL
_FEWEST_ENTRIES = 0.3  # of a full page's: a page with fewer entries is empty
_FULL_PAGE = 20  # entries at most. A list's first page may have many other links of its own.

_SPELLED = [
    ("number", np.int64),
    ("groups", np.int32, len(LEVELS)),
    ("hints", np.uint8, len(Hints._fields)),
    ("prefix", np.uint8),
    ("series", np.int32),
    ("alias", np.int32),  # itself, or the URL whose redirects first led to it
    ("referrers", np.int32, REFERRERS),
]
_COUNTED = [
    # How it was found.
    ("siblings", np.int32),
    ("run", np.int32),  # how many of its first referrers in a row have its shape
    ("entered_from", np.int32),  # the page before that run
    ("owned", np.bool_),  # whether it is spelled as a part of its first referrer
    # What came of it.
    ("turn", np.int32),  # its place among the requests from 1, or 0 while it has none
    ("record", np.int32),  # its place in `state.order`, or the ~ of that in `state.guesses`
    ("sampled", np.bool_),
    ("links", np.int32),  # its hyperlinks to the site
    ("finds", np.int32),  # the URLs that it was first to link to
    ("step", np.int64),  # to the nearest higher number of its series that it links to, or 0
    ("steps_back", np.bool_),  # whether it links to a lower one
    ("links_back", np.bool_),  # whether it links to its first referrer
    ("guessed", np.uint8),  # the code of a guess's outcome
    ("end", np.uint8),  # INSIDE, LAST_OR_PAST or PAST
]
_PLACED = ("siblings", "run", "entered_from", "owned")
_ROW = np.dtype(_SPELLED + _COUNTED, align=True)
_BLANK = ((NO_URL,) * REFERRERS, *(0,) * len(_COUNTED))
_catalogs: "WeakKeyDictionary[CrawlState, Catalog]" = WeakKeyDictionary()


class Catalog:
    """Depends on the state alone, however often it has caught up with it."""

    def __init__(self) -> None:
        self.urls: list[str] = []
        self.turns = 0
        self.unlinked: dict[str, int] = {}  # the nodes that the state does not know
        self.id_guesses: defaultdict[int, dict[int, GuessRecord]] = defaultdict(dict)  # by series
        self._refusals: Counter[int] = Counter()  # by series: guesses that told nothing
        self._nodes = array("i")  # by URL id
        self._rows: NDArray[Any] = np.zeros(0, _ROW)
        self._inlinks = np.zeros(0, np.int32)
        self._first_members = np.zeros(0, np.int32)  # by series: the first that was linked to
        self._records = self._guesses = 0
        self._groups: defaultdict[int, int] = defaultdict(count().__next__)
        self._series: defaultdict[int, int] = defaultdict(count(1).__next__, {0: 0})
        self._fetched_members: dict[int, int] = {}  # by series: one that the crawl has fetched
        self._last_guesses: dict[int, tuple[int, set[str]]] = {}  # by series: node and links

    @staticmethod
    def of(state: CrawlState) -> "Catalog":
        """The one catalog of this state, up to date. Its frontier and its estimates share it."""
        catalog = _catalogs.get(state) or _catalogs.setdefault(state, Catalog())
        catalog._catch_up(state)
        return catalog

    @property
    def rows(self) -> NDArray[Any]:
        return self._rows[: len(self.urls)]

    @property
    def inlinks(self) -> NDArray[np.int32]:
        """How many pages link to it, not counting those that were found by way of it."""
        return self._inlinks[: len(self.urls)]

    def nodes(self, url_ids: Ids | slice = slice(None)) -> Ids:
        return np.frombuffer(self._nodes, np.int32)[url_ids].astype(np.intp)

    def first_members(self, series: Ids | int) -> Ids:
        """Of each series, the first to be linked to, or NO_URL."""
        return np.asarray(self._first_members[series], np.intp)

    def outcome(self, state: CrawlState, node: int) -> int:
        """The code of what came of it, in the crawl or else as a guess."""
        url_id = state.ids.get(self.urls[node])
        return (url_id is not None and state.outcomes[url_id]) or int(self._rows["guessed"][node])

    def is_answered(self, state: CrawlState, url: str) -> bool:
        url_id = state.ids.get(url)
        node = self.unlinked.get(url) if url_id is None else self._nodes[url_id]
        return node is not None and bool(self.outcome(state, node) or self._rows["end"][node])

    def guess(self, state: CrawlState, series: int, number: float) -> str | None:
        """The series' URL with this number, if it may be tried."""
        if self._full_page(series) is None or self._refusals[series] >= _MOST_REFUSALS:
            return None
        member = self._fetched_members.get(series, self._first_members[series])
        is_welcome = self.outcome(state, member) in (Outcome.WAITING.code, Outcome.PAGE.code)
        return renumber(self.urls[member], int(number)) if is_welcome else None

    def _full_page(self, series: int) -> int | None:
        """A page to compare guesses with: a fetched member, or its list's unnumbered first page."""
        if series in self._fetched_members:
            return self._fetched_members[series]
        first = self._first_members[series]
        page = int(self._rows["referrers"][first, 0])
        is_first_page = NO_URL not in (first, page) and self._is_part_of(first, page)
        return page if is_first_page else None

    def _is_part_of(self, node: int, page: int) -> bool:
        stem = self.urls[page].removesuffix(".html").removesuffix("index").removesuffix("/")
        return self.urls[node].startswith(stem)

    def _catch_up(self, state: CrawlState) -> None:
        for url in state.urls[len(self._nodes) :]:
            node = self.unlinked.pop(url, None)
            self._nodes.append(self._add_node(url) if node is None else node)
        for records, guess in state.guesses[self._guesses :]:
            self._add_records(state, records)
            self._add_guess(state, guess)
        self._guesses = len(state.guesses)
        self._add_records(state, len(state.order))

    def _add_node(self, url: str) -> int:
        node = len(self.urls)
        if node + 1 >= len(self._rows):
            room = 256 + node // 2
            self._rows = np.concatenate([self._rows, np.zeros(room, _ROW)])
            self._inlinks = np.concatenate([self._inlinks, np.zeros(room, np.int32)])
            self._first_members = np.append(self._first_members, np.full(room, NO_URL, np.int32))
        keys, hints, series, number, prefix = spell(url)
        no_route = self._groups[~keys.section]
        groups = (*map(self._groups.__getitem__, keys), no_route, no_route, no_route)
        self._rows[node] = (number, groups, hints, prefix, self._series[series], node, *_BLANK)
        self.urls.append(url)
        return node

    def _node(self, state: CrawlState, url: str) -> int:
        if (url_id := state.ids.get(url)) is not None:
            return self._nodes[url_id]
        if url not in self.unlinked:
            self.unlinked[url] = self._add_node(url)
        return self.unlinked[url]

    def _targets(self, state: CrawlState, place: int) -> Iterable[int]:
        url_ids = state.link_targets[state.link_bounds[place] : state.link_bounds[place + 1]]
        return map(self._nodes.__getitem__, url_ids) if self._guesses or self.unlinked else url_ids

    def _linked_urls(self, state: CrawlState, page: int) -> Iterable[str]:
        if (record := int(self._rows["record"][page])) < 0:
            return state.guesses[~record][1].targets
        return map(self.urls.__getitem__, self._targets(state, record))

    def _add_records(self, state: CrawlState, until: int) -> None:
        bounds = state.link_bounds
        for place in range(self._records, until):
            url_id = state.order[place]
            node, record = self._nodes[url_id], state.rows[url_id]
            row, links = self._rows[node], bounds[place + 1] - bounds[place]
            self.turns += 1
            if links:
                row["record"] = self._rows["record"][row["alias"]] = place
                if series := int(row["series"]):
                    self._fetched_members.setdefault(series, node)
            if record is None or row["guessed"] == Outcome.PAGE.code:  # its guess has told all
                continue
            row["turn"], row["sampled"] = self.turns, record.pick == Pick.SAMPLE
            target_id = state.ids.get(record.redirect.target or "") if record.redirect else None
            if target_id is not None and state.parent[target_id] == url_id:
                self._rows["alias"][self._nodes[target_id]] = row["alias"]
            if links:
                row["links"] += links  # a page that is rendered late has a second row
                self._add_links(node, dict.fromkeys(self._targets(state, place)))
        self._records = until

    def _add_guess(self, state: CrawlState, guess: GuessRecord) -> None:
        self._guesses += 1
        self.turns += 1
        node = self._node(state, guess.url)
        row = self._rows[node]
        series = int(row["series"])
        if guess.outcome in _UNANSWERED or guess.status in _BUSY:
            self._refusals[series] += 1
            row["guessed"] = row["guessed"] or Outcome.LEFT_OUT.code
            return
        if guess.pick == Pick.ID:
            self.id_guesses[series][node] = guess
        if guess.pick == Pick.END:
            row["end"] = self._place_in_list(state, node, guess)
        if row["turn"] or row["end"]:
            return
        row["turn"], row["guessed"] = self.turns, guess.outcome.code
        row["record"] = ~(self._guesses - 1)
        row["sampled"], row["links"] = guess.pick != Pick.END, len(guess.targets)
        if not self._inlinks[node] and (first := self._first_members[series]) != NO_URL:
            row["groups"][ROUTE:] = self._rows["groups"][first, ROUTE:]
        if guess.targets:
            self._add_links(node, {self._node(state, url): None for url in guess.targets})
        if guess.pick == Pick.ID:  # it may lie between a pager's steps
            self._rows["step"][node] = 0

    def _place_in_list(self, state: CrawlState, node: int, guess: GuessRecord) -> int:
        """Past its end, a list answers with an error, a redirect, no entries, or a page again."""
        series, own = int(self._rows["series"][node]), spell(guess.url)
        if guess.outcome is not Outcome.PAGE or (full_page := self._full_page(series)) is None:
            return PAST
        full = {
            url
            for url in self._linked_urls(state, full_page)
            if self._rows["series"][self._node(state, url)] != series
        }
        spelled = {url: spell(url) for url in set(guess.targets) - full}
        pager = {url for url, spelling in spelled.items() if spelling.series == own.series}
        entries = set(guess.targets) - pager
        # One of the links that it lacks may be that to the list's unnumbered first page.
        if len(entries - full) < _FEWEST_ENTRIES * min(len(full - entries) - 1, _FULL_PAGE):
            return PAST
        if not any(spelled[url].number > own.number for url in pager):
            return LAST_OR_PAST
        other, other_entries = self._last_guesses.get(series, (node, set()))
        if entries == other_entries and entries - full:
            self._rows["end"][other] = LAST_OR_PAST
            return LAST_OR_PAST
        self._last_guesses[series] = node, entries
        return INSIDE

    def _add_links(self, source: int, distinct: dict[int, None]) -> None:
        rows = self._rows
        page = int(rows["alias"][source])
        if rows["number"][page] != NO_NUMBER:
            self._note_steps(page, np.fromiter(distinct, np.intp, len(distinct)))
        distinct.pop(source, None)
        if rows["referrers"].item(page, 0) in distinct:
            rows["links_back"][page] = True
        for ancestor in self._ancestors(page):
            distinct.pop(ancestor, None)
        targets = np.fromiter(distinct, np.intp, len(distinct))
        before = self._inlinks[targets]
        self._inlinks[targets] = before + 1
        is_rare = before < REFERRERS
        targets, before = targets[is_rare], before[is_rare]
        if len(targets):
            rows["referrers"][targets, before] = page
            if len(new := targets[before == 0]):
                self._add_finds(page, new)

    def _note_steps(self, page: int, targets: Ids) -> None:
        row, rows = self._rows[page], self._rows
        steps = (rows["number"][targets[rows["series"][targets] == row["series"]]]).tolist()
        if steps:
            number = int(row["number"])
            row["step"] = min((other for other in steps if other > number), default=number) - number
            row["steps_back"] = min(steps) < number

    def _ancestors(self, page: int) -> list[int]:
        """The pages that led to it, or to its series. A link back to one is no second sighting."""
        referrers, series = self._rows["referrers"][:, 0], self._rows["series"]
        found = []
        for node in {page, self._first_members.item(series.item(page))}:
            for _ in range(_ANCESTORS + 1):
                if node == NO_URL:
                    break
                found.append(node)
                referrer, own = referrers.item(node), series.item(node)
                # However far into a list a page lies, its way in was by the first member.
                if own and (referrer == NO_URL or series.item(referrer) == own):
                    found += [referrer, node := self._first_members.item(own)]
                    referrer = NO_URL if node == NO_URL else referrers.item(node)
                node = referrer
        return found

    def _add_finds(self, page: int, new: Ids) -> None:
        rows, row, groups = self._rows, self._rows[page], self._rows["groups"]
        here, sections = int(groups[page, SECTION]), groups[new, SECTION].tolist()
        examples = dict(zip(sections, new.tolist(), strict=True))
        number, by_section = int(row["number"]), {}
        for section, siblings in Counter(sections).items():
            example = examples[section]
            run = int(row["run"]) + 1 if groups[example, SHAPE] == groups[page, SHAPE] else 0
            entered_from = int(row["entered_from"]) if run else page
            entry = int(groups[entered_from, SECTION])
            depth = run if run < DEPTHS else DEPTHS + int(2 * math.log2(run / DEPTHS))
            by_section[section] = (
                self._groups[hash((ROUTE, here, section))],
                self._groups[hash((SIBLINGS, page, section))],
                self._groups[hash((STAGE, entry, section, depth))],
                siblings,
                run,
                entered_from,
                self._is_part_of(example, page) or 9 < number == rows["number"][example],
            )
        placed = np.array([by_section[section] for section in sections])
        groups[new, ROUTE:] = placed[:, :3]
        for name, column in zip(_PLACED, placed[:, 3:].T, strict=True):
            rows[name][new] = column
        row["finds"] += len(new)
        series = rows["series"][new]
        is_first = (self._first_members[series] == NO_URL) & (series > 0)
        self._first_members[series[is_first][::-1]] = new[is_first][::-1]
