"""The Python API. It prints nothing, and raises `SitemeasureError` with a line for the user."""

import warnings
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from os import PathLike, fspath
from pathlib import Path
from typing import TYPE_CHECKING, Any, Concatenate, ParamSpec, TypeVar

from analysis.check.result import Check
from analysis.compare.result import Comparison
from analysis.errors import SitemeasureError, UsageError
from analysis.feed.reading import Feed, only_feed
from analysis.planning.options import AUDITED_PAGES, PageNames, PlanOptions
from analysis.planning.result import Plan
from analysis.size.summary import SiteSize, summarize
from sitemeasure.options import CrawlOptions

if TYPE_CHECKING:
    from pandas import DataFrame

    from analysis.audit.findings import Audit
    from sitemeasure.runner import Stop

__all__ = ["Check", "Comparison", "Plan", "SiteSize", "SitemeasureError"]

P = ParamSpec("P")
T = TypeVar("T")
PathName = str | PathLike[str]


class SiteFeed:
    """One site's crawl, as it stood when it was opened."""

    def __init__(self, feed: Feed) -> None:
        self._feed = feed
        self.path, self.site, self.complete = feed.path, feed.site, feed.complete

    def __repr__(self) -> str:
        return f"<SiteFeed {self.site}, {'complete' if self.complete else 'unfinished'}>"

    def __fspath__(self) -> str:
        return str(self.path)

    @cached_property
    def pages(self) -> "DataFrame":
        """A row for each page."""
        return self._frame("pages")

    @cached_property
    def urls(self) -> "DataFrame":
        """A row for each URL of the site that was found, with what came of it."""
        return self._frame("urls")

    @cached_property
    def links(self) -> "DataFrame":
        """A row for each hyperlink."""
        return self._frame("links")

    def _frame(self, table: str) -> "DataFrame":
        from analysis.export.tables import data_frame

        return data_frame(self._feed, table)


def _typed_as_options(_: Callable[P, Any]) -> Callable[[Callable[..., T]], Callable[P, T]]:
    return lambda function: function


def _typed_as_planner(
    _: Callable[P, Any],
) -> Callable[[Callable[..., T]], Callable[Concatenate[PathName, P], T]]:
    return lambda function: function


@_typed_as_options(CrawlOptions)
def crawl(domain: str, **options: Any) -> SiteFeed:
    """Crawl a site, or go on with its feed. The options are those of `sitemeasure crawl`."""
    from sitemeasure.runner import run_crawl

    result = _in_a_thread(lambda stop: run_crawl({**options, "domain": domain}, stop))
    if result.error or not result.feed:
        raise result.error or SitemeasureError("The crawl was stopped before its first page.")
    for note in result.skipped_rows:
        warnings.warn(note, stacklevel=2)
    return SiteFeed(result.feed)


def open_feed(path: PathName = "feeds") -> SiteFeed:
    """Open a feed, or the only one in a folder of feeds."""
    return SiteFeed(only_feed(Path(path)))


def estimate(feed: PathName = "feeds", *, seed: int = 0) -> SiteSize:
    """The site's pages and links, with intervals. `seed` is for the paper's shuffle."""
    if seed < 0:
        raise UsageError(f"The seed is {seed}. Give 0 or more.")
    opened = feed if isinstance(feed, SiteFeed) else open_feed(feed)
    return summarize(opened._feed, seed=seed)


@_typed_as_planner(PlanOptions)
def plan(source: PathName, **options: Any) -> Plan:
    """Choose pages of a feed, a folder or a WARC file. Options are as for `sitemeasure plan`."""
    from analysis.planning.planner import make_plan
    from analysis.planning.sources import feed_source, find_sources

    if isinstance(source, SiteFeed):
        return make_plan(feed_source(source._feed), **options)
    return make_plan(_only(find_sources(Path(source)), source), **options)


def audit(
    domain: str, *, pages: int = AUDITED_PAGES, add: PageNames = (), **options: Any
) -> "Audit":
    """Check a sample of a site with axe-core. Options are as for `sitemeasure audit`."""
    from sitemeasure.auditing import run_audit

    arguments = {**options, "domain": domain}
    return _in_a_thread(lambda stop: run_audit(arguments, pages, add, stop, is_quiet=True)[1])


def check(feed: PathName = "feeds", *, outside: bool = False, **options: Any) -> Check:
    """What is broken on a crawled site, and where. Options are as for `sitemeasure check`."""
    from sitemeasure.checking import check_feed

    opened = feed if isinstance(feed, SiteFeed) else open_feed(feed)
    return _in_a_thread(lambda stop: check_feed(opened._feed, options, stop, outside=outside))


def compare(old: PathName, new: PathName, **options: Any) -> Comparison:
    """What changed from a feed or a list of URLs to a feed or a site. Options are a crawl's."""
    from sitemeasure.comparing import compare_sources
    from sitemeasure.runner import run_crawl

    found = compare_sources(
        Path(old),
        fspath(new),
        options,
        lambda arguments: _in_a_thread(lambda stop: run_crawl(arguments, stop)),
        warnings.warn,
    )
    return _only(found, old)


def _in_a_thread(work: "Callable[[Stop], T]") -> T:
    """The caller's own thread may be running an event loop, as Jupyter's is."""
    from sitemeasure.runner import Stop

    stop = Stop()
    with ThreadPoolExecutor(1) as thread:
        try:
            return thread.submit(work, stop).result()
        finally:
            stop.set()


def _only(sites: list[T], path: PathName) -> T:
    if len(sites) > 1:
        raise UsageError(f"{path} holds {len(sites):,} feeds. Name one of them.")
    return sites[0]
