"""Which URL to fetch next: mostly the one that promises most new URLs, and some typical ones."""

import math

import numpy as np

from analysis.feed.records import Outcome
from analysis.feed.state import CrawlState
from analysis.order.figures import Tally, promise
from analysis.size.catalog import SECTION, SURVEY, Catalog, Ids
from analysis.size.model import Model, load_model

HUB = "hub"
SURVEY_EVERY = 5
_SURVEY_DRAWS = 8
_SHORTLIST = 96  # the best of one batch's candidates stand again, beside as many drawn at random


class Frontier:
    """Hands out each waiting URL once."""

    def __init__(self, state: CrawlState, seed: int, model: Model | None = None) -> None:
        self._state, self._rng = state, np.random.default_rng(seed)
        self._network = (model or load_model()).order
        self._handed_out = bytearray()  # by URL id
        self._in_flight: list[int] = []
        self._batch: list[tuple[int, str]] = []
        self._picks = 0
        self._tally_due = 0
        self._shortlist: Ids = np.zeros(0, np.intp)

    def pop(self) -> tuple[int, str] | None:
        """The next URL's id and why it was picked, or None while no URL is waiting."""
        while self._batch or self._pick_batch():
            url_id, pick = self._batch.pop()
            if self._state.outcomes[url_id] == Outcome.WAITING.code:
                return url_id, pick
        return None

    def _pick_batch(self) -> bool:
        state = self._state
        new = np.arange(len(self._handed_out), len(state.urls))
        self._handed_out.extend(bytes(len(new)))
        taken = np.frombuffer(state.outcomes, np.uint8) | np.frombuffer(self._handed_out, np.uint8)
        waiting = np.flatnonzero(taken == 0)
        if not len(waiting):
            return False
        self._refresh_tally()
        size = min(self._batch_size(), len(waiting))
        surveys = (self._picks + size) // SURVEY_EVERY - self._picks // SURVEY_EVERY
        picks = dict.fromkeys(self._survey(waiting, surveys), SURVEY)
        self._shortlist = np.concatenate([self._shortlist, new])
        if size > surveys:
            drawn = waiting[self._rng.integers(len(waiting), size=_SHORTLIST + 4 * size)]
            candidates = np.union1d(self._shortlist, drawn)
            self._shortlist = self._rank(candidates[taken[candidates] == 0])[: _SHORTLIST + size]
            picks = dict.fromkeys(self._shortlist[: size - surveys].tolist(), HUB) | picks
        for url_id in picks:
            self._handed_out[url_id] = True
        self._picks += size
        self._in_flight += picks
        self._batch = list(picks.items())[::-1]
        return True

    def _refresh_tally(self) -> None:
        """A tally takes time in proportion to the crawl, so it grows rarer as the crawl grows."""
        turns = len(self._state.order)
        if turns >= self._tally_due:
            self._tally = Tally.of(self._state)
            self._tally_due = turns + 1 + turns // 20 + len(self._state.urls) // 2000

    def _batch_size(self) -> int:
        """Small batches react sooner, which matters early on; large ones cost less."""
        status = self._state.outcomes
        self._in_flight = [url_id for url_id in self._in_flight if not status[url_id]]
        return max(1, len(self._in_flight) // 2, math.isqrt(len(self._state.order)) // 6)

    def _survey(self, waiting: Ids, count: int) -> list[int]:
        """Of a few URLs drawn at random, the one whose section is least explored."""
        if not count:
            return []
        drawn = self._rng.choice(waiting, (count, _SURVEY_DRAWS))
        need = self._tally.neglect(Catalog.of(self._state).rows["groups"][drawn, SECTION])
        return list(drawn[np.arange(count), need.argmax(axis=1)].tolist())

    def _rank(self, ids: Ids) -> Ids:
        scores = promise(self._tally.describe(self._state, ids), self._network)
        ends_a_redirect = Catalog.of(self._state).rows["origin"][ids] != ids
        return ids[np.argsort(np.where(ends_a_redirect, -np.inf, -scores), kind="stable")]
