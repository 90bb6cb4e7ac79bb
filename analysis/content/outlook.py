"""What each family of URLs has given so far, and so what its waiting URLs are worth.

A *miss* is a variant, or another answer of no use to anyone, such as the unwritten talk page that
every article links to. A family with enough misses and no content page is *barren*.
"""

from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from analysis.content import addresses
from analysis.content.families import Families
from analysis.content.variants import Reason
from analysis.feed.graph import Ids, LinkGraph
from analysis.feed.records import Outcome
from analysis.feed.state import NO_URL, CrawlState

Mask = NDArray[np.bool_]
Floats = NDArray[np.float64]

# How far a URL lies from the content: the fewest variants on a way from a content page to it.
NEAR, BEHIND_A_VARIANT, FAR = range(3)
# The share of content among families not yet seen: by distance, without a query and with one.
# The last is for the tools that every page has.
_FIRST_GUESS = np.array([1, 0.5, 0.2, 0.05, 0.2, 0, 0.05])
# A family is nearly always all content or none, so its first page outweighs the prior.
_PRIOR_PAGES = 0.1

# The misses that show a family to be barren.
_PROOF = 8
_PROOF_IF_DECLARED_TOOL = 4  # one for every page, which the site itself calls a variant
_PROOF_IF_FOLDER = 30  # a folder's pages have less in common than the tools that every page has
# Of the families with the same parameters: after so many gave nothing, the next has one try, or,
# by its distance, none.
_FEW_FAMILIES = 3
_IDLE_KIN_TO_SKIP = np.array([30, 8, 0])
# A folder may mix hidden pages with content, and the crawl meets them in no random order.
_FOLDER_SAMPLE_EVERY = 4


