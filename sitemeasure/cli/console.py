"""One crawl at the command line, alike for `scrapy crawl site` and `sitemeasure crawl`."""

import gc
import shlex
import signal
import sys
import threading
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any, TextIO

from scrapy.settings import Settings

from analysis.command import INTERRUPTED, tell
from analysis.feed.graph import LinkGraph
from analysis.feed.reading import Feed
from analysis.feed.records import Ending, Outcome
from analysis.feed.state import CrawlState
from analysis.output import counted, printable
from analysis.size.summary import summarize
from analysis.size.verdict import list_uncounted
from analysis.web.actions import ACTION_REASONS
from analysis.web.reading import UNWRITTEN
from sitemeasure.client import CrawlResult
from sitemeasure.policy.traps.families import pattern_regex
from sitemeasure.runner import Stop, project_settings, run_crawl
from sitemeasure.spider import SiteSpider

# Writes an option as the running command spells it. A flag has no value.
Spelling = Callable[[str, str | None], str]

_MOST_LINES = 5
_WHY_ENDED = {
    Ending.COMPLETE: "complete",
    Ending.MAX_PAGES: "unfinished: it reached max_pages",
    Ending.MAX_TIME: "unfinished: it reached max_time",
    Ending.WITHIN: "unfinished: it has seen enough for an answer",
    Ending.CLOSED: "unfinished: a Scrapy component closed it",
    Ending.INTERRUPTED: "unfinished: it was interrupted",
    Ending.FAILED: "unfinished: it failed",
}


def crawl_with_progress(
    arguments: Mapping[str, Any],
    settings: Settings | None = None,
    spider_class: type[SiteSpider] = SiteSpider,
) -> CrawlResult:
    # The process is ours. Its modules and the crawl's state hold no garbage worth a search.
    gc.freeze()
    gc.set_threshold(20_000)
    settings = settings or project_settings()
    settings.set("PROGRESS", "bar", "project")
    with stop_on_signals() as stop:
        result = run_crawl(arguments, stop, settings, spider_class)
    for note in result.skipped_rows:
        tell(note)
    return result


def crawl_to_the_end(arguments: Mapping[str, Any]) -> CrawlResult:
    """As a step of a longer command, which a failure or Ctrl-C ends too."""
    result = crawl_with_progress(arguments)
    if result.error or result.ending is Ending.INTERRUPTED:
        raise result.error or KeyboardInterrupt
    return result


@contextmanager
def stop_on_signals() -> Iterator[Stop]:
    """Ctrl-C and SIGTERM end a crawl in order."""
    is_main = threading.current_thread() is threading.main_thread()  # no other gets signals
    stop, signals = Stop(), (signal.SIGINT, signal.SIGTERM) if is_main else ()
    handlers = {number: signal.signal(number, lambda *_: stop.set()) for number in signals}
    try:
        yield stop
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)


def exit_code_of(result: CrawlResult) -> int:
    if result.error:
        sys.stdout.flush()
        raise result.error
    return INTERRUPTED if result.ending is Ending.INTERRUPTED else 0


def print_summary(result: CrawlResult, spell: Spelling, next_command: str, stream: TextIO) -> None:
    if not (result.ending and (feed := result.feed) and (feed.state.order or not result.error)):
        return
    lines = [
        f"The crawl of {feed.site} is {_WHY_ENDED[result.ending]}.",
        *(f"  {line}" for line in _counts(feed.state)),
    ]
    if not result.error:
        lines += [summarize(feed, shuffles=0, types=()).sentence(), *remarks(result, feed, spell)]
        lines.append(f"Next: {next_command} {shlex.quote(str(feed.path))}")
    print(*map(printable, lines), sep="\n", file=stream)


def remarks(result: CrawlResult, feed: Feed, spell: Spelling) -> Iterator[str]:
    """What the user may want to do next."""
    fresh = spell("fresh", None)
    if result.moved_aside:
        yield f"The earlier feed is now in {result.moved_aside}."
    if result.was_complete:
        yield f"{feed.path} was complete already, from a crawl begun {feed.manifest.started[:10]}."
    if result.was_complete or (result.ending is Ending.WITHIN and feed.is_from_an_earlier_day):
        yield f"To crawl the site again, add {fresh}."
    yield from _how_to_keep(feed.state, spell)
    if result.ending is Ending.MAX_PAGES:
        yield "To go on, run the same command with a higher limit, or none."
    elif result.ending is Ending.WITHIN:
        yield "To go on, ask for a smaller percentage, or crawl without one."
    elif result.ending in {Ending.MAX_TIME, Ending.INTERRUPTED, Ending.CLOSED}:
        yield "To go on, run the same command."


def _how_to_keep(state: CrawlState, spell: Spelling) -> Iterator[str]:
    """What the guards have left out, and the option that overrides them."""
    fresh = spell("fresh", None)
    cut: Counter[tuple[str, str]] = Counter()
    for verdict in state.verdicts:
        if verdict.outcome is Outcome.TRAP:
            cut[verdict.pattern, verdict.reason] += len(verdict.urls)
    for (pattern, reason), urls in cut.most_common(_MOST_LINES):
        yield f"Cut as a trap: {counted(urls, 'URL')} like {pattern}, as {reason}."
        keep = spell("keep", shlex.quote(pattern_regex(pattern)))
        yield f"  If they are real, add {keep} {fresh}"
    if len(cut) > _MOST_LINES:
        yield f"The feed's log names {counted(len(cut) - _MOST_LINES, 'more trap')}."
    if skipped_as := Counter(row.reason for row in state.rows_with(Outcome.SKIPPED)):
        yield f"Skipped, as URLs like them gave only variants; {spell('all', None)} fetches them:"
        for like, urls in skipped_as.most_common(_MOST_LINES):
            yield f"  {counted(urls, 'URL')} like {like}"
        if len(skipped_as) > _MOST_LINES:
            yield f"  and {counted(len(skipped_as) - _MOST_LINES, 'smaller group')}"
    if any(row.reason != UNWRITTEN for row in state.rows_with(Outcome.SOFT_404)):
        yield f"If some of the soft 404s are real, add {spell('keep', 'REGEX')} {fresh}"
    if actions := [
        row for row in state.rows_with(Outcome.LEFT_OUT) if row.reason in ACTION_REASONS
    ]:
        path, mark, _ = actions[0].url.partition("?")  # its query may hold a token
        skipped, example = counted(len(actions), "URL"), path + (mark and "?…")
        yield f"Not requested, as they may act: {skipped}, such as {example}"
        yield f"  If some are harmless, add {spell('keep', 'REGEX')} {fresh}"


def _counts(state: CrawlState) -> Iterator[str]:
    graph = LinkGraph.of(state)
    pages, links = state.count(Outcome.PAGE), int(graph.is_internal.sum())
    yield f"{counted(pages, 'page')}, {counted(links, 'internal link')}"
    yield (
        f"{counted(int(graph.is_broken[graph.targets].sum()), 'broken link')} to "
        f"{counted(int(graph.is_broken.sum()), 'URL')}, "
        f"{counted(state.count(Outcome.REDIRECT), 'redirect')}, "
        f"{counted(state.count(Outcome.FILE), 'other file')}"
    )
    if waiting := state.count(Outcome.WAITING):
        yield f"{counted(waiting, 'URL')} still waiting"
    uncounted = list_uncounted(state)
    yield from (str(each) for each in uncounted if each.outcome != Outcome.SKIPPED)
