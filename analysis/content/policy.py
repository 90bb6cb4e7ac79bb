"""Spending no requests on families of URLs that give only variants."""

from collections import Counter, defaultdict, deque
from collections.abc import Callable

import numpy as np

from analysis.content.families import Families, pattern_of
from analysis.content.pages import find_content
from analysis.feed.records import Outcome, VerdictRecord
from analysis.feed.state import CrawlState

Pick = tuple[int, str | None]  # a URL's id, and why the frontier chose it

_REASON = "its family gave only variants"

# Barren families get one request in this many, and a few more once nothing else waits.
_SAMPLE_EVERY = 25
_LAST_SAMPLES = 20
# Screens are rich in links, so a frontier would spend a short crawl on them. Content goes first.
_TRIALS_PER_REQUEST = 0.25
_MOST_CREDIT = 16


def take_back_skips(state: CrawlState) -> VerdictRecord:
    """The record with which every skipped URL waits again."""
    urls = tuple(row.url for row in state.rows_with(Outcome.SKIPPED))
    return VerdictRecord(Outcome.WAITING, "*", "all URLs were asked for", urls)


class VariantGuard:
    """Holds back the URLs of barren families, and lets them go if a sample proves it wrong.

    Take each URL from `pick`. When that gives none and no request is in flight, ask `has_more`.
    If there is no more, the crawl is over: store the `verdicts`.
    """

    def __init__(self, state: CrawlState, keeps: Callable[[str], bool] = lambda _: False) -> None:
        self._state, self._keeps = state, keeps
        self._held: list[Pick] = []  # of barren families
        self._doubtful: deque[Pick] = deque()  # of families that have yet to give content
        self._sample: deque[int] = deque()
        self._samples = 0
        self._credit: float = _MOST_CREDIT  # the trials that may go ahead of content
        self._on_trial: list[int] = []  # requested from families with no content so far
        self._review()

    def pick(self, pop: Callable[[], Pick | None]) -> Pick | None:
        """The next URL to request. `pop` gives the frontier's."""
        if len(self._state.order) >= self._review_due:
            self._review()
            self._draw_sample(len(self._state.order) // _SAMPLE_EVERY)
        while self._sample:
            if self._is_waiting(url_id := self._sample.popleft()):
                return url_id, None
        if self._credit > 0 and (trial := self._next_trial()):
            return trial
        while pick := pop():
            if self._family_and_tries(pick[0])[1] == np.inf:
                self._credit = min(self._credit + _TRIALS_PER_REQUEST, _MOST_CREDIT)
                return pick
            self._doubtful.append(pick)
            if self._credit > 0 and (trial := self._next_trial()):
                return trial
        return self._next_trial()

    def has_more(self) -> bool:
        if self._held:
            self._on_trial.clear()
            self._review()
        if not self._doubtful:
            self._draw_sample(len(self._state.order) // _SAMPLE_EVERY + _LAST_SAMPLES)
        return bool(self._doubtful or self._sample)

    def verdicts(self) -> list[VerdictRecord]:
        """One for each family that stays skipped."""
        found = []
        for members in self._held_families().values():
            urls = tuple(self._state.urls[url_id] for url_id in members)
            found.append(VerdictRecord(Outcome.SKIPPED, pattern_of(urls), _REASON, urls))
        return found

    def _review(self) -> None:
        """A review takes time in proportion to the crawl, so it grows rarer as the crawl grows."""
        turns = len(self._state.order)
        self._review_due = turns + 1 + turns // (10 if turns < 1000 else 3)
        self._outlook = find_content(self._state).outlook
        self._on_trial = list(filter(self._is_waiting, self._on_trial))
        self._tried = Counter(self._family_and_tries(url_id)[0] for url_id in self._on_trial)
        held, self._held = self._held, []
        for pick in held:
            if self._is_waiting(pick[0]):
                _, tries = self._family_and_tries(pick[0])
                (self._doubtful if tries > 0 else self._held).append(pick)

    def _is_waiting(self, url_id: int) -> bool:
        return self._state.outcomes[url_id] == Outcome.WAITING.code

    def _next_trial(self) -> Pick | None:
        """The next doubtful URL whose family has tries left. The others on the way are held."""
        while self._doubtful:
            url_id = (pick := self._doubtful.popleft())[0]
            if not self._is_waiting(url_id):
                continue
            family, tries = self._family_and_tries(url_id)
            if self._tried[family] >= tries:
                self._held.append(pick)
                continue
            if tries < np.inf:
                self._tried[family] += 1
                self._on_trial.append(url_id)
                self._credit = max(self._credit - 1, 0)
            return pick
        return None

    def _family_and_tries(self, url_id: int) -> tuple[int, float]:
        """The URL's family, and how many more misses that may give before the URL is held."""
        if not (outlook := self._outlook) or self._keeps(self._state.urls[url_id]):
            return -1, np.inf
        if url_id < len(outlook.family):
            return outlook.family[url_id], outlook.tries[url_id]
        # Found since the last review. If in any doubt, it waits for the next.
        url = self._state.urls[url_id]
        key = Families.of(self._state).family_of(url)
        family = min(int(np.searchsorted(outlook.keys, key)), len(outlook.keys) - 1)
        if outlook.keys[family] != key:
            return family, 0 if "?" in url else np.inf
        is_doubtful = "?" in url or outlook.misses[family]
        return family, 0 if is_doubtful and not outlook.content[family] else np.inf

    def _draw_sample(self, allowed: int) -> None:
        """Up to `allowed` in the whole run, from the families of which least has been seen."""
        if (spare := allowed - self._samples) <= 0 or not (outlook := self._outlook):
            return
        shares_seen = [
            ((outlook.misses[family] + turn) / len(members), url_id)
            for family, members in self._held_families().items()
            for turn, url_id in enumerate(members[:: max(1, len(members) // spare)][:spare], 1)
        ]
        sample = [url_id for _, url_id in sorted(shares_seen)[:spare]]
        self._samples += len(sample)
        self._sample.extend(sample)
        drawn = set(sample)
        self._held = [pick for pick in self._held if pick[0] not in drawn]

    def _held_families(self) -> dict[int, list[int]]:
        families = defaultdict(list)
        for url_id, _ in self._held:
            families[self._family_and_tries(url_id)[0]].append(url_id)
        return families
