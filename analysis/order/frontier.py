"""Which URL to fetch next: mostly the one that promises most new URLs, and some for the sample."""

import math

import numpy as np

from analysis.feed.records import Outcome
from analysis.feed.state import CrawlState
from analysis.order.hubs import Tally, promise
from analysis.order.survey import Question, Survey
from analysis.size.catalog import SECTION, Catalog, Pick
from analysis.size.estimator import FEWEST_PAGES
from analysis.size.model import Model, load_model
from analysis.size.pooling import Ids
from analysis.size.progress import ContentChances, count_checkpoints, count_requests, latest_measure
from analysis.size.sample import Sample

SAMPLE_EVERY = 5
_DRAWS = 8
_SHORTLIST = 96  # the best of one batch's candidates stand again, beside as many drawn at random
_MOST_OWED = 4  # requests that the survey may make up for, after it had nothing to ask


class Frontier:
    """Hands out each waiting URL once."""

    # A crawl that is to fetch everything gains nothing from ranking, unless it is stopped early.
    # After so many rows it draws at random, which costs next to nothing and is a sample too.
    _ranked_rows: float = 400
    _tally_growth = 6  # a new tally once the rows have grown by one part in so many

    def __init__(self, state: CrawlState, seed: int, model: Model | None = None) -> None:
        self._state, self._rng = state, np.random.default_rng(seed)
        self._weights = (model or load_model()).order
        self._handed_out = bytearray()  # by URL id
        self._ranked = 0  # how many URLs have stood for the shortlist
        self._shortlist: Ids = np.zeros(0, np.intp)
        self._in_flight: list[int] = []
        self._batch: list[tuple[int, Pick]] = []
        self._picks = self._tally_due = 0

    def pop(self) -> tuple[int, str] | None:
        """The next URL's id and why it was picked, or None while no URL is waiting."""
        while self._batch or self._pick_batch():
            url_id, pick = self._batch.pop()
            if not self._state.outcomes[url_id]:
                return url_id, pick
        return None

    def take(self, url_id: int) -> bool:
        """Hand out this URL, unless it has been already."""
        self._handed_out.extend(bytes(len(self._state.urls) - len(self._handed_out)))
        is_free = not (self._state.outcomes[url_id] or self._handed_out[url_id])
        self._handed_out[url_id] = True
        return is_free

    def _samples_among(self, picks: int) -> int:
        return (self._picks + picks) // SAMPLE_EVERY - self._picks // SAMPLE_EVERY

    def _pick_batch(self) -> bool:
        state = self._state
        self._handed_out.extend(bytes(len(state.urls) - len(self._handed_out)))
        taken = np.frombuffer(state.outcomes, np.uint8) | np.frombuffer(self._handed_out, np.uint8)
        waiting = np.flatnonzero(taken == 0)
        if not len(waiting):
            return False
        if len(state.order) >= self._ranked_rows:
            drawn = self._rng.choice(
                waiting, min(len(waiting), 16 + len(waiting) // 4), replace=False
            )
            return self._hand_out(dict.fromkeys(drawn.tolist(), Pick.SAMPLE))
        self._refresh_tally()
        size = min(self._batch_size(), len(waiting))
        samples = self._samples_among(size)
        picks = dict.fromkeys(self._draw(waiting, samples), Pick.SAMPLE)
        self._shortlist = np.append(self._shortlist, np.arange(self._ranked, len(state.urls)))
        self._ranked = len(state.urls)
        if size > samples:
            drawn = waiting[self._rng.integers(len(waiting), size=_SHORTLIST + 4 * size)]
            candidates = np.union1d(self._shortlist, drawn)
            self._shortlist = self._rank(candidates[taken[candidates] == 0])[: _SHORTLIST + size]
            picks = dict.fromkeys(self._shortlist[: size - samples].tolist(), Pick.HUB) | picks
        self._picks += size
        self._in_flight += picks
        return self._hand_out(picks)

    def _hand_out(self, picks: dict[int, Pick]) -> bool:
        for url_id in picks:
            self._handed_out[url_id] = True
        self._batch = list(picks.items())[::-1]
        return True

    def _refresh_tally(self) -> None:
        """A tally takes time in proportion to the crawl, so it grows rarer as the crawl grows."""
        turns = len(self._state.order)
        if turns >= self._tally_due:
            self._tally = Tally(Sample(self._state))
            self._tally_due = (
                turns + 1 + turns // self._tally_growth + len(self._state.urls) // 2000
            )

    def _batch_size(self) -> int:
        """Small batches react sooner, which matters early on; large ones cost less."""
        outcomes, turns = self._state.outcomes, len(self._state.order)
        self._in_flight = [url_id for url_id in self._in_flight if not outcomes[url_id]]
        return max(1, len(self._in_flight) // 2, math.isqrt(turns) // 6, turns // 200)

    def _draw(self, waiting: Ids, count: int) -> list[int]:
        """Of a few URLs drawn at random, the one whose section is least explored."""
        if not count:
            return []
        catalog, drawn = Catalog.of(self._state), self._rng.choice(waiting, (count, _DRAWS))
        need = self._tally.neglect(catalog.rows["groups"][catalog.nodes(drawn), SECTION])
        return list(drawn[np.arange(count), need.argmax(axis=1)].tolist())

    def _rank(self, url_ids: Ids) -> Ids:
        scores = promise(self._tally.describe(self._state, url_ids), self._weights)
        catalog = Catalog.of(self._state)
        nodes = catalog.nodes(url_ids)
        ends_a_redirect = catalog.rows["alias"][nodes] != nodes
        return url_ids[np.argsort(np.where(ends_a_redirect, -np.inf, -scores), kind="stable")]


class SurveyFrontier(Frontier):
    """For a crawl that stops early: a survey draws the sample, and may guess URLs."""

    _ranked_rows = math.inf
    _tally_growth = 12

    def __init__(
        self,
        state: CrawlState,
        seed: int,
        model: Model | None = None,
        *,
        content: ContentChances = lambda: None,
        most_guesses: float = math.inf,
    ) -> None:
        """With `content`, the survey narrows the interval of the content pages."""
        super().__init__(state, seed, model)
        self._survey, self._content = Survey(state, self._rng), content
        self._most_guesses = most_guesses
        self._guessed = {guess.url for _, guess in state.guesses}
        self._question: tuple[int, Pick] | None = None
        self._owed, self._planned_at, self._is_dry = 0.0, -1, False

    def guess(self) -> Question | None:
        """A URL that the state does not know, if it is a guess's turn. Ask before each `pop`."""
        # Guesses alone must not keep a crawl going.
        if self._question or self._is_dry:
            return None
        self._refresh_plan()
        self._owed = min(self._owed + self._survey.share, _MOST_OWED)
        while self._owed >= 1 and (question := self._survey.ask()):
            url_id = self._state.ids.get(question.url)
            may_guess = (
                question.url not in self._guessed and len(self._guessed) < self._most_guesses
            )
            if url_id is None and may_guess:
                self._guessed.add(question.url)
                self._owed -= 1
                return question
            if url_id is not None and self.take(url_id):
                self._question = url_id, question.pick
                self._owed -= 1
                break
        return None

    def pop(self) -> tuple[int, str] | None:
        question, self._question = self._question, None
        pick = question or super().pop()
        self._is_dry = pick is None
        return pick

    def _samples_among(self, picks: int) -> int:
        """None, once there are pages enough for the survey to draw them."""
        is_early = self._state.count(Outcome.PAGE) < FEWEST_PAGES
        return super()._samples_among(picks) if is_early else 0

    def _refresh_plan(self) -> None:
        state = self._state
        if (checkpoints := count_checkpoints(state)) != self._planned_at:
            self._planned_at = checkpoints
            if (measure := latest_measure(state, self._content)) and len(
                measure.projection.sample.waiting
            ):
                self._survey.plan(measure, count_requests(state))
