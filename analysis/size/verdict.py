"""What may be said about a feed's size: exactly, about, or at least. Every output asks here."""

from collections import Counter
from dataclasses import dataclass, replace
from typing import Any
from weakref import WeakKeyDictionary

from analysis.content.pages import find_content
from analysis.feed.reading import Feed
from analysis.feed.records import DISALLOWED, DROPPED, NOT_RUN, Outcome, Sign, UrlRecord
from analysis.feed.state import CrawlState
from analysis.output import counted
from analysis.size.estimator import SizeEstimate, count_fetched, estimate_size
from analysis.web.firewalls import ADVICE

EXACT, ESTIMATE, AT_LEAST = "exact", "estimate", "at least"
UNREAD_SITEMAP = "unread_sitemap"

_FATES = {
    Outcome.TRAP: "cut as traps",
    Outcome.SOFT_404: "taken for soft 404s",
    Outcome.LEFT_OUT: "left out",
    Outcome.SKIPPED: "skipped as variants",
    Outcome.FAILED: "without an answer",
    Outcome.BLOCKED: "blocked",
    UNREAD_SITEMAP: "not read",
}
UNCOUNTED = tuple(outcome for outcome in Outcome if outcome in _FATES)
_SIGNS = {
    Sign.SHELL: "pages seem to be built by JavaScript",
    Sign.GROWING_LIST: "a list seems to be lengthened by JavaScript",
    Sign.HASH_ROUTES: "links lead to routes that JavaScript builds",
    Sign.EMPTY_MENU: "a menu seems to be built by JavaScript",
}
_TOLERATED_UNANSWERED = 0.02  # of the pages: an estimate's interval has room for so many
_FEWEST_REFUSALS = 10

# A report asks several times, so an estimate is kept with the log's length at its time.
_latest: "WeakKeyDictionary[CrawlState, tuple[int, SizeEstimate]]" = WeakKeyDictionary()


@dataclass(frozen=True)
class Omission:
    """URLs that might have been pages or led to some, and why they are in no total."""

    outcome: str
    reason: str
    urls: int

    def __str__(self) -> str:
        return f"{self.in_short()}: {self.reason}"

    def in_short(self) -> str:
        noun = "sitemap" if self.outcome == UNREAD_SITEMAP else "URL"
        return f"{counted(self.urls, noun)} {_FATES[self.outcome]}"


def list_uncounted(state: CrawlState) -> tuple[Omission, ...]:
    causes: Counter[tuple[str, str]] = Counter()
    causes.update((row.outcome, row.reason or "") for row in state.rows_with(*UNCOUNTED))
    unread = (sitemap for sitemap in state.sitemaps.values() if sitemap.may_hide_pages)
    causes.update((UNREAD_SITEMAP, sitemap.reason or "") for sitemap in unread)
    return tuple(Omission(*cause, urls) for cause, urls in causes.most_common())


def feed_size(feed: Feed) -> SizeEstimate:
    """The size that may be reported. If it has no upper end, its `reason` says why."""
    size = _estimate(feed)
    if not (reason := _what_may_hide_pages(feed.state, size) or size.reason):
        if not feed.state.count(Outcome.SKIPPED):
            return size
        return replace(size, **_open_ended(size, "pages", "links"))
    return replace(size, reason=reason, **_open_ended(size, "pages", "links", "content_pages"))


def _open_ended(size: SizeEstimate, *totals: str) -> dict[str, Any]:
    return {name: replace(getattr(size, name), high=None) for name in totals}


def verdict_on(feed: Feed, size: SizeEstimate) -> str:
    """On the content pages. The pages and links have no upper end once variants were skipped."""
    return AT_LEAST if size.reason else EXACT if feed.complete else ESTIMATE


