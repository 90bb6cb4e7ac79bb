"""What a crawl says when it ends."""

import shlex
from collections import Counter
from collections.abc import Callable, Iterator

import numpy as np

from analysis.feed.graph import LinkGraph
from analysis.feed.reading import Feed
from analysis.feed.records import Ending, Outcome
from analysis.feed.state import CrawlState
from analysis.output import counted
from sitemeasure.crawling.robots import DISALLOWED
from sitemeasure.crawling.session import CrawlResult
from sitemeasure.crawling.traps.families import pattern_regex

# Writes an option as the running command spells it. A flag has no value.
Spelling = Callable[[str, str | None], str]

_MOST_LINES = 5
_WHY_ENDED = {
    Ending.COMPLETE: "complete",
    Ending.MAX_PAGES: "unfinished: it reached max_pages",
    Ending.MAX_TIME: "unfinished: it reached max_time",
    Ending.WITHIN: "unfinished: the estimate is as close as asked",
    Ending.INTERRUPTED: "unfinished: it was interrupted",
    Ending.FAILED: "unfinished: it failed",
}


def summary(result: CrawlResult, feed: Feed, spell: Spelling) -> Iterator[str]:
    yield f"The crawl of {feed.site} is {_WHY_ENDED[result.ending]}."
    yield from (f"  {line}" for line in _counts(feed.state))
    yield from remarks(result, feed, spell)


def remarks(result: CrawlResult, feed: Feed, spell: Spelling) -> Iterator[str]:
    if result.moved_aside:
        yield f"The earlier feed is now in {result.moved_aside}."
    if result.was_complete:
        yield f"{feed.path} was complete already, from a crawl begun {feed.manifest.started[:10]}."
        yield f"To crawl the site again, add {spell('fresh', None)}."
    yield from _advice(feed.state, spell)
    if result.ending is Ending.MAX_PAGES:
        yield "To go on, run the same command with a higher limit, or none."
    elif result.ending is Ending.WITHIN:
        yield "To go on, ask for a smaller percentage, or crawl without one."
    elif result.ending in {Ending.MAX_TIME, Ending.INTERRUPTED}:
        yield "To go on, run the same command."


def _advice(state: CrawlState, spell: Spelling) -> Iterator[str]:
    """What may keep the count below the truth, and the option that changes it."""
    fresh = spell("fresh", None)
    cut: Counter[tuple[str, str]] = Counter()
    for verdict in state.verdicts:
        cut[verdict.pattern, verdict.reason] += len(verdict.urls)
    for (pattern, reason), urls in cut.most_common(_MOST_LINES):
        yield f"Cut as a trap: {counted(urls, 'URL')} like {pattern}, as {reason}."
        keep = spell("keep", shlex.quote(pattern_regex(pattern)))
        yield f"  If they are real, add {keep} {fresh}"
    if len(cut) > _MOST_LINES:
        yield f"The feed's log names {counted(len(cut) - _MOST_LINES, 'more trap')}."
    if state.count(Outcome.SOFT_404):
        yield f"If some of the soft 404s are real, add {spell('keep', 'REGEX')} {fresh}"
    if (home := state.rows[0]) and home.reason == DISALLOWED:
        ignore = spell("ignore_robots", None)
        yield f"robots.txt forbids the start. On your own site, add {ignore} {fresh}"
    if state.seems_built_by_script:
        yield "The site seems to be built by JavaScript: links that scripts add are not seen."


def _counts(state: CrawlState) -> Iterator[str]:
    graph = LinkGraph.of(state)
    links_to = np.bincount(graph.outcomes[graph.targets], minlength=len(Outcome)).tolist()
    dead = (Outcome.BROKEN, Outcome.SOFT_404)
    pages, links = state.count(Outcome.PAGE), links_to[Outcome.PAGE.code]
    yield f"{counted(pages, 'page')}, {counted(links, 'internal link')}"
    yield (
        f"{counted(sum(links_to[status.code] for status in dead), 'broken link')} to "
        f"{counted(sum(map(state.count, dead)), 'URL')}, "
        f"{counted(state.count(Outcome.REDIRECT), 'redirect')}, "
        f"{counted(state.count(Outcome.FILE), 'other file')}"
    )
    if waiting := state.count(Outcome.WAITING):
        yield f"{counted(waiting, 'URL')} still waiting"
    for status, fate in (
        (Outcome.SOFT_404, "soft 404"),
        (Outcome.FAILED, "failed"),
        (Outcome.LEFT_OUT, "left out"),
    ):
        rows = (state.rows[url_id] for url_id in np.flatnonzero(graph.outcomes == status.code))
        for reason, urls in Counter(row.reason for row in rows if row).most_common():
            yield f"{counted(urls, 'URL')} {fate}: {reason}"
    unread = Counter(each.reason for each in state.sitemaps if each.reason and each.status != 404)
    for reason, sitemaps in unread.most_common():
        yield f"{counted(sitemaps, 'sitemap')} not read: {reason}"
