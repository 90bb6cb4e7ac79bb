"""The content pages of a crawl: those that it fetched, and the chances of the URLs that wait."""

from dataclasses import dataclass
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from analysis.content import addresses
from analysis.content.families import Families
from analysis.content.variants import Reason, find_variants
from analysis.feed.graph import Ids, LinkGraph
from analysis.feed.records import Outcome
from analysis.feed.state import NO_URL, CrawlState
from analysis.web.urls import past_origin

Mask = NDArray[np.bool_]

# How far a URL lies from the content: the fewest variants on a way from a content page to it.
NEAR, BEHIND_A_VARIANT, FAR = range(3)
# How many variants, and no content page, show a family to be barren.
_PROOF_IF_NEAR = 8
_PROOF_IF_FOLDER = 30  # a folder's pages have less in common than the tools that every page has
_FEW_FAMILIES = 3
_UNASKED = (Outcome.WAITING, Outcome.LEFT_OUT, Outcome.SKIPPED)
# A family is nearly always all content or none, so its first page outweighs the prior.
_PRIOR_PAGES = 0.2

_latest: "WeakKeyDictionary[CrawlState, Content]" = WeakKeyDictionary()


def find_content(state: CrawlState) -> "Content":
    """The answer for the state as it stands. It is kept until the state changes."""
    latest = _latest.get(state)
    if latest is None or latest.version != _version(state):
        latest = _latest[state] = Content(state)
    return latest


def is_software_link(state: CrawlState, source: int, target: int) -> bool:
    """Whether a link is one that the software gives every page, such as to its talk page."""
    url = state.urls[target]
    is_command = "?" in url or ":" in past_origin(url)
    return is_command and source != NO_URL and addresses.is_tool_of(url, state.urls[source])


@dataclass(frozen=True)
class Yields:
    """What each family of URLs has given so far. All but `family` are by family."""

    family: NDArray[np.intp]  # by URL id
    keys: NDArray[np.int64]  # sorted
    content: NDArray[np.intp]
    misses: NDArray[np.intp]  # variants, and other answers of no use to anyone
    # The misses that show it to be barren, where content pages link to it.
    proof: NDArray[np.float64]
    leads: NDArray[np.intp]  # its variants that led to content which no content page links to