def advice_on(feed: Feed, size: SizeEstimate) -> tuple[str, ...]:
    """How to get a better answer than this feed gives."""
    state, advice = feed.state, []
    if state.count(Outcome.BLOCKED):
        advice.append(ADVICE)
    if unanswered_urls(state) or _unread_sitemap(state):
        advice.append("Run the crawl again to retry what went unanswered.")
    for row in state.unrendered_pages()[:1]:
        if (fault := row.script_fault or NOT_RUN).startswith(NOT_RUN):
            remedy = fault.partition(". ")[2]
            advice.append(remedy or "Crawl again to run the site's scripts.")
    if size.unchecked and not size.reason:
        advice.append(
            f"{size.unchecked:.0%} of the estimate lies in lists that are judged by others like "
            "them. One far longer than any that was opened would be missed."
        )
    if feed.is_from_an_earlier_day:
        advice.append("To measure the site as it is today, crawl it with --fresh.")
    return tuple(advice)


def unanswered_urls(state: CrawlState) -> list[int]:
    """The URLs that a rerun asks for again."""
    rows = [*state.rows_with(Outcome.FAILED, Outcome.BLOCKED), *_mass_refusals(state)]
    return [state.ids[row.url] for row in rows]


def has_more_to_ask(feed: Feed) -> bool:
    return not feed.complete or bool(unanswered_urls(feed.state) or _unread_sitemap(feed.state))


def _estimate(feed: Feed) -> SizeEstimate:
    state, content = feed.state, find_content(feed.state).chance
    if feed.complete:
        return count_fetched(state, content)
    if not state.count(Outcome.WAITING):
        return count_fetched(state, content, "the crawl did not end in order")
    if feed.manifest.scope.get("depth") is not None:
        return count_fetched(state, content, "the estimate cannot allow for a depth limit")
    if state not in _latest or _latest[state][0] != feed.log_bytes:
        _latest[state] = feed.log_bytes, estimate_size(state, content)
    return _latest[state][1]


def _what_may_hide_pages(state: CrawlState, size: SizeEstimate) -> str | None:
    pages = state.count(Outcome.PAGE)
    left_out = Counter(row.reason for row in state.rows_with(Outcome.LEFT_OUT))
    if state.rows[0] and state.rows[0].reason == DISALLOWED:
        return "robots.txt forbids the start"
    if cause := _what_scripts_may_hide(state):
        return cause
    if sitemap := _unread_sitemap(state):
        return f"a sitemap was not read ({sitemap})"
    tolerated = _TOLERATED_UNANSWERED * pages if state.count(Outcome.WAITING) else 0
    if len(blocked := state.rows_with(Outcome.BLOCKED)) > tolerated:
        return f"{blocked[0].reason} blocked {counted(len(blocked), 'URL')}"
    if len(failed := state.rows_with(Outcome.FAILED)) > tolerated:
        return f"{counted(len(failed), 'URL')} got no answer ({failed[0].reason})"
    if refused := _mass_refusals(state):
        return f"the site refused more URLs than it served ({refused[0].reason})"
    if dropped := left_out[DROPPED]:
        return f"a middleware or a pipeline dropped {counted(dropped, 'URL')}"
    if (banned := left_out[DISALLOWED]) > size.pages.estimate:
        return f"robots.txt forbids more URLs than were counted ({banned:,})"
    return None


def _what_scripts_may_hide(state: CrawlState) -> str | None:
    if not (pages := state.unrendered_pages()):
        return None
    first = pages[0]
    if first.script_fault and not first.script_fault.startswith(NOT_RUN):
        return f"{counted(len(pages), 'page')} could not be rendered in full ({first.script_fault})"
    return f"{_SIGNS[first.script_sign or Sign.SHELL]}, and {NOT_RUN}"


def _unread_sitemap(state: CrawlState) -> str | None:
    """The reason for one of them."""
    return next((each.reason for each in state.sitemaps.values() if each.may_hide_pages), None)


def _mass_refusals(state: CrawlState) -> list[UrlRecord]:
    """A ban behind a cache looks like this: a few pages, and an error for all else."""
    refused = [row for row in state.rows_with(Outcome.BROKEN) if row.is_refusal]
    return refused if len(refused) >= max(_FEWEST_REFUSALS, state.count(Outcome.PAGE)) else []
