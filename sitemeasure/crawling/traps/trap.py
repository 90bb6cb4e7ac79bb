"""A family that has no end: judging each of its pages once, and cutting the empty ones."""

from collections.abc import Callable, Iterator

from analysis.feed.records import WARC_NAME, Outcome, VerdictRecord
from analysis.feed.warc import read_page
from sitemeasure.crawling.journal import Journal
from sitemeasure.crawling.traps import cutting
from sitemeasure.crawling.traps.families import Family, Kind
from sitemeasure.crawling.traps.novelty import Contents, Novelty

_PAGES_AT_ONCE = 300


class Trap:
    def __init__(
        self, family: Family, novelty: Novelty, journal: Journal, keeps: Callable[[str], bool]
    ) -> None:
        self._family, self._novelty, self._keeps = family, novelty, keeps
        self._journal, self._state = journal, journal.state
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
        novel, verdicts = [], judge_pages(self._novelty, places, self._journal)
        for place, is_novel in zip(places, verdicts, strict=True):
            url_id = state.order[place]
            self._empty_in_a_row = 0 if is_novel else self._empty_in_a_row + 1
            if is_novel:
                novel.append(url_id)
            elif self._may_cut(url_id):
                self._empty.add(url_id)
        cutting.drop_ancestors(state, novel, self._empty)

    async def cut(self) -> None:
        state, family = self._state, self._family
        empty = {url_id for url_id in self._empty if state.outcomes[url_id] == Outcome.PAGE.code}
        self._empty, self._urls_at_cut = set(), len(state.urls)
        doomed = filter(self._may_cut, cutting.urls_to_cut(state, empty, self._is_inside))
        if urls := tuple(state.urls[url_id] for url_id in doomed):
            verdict = VerdictRecord(Outcome.TRAP, family.pattern, family.kind.value, urls)
            await self._journal.store(verdict)

    def _is_inside(self, url_id: int) -> bool:
        return self._novelty.concerns(self._state.urls[url_id])

    def _may_cut(self, url_id: int) -> bool:
        state, url = self._state, self._state.urls[url_id]
        is_vouched_for = url_id < len(state.starts) or state.listed[url_id] or self._keeps(url)
        return not is_vouched_for and self._family.may_cut(url)


def judge_pages(novelty: Novelty, places: list[int], journal: Journal) -> Iterator[bool]:
    """Whether the pages at these places in the log are novel.

    They come back from the WARC file, so the crawl holds none, and resumes alike.
    """
    state = journal.state
    with (journal.writer.path / WARC_NAME).open("rb") as warc:

        def contents(place: int) -> Contents:
            row = state.rows[state.order[place]]
            assert row
            ids = state.link_targets[state.link_bounds[place] : state.link_bounds[place + 1]]
            return Contents.of(row.url, *read_page(warc, row), [state.urls[each] for each in ids])

        for first in range(0, len(places), _PAGES_AT_ONCE):
            yield from novelty.are_novel([*map(contents, places[first : first + _PAGES_AT_ONCE])])
