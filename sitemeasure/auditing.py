"""An audit from start to end: crawl as far as it must, choose pages, and check them."""

import os
import time
from collections.abc import Mapping
from numbers import Integral
from typing import Any

from analysis.audit.checks import PageCheck, journal_of, recent_checks
from analysis.audit.findings import Audit, save_audit, summarize_checks
from analysis.audit.sample import AuditSample, choose_sample
from analysis.audit.seeking import MarkupFrontier, has_dried_up
from analysis.errors import SitemeasureError, UsageError
from analysis.feed.reading import Feed
from analysis.feed.records import Ending, Outcome
from analysis.planning.options import PageNames
from analysis.planning.pagelists import read_names
from analysis.planning.patterns.site import read_patterns
from analysis.planning.sources import feed_source
from analysis.progress import Progress, progress_bar
from analysis.size.summary import summarize
from sitemeasure.browser.axe import check_page, load_script
from sitemeasure.browser.chromium import find_chromium
from sitemeasure.browser.live import open_browser
from sitemeasure.options import CrawlOptions
from sitemeasure.revisit import in_parallel
from sitemeasure.runner import Stop, project_settings, run_crawl, run_until
from sitemeasure.spider import SiteSpider

# The crawl doubles from the first of these to the second, until it finds little new markup.
FEWEST_PAGES, MOST_PAGES = 1_000, 4_000
_MOST_TABS = 4
_REPEATED = "These checks are those of an earlier run. To check the site again, add --fresh."


class _SeekingSpider(SiteSpider):
    frontier_class = MarkupFrontier


def run_audit(
    arguments: Mapping[str, Any], pages: int, add: PageNames, stop: Stop, *, is_quiet: bool
) -> tuple[Feed, Audit]:
    """`arguments` are a crawl's. Raises KeyboardInterrupt once `stop` is set."""
    options = CrawlOptions.parse(arguments)
    if not isinstance(pages, Integral) or pages < 1:
        raise UsageError(f"The number of pages is {pages!r}. Give a whole number of 1 or more.")
    # What is wrong or missing should show before the crawl.
    added, notes = read_names(add)
    if len(added) > pages:
        raise UsageError(
            f"{len(added):,} pages are to be added, and {pages:,} checked. Check more."
        )
    find_chromium()
    load_script()

    began = time.time()
    feed = crawl_for_markup(arguments, stop, is_quiet=is_quiet)
    with progress_bar(is_quiet) as progress:

        def show_or_stop(stage: str, done: int, total: int | None) -> None:
            if stop.done():
                raise KeyboardInterrupt
            progress(stage, done, total)

        seed = feed.manifest.seed if options.seed is None else options.seed
        sample = choose_sample(
            feed_source(feed), pages, include=added, seed=seed, progress=show_or_stop
        )
        checks = run_until(stop, _check(feed, options, sample, progress))
    failed = [check for check in checks if check.error]
    if 2 * len(failed) > len(checks):
        raise SitemeasureError(
            f"{len(failed):,} of {len(checks):,} pages could not be checked, such as "
            f"{failed[0].url} ({failed[0].error}). Once that is mended, run the same command."
        )
    if all(check.time < began for check in checks):
        notes.append(_REPEATED)
    size = summarize(feed, shuffles=0, types=())
    audit = summarize_checks(sample, checks, size.content_pages, [*notes, *size.notes()])
    save_audit(feed.path, audit)
    return feed, audit


def crawl_for_markup(arguments: Mapping[str, Any], stop: Stop, *, is_quiet: bool = True) -> Feed:
    options = CrawlOptions.parse(arguments)
    has_own_limit = options.max_pages or options.max_time or options.within
    limit = {} if has_own_limit else {"max_pages": FEWEST_PAGES}
    while True:
        settings = project_settings("none" if is_quiet else "bar")
        result = run_crawl({**arguments, **limit}, stop, settings, _SeekingSpider)
        if result.error:
            raise result.error
        if stop.done() or not (feed := result.feed):
            raise KeyboardInterrupt
        pages = feed.state.count(Outcome.PAGE)
        if has_own_limit or result.ending is not Ending.MAX_PAGES or pages >= MOST_PAGES:
            return feed
        if has_dried_up(read_patterns(feed_source(feed), frozenset())):
            return feed
        limit = {"max_pages": min(2 * pages, MOST_PAGES), "fresh": False}


async def _check(
    feed: Feed, options: CrawlOptions, sample: AuditSample, progress: Progress
) -> list[PageCheck]:
    journal, crawled = journal_of(feed.path), set(sample.site.urls)
    checks = {url: check for url, check in recent_checks(journal).items() if url in sample.urls}
    if left := [url for url in sample.urls if url not in checks]:
        # The largest go first, or one of them would keep a single tab busy at the end.
        sizes = {row.url: row.size or 0 for row in feed.state.rows_with(Outcome.PAGE)}
        left.sort(key=lambda url: -sizes.get(url, 0))
        async with open_browser(feed, options) as browser:

            async def check(url: str) -> None:
                checks[url] = await check_page(browser, url, may_redirect=url not in crawled)
                journal.add(checks[url])
                progress("Checking pages", len(checks), len(sample.urls))

            await in_parallel(check, left, min(os.cpu_count() or 1, _MOST_TABS))
    return [checks[url] for url in sample.urls]
