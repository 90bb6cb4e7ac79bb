"""The content pages of a crawl: those that it fetched, and the chances of the URLs that wait."""

from weakref import WeakKeyDictionary

import numpy as np

from analysis.content import addresses
from analysis.content.outlook import Floats, Mask, Outlook
from analysis.content.variants import find_variants
from analysis.feed.graph import Ids
from analysis.feed.records import Outcome
from analysis.feed.state import NO_URL, CrawlState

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
    # Such as Special:MyTalk. An editor's link to an unwritten page has a query.
    is_unwritten = state.outcome(target) is Outcome.SOFT_404
    if is_unwritten and "?" not in url and addresses.has_a_namespace(url):
        return True
    return source != NO_URL and addresses.is_command_for(url, state.urls[source])


class Content:
    """Arrays by URL id."""

    def __init__(self, state: CrawlState) -> None:
        self.version = _version(state)
        outcomes = np.array(state.outcomes, np.uint8)
        self.reason = np.zeros(len(outcomes), np.uint8)  # a `Reason`
        # Of a variant: its content page, if one can be named. That may still be waiting.
        self.variant_of: Ids = np.full(len(outcomes), NO_URL, np.int32)
        if variants := find_variants(state):
            ids = list(variants)
            self.reason[ids], self.variant_of[ids] = np.array(list(variants.values())).T
        self.is_variant: Mask = self.reason > 0
        self.is_content: Mask = np.equal(outcomes, Outcome.PAGE.code) & ~self.is_variant

        is_waiting = outcomes == Outcome.WAITING.code
        has_outlook = variants and is_waiting.any()
        self.outlook = Outlook(state, self.reason, self.variant_of) if has_outlook else None
        # That it is a content page if it is a page: 0 or 1 once it is fetched.
        hoped = self.outlook.chance if self.outlook else 1.0
        self.chance: Floats = np.where(is_waiting, hoped, self.is_content)

    @property
    def count(self) -> int:
        return int(self.is_content.sum())


def _version(state: CrawlState) -> tuple[int, ...]:
    return len(state.order), len(state.urls), len(state.verdicts)
