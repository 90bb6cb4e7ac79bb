"""The pages of a crawl."""

from collections.abc import Iterator

from analysis.feed.reading import Feed
from analysis.feed.records import Outcome
from analysis.feed.state import CrawlState
from analysis.feed.warc import read_page
from analysis.planning.sources.source import Page, Source, Unfinished
from analysis.web.responses import decode_html


def feed_source(feed: Feed) -> Source:
    rows = [row for row in feed.state.rows if row and row.outcome is Outcome.PAGE]
    rows.sort(key=lambda row: row.url)  # so that the plan does not depend on the fetch order
    warc_path = feed.warc_path

    def pages() -> Iterator[Page]:
        with warc_path.open("rb") as warc:
            for row in rows:
                yield Page(row.url, decode_html(*read_page(warc, row))[1])

    return Source(feed.site, pages, len(rows), None if feed.complete else _unfinished(feed.state))


def _unfinished(state: CrawlState) -> Unfinished:
    from analysis.size.estimator import estimate_size  # which a finished crawl has no use for

    waiting, pages = state.count(Outcome.WAITING), estimate_size(state).pages
    estimate = pages.estimate if waiting and pages.high is not None else None
    return Unfinished(state.count(Outcome.PAGE), waiting, estimate)