class Content:
    """Arrays by URL id."""

    def __init__(self, state: CrawlState) -> None:
        self.version = _version(state)
        self._outcomes = np.array(state.outcomes, np.uint8)
        self.reason = np.zeros(len(state.urls), np.uint8)  # a `Reason`
        # Of a variant: its content page, if one can be named. That may still be waiting.
        self.variant_of: Ids = np.full(len(state.urls), NO_URL, np.int32)
        if variants := find_variants(state):
            ids = list(variants)
            self.reason[ids], self.variant_of[ids] = np.array(list(variants.values())).T
        self.is_variant: Mask = self.reason > 0
        self.is_content: Mask = np.equal(self._outcomes, Outcome.PAGE.code) & ~self.is_variant
        # That it is a content page if it is a page: 0 or 1 once it is fetched.
        self.chance = np.where(self._outcomes == Outcome.WAITING.code, 1.0, self.is_content)
        # Of a waiting URL: how many more misses its family may give before the URL is skipped.
        self.tries = np.full(len(state.urls), np.inf)
        self.yields: Yields | None = None  # None while there is no variant
        if variants:
            self._foresee(state)

    @property
    def count(self) -> int:
        return int(self.is_content.sum())

    def _foresee(self, state: CrawlState) -> None:
        graph = LinkGraph.of(state)
        has_query = np.array(["?" in url for url in state.urls])
        distance = self._distances(state, graph)
        yields = self.yields = self._tally(state, graph, has_query & (distance != NEAR))
        family, waiting = yields.family, self._outcomes == Outcome.WAITING.code

        self.tries = self._tries(state, yields, distance, has_query)

        # chance = (content + k * prior) / (content + misses + k), where the prior is the share
        # of content among the families that lie as far off and have a query or not.
        kind = 2 * distance + has_query
        is_judged = self.is_content | self.is_variant
        judged = np.bincount(family[is_judged], minlength=len(yields.keys))
        weight = 1 / judged[family[is_judged]]
        good = np.bincount(kind[is_judged], weight * self.is_content[is_judged], minlength=6)
        seen = np.bincount(kind[is_judged], weight, minlength=6)
        prior = ((good + np.array([1, 0.5, 0.2, 0.05, 0.2, 0])) / (seen + 1))[kind]
        chance = (yields.content[family] + _PRIOR_PAGES * prior) / (judged[family] + _PRIOR_PAGES)
        self.chance[waiting] = np.where(self.tries > 0, chance, 0)[waiting]

    def _tries(
        self, state: CrawlState, yields: Yields, distance: NDArray[np.int8], has_query: Mask
    ) -> NDArray[np.float64]:
        family, waiting = yields.family, self._outcomes == Outcome.WAITING.code
        proof, misses = yields.proof[family], yields.misses[family]
        is_untried = np.bincount(family[~waiting], minlength=len(yields.keys))[family] == 0
        proof[is_untried & has_query] = _PROOF_IF_NEAR
        proof[np.isfinite(proof) & (distance != NEAR)] = 1
        proof[is_untried & has_query & (distance == FAR)] = 0
        tries: NDArray[np.float64] = proof + _PROOF_IF_NEAR * yields.leads[family] - misses
        tries[(yields.content[family] > 0) | np.array(state.listed, bool) | ~waiting] = np.inf
        tries[state.starts] = np.inf
        tries[self.variant_of[self.variant_of != NO_URL]] = np.inf
        # The further pages of a noindex list may be the only way to older posts.
        for url_id in np.flatnonzero(np.isfinite(tries)).tolist():
            first = state.ids.get(addresses.first_page(state.urls[url_id]) or "")
            if first is not None and distance[first] == NEAR and not self._is_view(first):
                tries[url_id] = np.inf
        return tries

    def _is_view(self, url_id: int) -> bool:
        return bool(self.variant_of[url_id] != NO_URL)

    def _tally(self, state: CrawlState, graph: LinkGraph, is_remote_query: Mask) -> Yields:
        families = Families.of(state)
        keys, family = np.unique(families.regroup(), return_inverse=True)
        parent = np.array(state.parent)

        def count(chosen: Mask | NDArray[np.intp]) -> NDArray[np.intp]:
            return np.bincount(family[chosen], minlength=len(keys))

        content = count(self.is_content)
        is_answered = ~np.isin(self._outcomes, [each.code for each in _UNASKED])
        is_fruitless = is_remote_query & is_answered & (self._outcomes != Outcome.REDIRECT.code)
        is_dead = np.isin(self._outcomes, [Outcome.SOFT_404.code, Outcome.BROKEN.code])
        is_miss = self.is_variant | is_fruitless | is_dead
        proof = np.full(len(keys), np.inf)
        for url_id in np.flatnonzero(is_miss & (content[family] == 0)).tolist():
            needed = self._proof_by(state, url_id, is_fruitless=is_fruitless[url_id])
            is_miss[url_id] = needed < np.inf
            proof[family[url_id]] = min(proof[family[url_id]], needed)
        misses = count(is_miss)
        # A family that gives documents or redirects is worth its requests.
        proof[count(is_answered & ~is_miss & ~is_dead) > misses] = np.inf

        # Parameters that gave nothing in several families need one miss only in the next.
        query = np.zeros(len(keys), np.int64)
        query[family] = families.query_names
        _, kin = np.unique(query, return_inverse=True)
        is_idle = (np.bincount(kin, content) == 0) & (np.bincount(kin, misses > 0) >= _FEW_FAMILIES)
        is_idle &= np.bincount(kin, misses) >= _PROOF_IF_NEAR
        proof[is_idle[kin] & (query != 0) & np.isfinite(proof)] = 1

        is_linked = np.array(state.listed, bool)
        from_content = self.is_content[graph.sources] & (graph.sources != graph.targets)
        is_linked[graph.targets[from_content]] = True
        finders = np.unique(parent[self.is_content & ~is_linked & (parent != NO_URL)])
        leads = count(finders[self.is_variant[finders]])
        return Yields(family, keys, content, misses, proof, leads)

    def _proof_by(self, state: CrawlState, url_id: int, *, is_fruitless: bool) -> float:
        """How many misses like this one show a family to be barren."""
        url, parent, reason = state.urls[url_id], state.parent[url_id], self.reason[url_id]
        is_tool = parent != NO_URL and addresses.is_tool_of(url, state.urls[parent])
        is_declared = reason in (Reason.CANONICAL, Reason.NOINDEX)
        if not reason:  # an editor's dead links are each worth a request
            is_useless = is_fruitless or is_software_link(state, parent, url_id)
            return _PROOF_IF_NEAR if is_useless else np.inf
        if addresses.names_a_language(url) and reason != Reason.NOINDEX:
            return np.inf  # a few of its pages may be translated
        if "?" in url or is_tool:
            return _PROOF_IF_NEAR
        # A folder of undeclared copies is a mirror, and may hold more than its source.
        return _PROOF_IF_FOLDER if is_declared or addresses.names_a_view(url) else np.inf

    def _distances(self, state: CrawlState, graph: LinkGraph) -> NDArray[np.int8]:
        near = np.array(state.listed, bool) | self.is_content
        near[graph.starts] = True
        near[graph.final[near]] = True
        near[graph.targets[self.is_content[graph.sources]]] = True
        distance = np.full(len(near), FAR, np.int8)
        distance[graph.targets[near[graph.sources]]] = BEHIND_A_VARIANT
        distance[near] = NEAR
        return distance


def _version(state: CrawlState) -> tuple[int, ...]:
    return len(state.order), len(state.urls), len(state.verdicts), state.count(Outcome.WAITING)