class Outlook:
    def __init__(self, state: CrawlState, reason: NDArray[np.uint8], variant_of: Ids) -> None:
        graph, families = LinkGraph.of(state), Families.of(state)
        self._graph, self._reason, self._variant_of = graph, reason, variant_of
        self._is_variant = reason > 0
        self._is_content = graph.is_page & ~self._is_variant
        self._is_waiting = self._has(Outcome.WAITING)
        self._is_listed = np.array(state.listed, bool)
        self._has_query = np.array(["?" in url for url in state.urls])
        self._distance = self._distances()

        # The families' sorted keys, and by URL id the index of its family.
        self.keys, self.family = np.unique(families.regroup(), return_inverse=True)
        # By family.
        self.content = self._count(self._is_content)
        self.misses, proof, is_folder = self._count_misses(state)
        self._leads = self._count_leads(state)
        self._idle_kin = self._count_idle_kin(families)
        # By URL id, for those that wait: how many more misses its family may give before it is
        # skipped, and the chance that it is a content page.
        self.tries = self._tries(state, proof, is_folder)
        self.chance = np.where(self.tries > 0, self._chances(state), 0)

    def _has(self, *outcomes: Outcome) -> Mask:
        return np.isin(self._graph.outcomes, [outcome.code for outcome in outcomes])

    def _count(self, chosen: Mask | NDArray[np.intp]) -> NDArray[np.intp]:
        return np.bincount(self.family[chosen], minlength=len(self.keys))

    def _distances(self) -> NDArray[np.int8]:
        graph = self._graph
        near = self._is_listed | self._is_content
        near[graph.starts] = True
        near[graph.final[near]] = True
        near[graph.targets[self._is_content[graph.sources]]] = True
        distance = np.full(len(near), FAR, np.int8)
        distance[graph.targets[near[graph.sources]]] = BEHIND_A_VARIANT
        distance[near] = NEAR
        return distance

    def _count_misses(self, state: CrawlState) -> tuple[NDArray[np.intp], Floats, Mask]:
        """By family: its misses, how many make it barren, and whether it is a folder of pages."""
        is_answered = ~self._has(Outcome.WAITING, Outcome.LEFT_OUT, Outcome.SKIPPED)
        is_dead = self._has(Outcome.SOFT_404, Outcome.BROKEN)
        # Such as the feeds and exports that a screen offers.
        is_remote = self._has_query & (self._distance != NEAR) & ~self._has(Outcome.REDIRECT)
        is_miss = self._is_variant | is_dead | (is_remote & is_answered)
        is_tool = np.zeros(len(is_miss), bool)
        proof = np.full(len(self.keys), np.inf)
        for url_id in np.flatnonzero(is_miss & (self.content[self.family] == 0)).tolist():
            url, reason, parent = state.urls[url_id], self._reason[url_id], state.parent[url_id]
            source = state.urls[parent] if parent != NO_URL else None
            is_tool[url_id] = source is not None and addresses.is_tool_of(url, source)
            if reason:
                needed = _proof_by_variant(url, Reason(reason), is_tool=is_tool[url_id])
            elif is_remote[url_id] or (source and addresses.is_command_for(url, source)):
                needed = _PROOF
            else:  # an editor's dead links are each worth a request
                needed = np.inf
            is_miss[url_id] = needed < np.inf
            proof[self.family[url_id]] = min(proof[self.family[url_id]], needed)
        misses = self._count(is_miss)
        # A family that mostly gives documents or redirects is worth its requests.
        proof[self._count(is_answered & ~is_miss & ~is_dead) > misses] = np.inf
        return misses, proof, 2 * self._count(is_miss & self._is_variant & ~is_tool) > misses

    def _count_idle_kin(self, families: Families) -> NDArray[np.intp]:
        """By family: in how many families its parameters gave misses, if they gave nothing else."""
        names = np.zeros(len(self.keys), np.int64)
        names[self.family] = families.query_names
        _, kin = np.unique(names, return_inverse=True)
        is_idle = np.bincount(kin, self.content + self._leads) == 0
        is_idle &= np.bincount(kin, self.misses) >= _PROOF
        missed = np.bincount(kin, self.misses > 0).astype(np.intp)
        return np.where(is_idle[kin] & (names != 0), missed[kin], 0)

    def _tries(self, state: CrawlState, by_family: Floats, is_folder: Mask) -> Floats:
        family, distance, is_page = self.family, self._distance, self._graph.is_page
        proof, idle_kin = by_family[family], self._idle_kin[family]
        proof[np.isfinite(proof) & (idle_kin >= _FEW_FAMILIES)] = 1
        is_untried_query = self._has_query & (self._count(~self._is_waiting)[family] == 0)
        proof[is_untried_query] = _PROOF_IF_DECLARED_TOOL
        proof[np.isfinite(proof) & (distance != NEAR)] = 1
        # Filters combine into a family for each mix of their values, too many to try them all.
        proof[is_untried_query & (idle_kin >= _IDLE_KIN_TO_SKIP[distance])] = 0
        tries: Floats = proof + (_PROOF * self._leads - self.misses)[family]

        tries[(self.content[family] > 0) | self._is_listed | ~self._is_waiting] = np.inf
        tries[state.starts] = np.inf
        tries[self._variant_of[self._variant_of != NO_URL]] = np.inf
        for url_id in np.flatnonzero(np.isfinite(tries)).tolist():
            url = state.urls[url_id]
            is_named = is_folder[family[url_id]] and url.count("=") <= 1
            is_drawn = is_named and crc32(url.encode()) % _FOLDER_SAMPLE_EVERY == 0
            # The further pages of a noindex list may be the only way to older posts.
            first = state.ids.get(addresses.first_page(url) or "", NO_URL)
            is_list = first != NO_URL and is_page[first] and self._variant_of[first] == NO_URL
            if is_drawn or (is_list and distance[first] == NEAR):
                tries[url_id] = np.inf
        return tries

    def _count_leads(self, state: CrawlState) -> NDArray[np.intp]:
        """By family: its variants that led to content which no content page links to."""
        graph, parent = self._graph, np.array(state.parent)
        is_linked = self._is_listed.copy()
        from_content = self._is_content[graph.sources] & (graph.sources != graph.targets)
        is_linked[graph.targets[from_content]] = True
        finders = np.unique(parent[self._is_content & ~is_linked & (parent != NO_URL)])
        finders = finders[self._is_variant[finders]]
        return self._count(finders[~self._show_unread_lists(state, finders)])

    def _show_unread_lists(self, state: CrawlState, variants: Ids) -> Mask:
        """Whether each is a view of a list with pages waiting, which will link to the same."""
        is_view: Mask = (self._reason[variants] == Reason.VIEW) & (self._variant_of[variants] >= 0)
        if not is_view.any():
            return is_view
        waiting = np.flatnonzero(self._is_waiting & (self._distance == NEAR)).tolist()
        unread = {addresses.first_page(state.urls[url_id]) for url_id in waiting}
        lists = (state.urls[original] for original in self._variant_of[variants].tolist())
        return is_view & [(addresses.first_page(url) or url) in unread for url in lists]

    def _chances(self, state: CrawlState) -> Floats:
        """(content + k * prior) / (pages + k) in the URL's family, with k = `_PRIOR_PAGES`.

        The prior is the mean share of content in the families of its kind: tools, or else those
        that lie as far off and have a query or not.
        """
        family, is_page = self.family, self._graph.is_page
        kind, kinds = 2 * self._distance + self._has_query, len(_FIRST_GUESS)
        kind[self._tool_families(state)[family] & (self._distance == NEAR)] = kinds - 1
        pages = self._count(is_page)
        weight = 1 / pages[family[is_page]]
        content = np.bincount(kind[is_page], weight * self._is_content[is_page], kinds)
        prior = (content + _FIRST_GUESS) / (np.bincount(kind[is_page], weight, kinds) + 1)
        hoped = self.content[family] + _PRIOR_PAGES * prior[kind]
        chances: Floats = hoped / (pages[family] + _PRIOR_PAGES)
        return chances

    def _tool_families(self, state: CrawlState) -> Mask:
        """By family: whether its latest URL is spelled from the page that links to it."""
        latest = np.zeros(len(self.keys), int)
        latest[self.family] = np.arange(len(self.family))
        is_tool = np.zeros(len(self.keys), bool)
        for family, url_id in enumerate(latest.tolist()):
            url, parent = state.urls[url_id], state.parent[url_id]
            if parent != NO_URL and addresses.is_command_for(url, state.urls[parent]):
                is_tool[family] = not addresses.is_further_page(url)
        return is_tool


def _proof_by_variant(url: str, reason: Reason, *, is_tool: bool) -> float:
    """How many variants like this one show a family to be barren."""
    if addresses.names_a_language(url) and reason is not Reason.NOINDEX:
        return np.inf  # a few of its pages may be translated
    is_declared = reason in (Reason.CANONICAL, Reason.NOINDEX)
    if "?" in url or is_tool:
        return _PROOF_IF_DECLARED_TOOL if is_tool and is_declared else _PROOF
    # A folder of undeclared copies is a mirror, and may hold more than its source.
    return _PROOF_IF_FOLDER if is_declared or addresses.names_a_view(url) else np.inf
