"""Watching for families of URLs that feed themselves, and deciding which are traps."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field

from analysis.feed.records import Outcome
from analysis.feed.state import NO_URL
from sitemeasure.crawling.journal import Journal
from sitemeasure.crawling.probes import Prober
from sitemeasure.crawling.traps import endlessness
from sitemeasure.crawling.traps.families import Family, Kind, family_of
from sitemeasure.crawling.traps.novelty import Novelty
from sitemeasure.crawling.traps.trap import Trap, judge_pages

_GENERATIONS = 3  # a month may lead to a day, and that to the next month
# How many empty pages make a trap. It takes more where a probe shows less.
_EMPTY_PAGES = {Kind.COUNTING: 50, Kind.GROWING: 12, Kind.COMBINING: 200, Kind.MINTING: 200}


@dataclass
class Suspect:
    review_at: int
    members: list[int] = field(default_factory=list)  # by their place in the log
    trap: Trap | None = None


class TrapGuard:
    def __init__(
        self,
        journal: Journal,
        prober: Prober,
        keeps: Callable[[str], bool],
        visits_ended: Callable[[], Awaitable[None]],
    ) -> None:
        self._journal, self._state, self._prober = journal, journal.state, prober
        self._keeps, self._visits_ended = keeps, visits_ended
        self._suspects: dict[Family, Suspect] = {}
        self._watched = 0  # how far along the log
        self._cut_back: dict[Family, Trap] = {}
        self._held: list[int] = []

    def admits(self, url_id: int) -> bool:
        """What a cut trap adds waits for its next review, or it would outgrow the cuts."""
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
            await trap.cut()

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
                await trap.cut()

    async def _convict(self, family: Family, sample: list[int]) -> Trap | None:
        state, prober = self._state, self._prober
        members = [state.urls[state.order[place]] for place in sample]
        if family.kind is Kind.COUNTING:
            if not (blanks := await endlessness.made_up_pages(family, members, prober)):
                return None
        else:
            last = state.rows[state.order[sample[-1]]]
            assert last
            novelty = Novelty(family, blanks := await endlessness.revisits(last, prober))
            empty = len(sample) - sum(judge_pages(novelty, sample, self._journal))
            if empty < _EMPTY_PAGES[family.kind]:
                return None
            kind, words = family.kind, novelty.echoed
            if not await endlessness.seems_endless(kind, members, state.urls, words, prober):
                return None
        return Trap(family, Novelty(family, blanks), self._journal, self._keeps)

    def _ancestors(self, url_id: int) -> list[str]:
        found: list[str] = []
        while len(found) < _GENERATIONS and (url_id := self._state.parent[url_id]) != NO_URL:
            found.append(self._state.urls[url_id])
        return found
