"""What a crawl has met besides its count of pages."""

import mimetypes
from collections import Counter
from urllib.parse import urlsplit

from analysis.feed.records import Outcome, UrlRecord
from analysis.feed.state import CrawlState


def count_indexable(state: CrawlState) -> int:
    """Distinct contents among the pages that are not noindex and name no other canonical page."""
    return len({row.content_hash or row.url for row in _rows(state) if _is_indexable(row, state)})


def count_documents(state: CrawlState) -> dict[str, int]:
    """The files fetched so far by media type, the most common first."""
    files = (row for row in _rows(state) if row.outcome is Outcome.FILE)
    return dict(Counter(map(_media_type, files)).most_common())


def _rows(state: CrawlState) -> "filter[UrlRecord]":
    return filter(None, state.rows)


def _is_indexable(row: UrlRecord, state: CrawlState) -> bool:
    # A canonical URL outside the crawl is no duplicate within it: staging sites name the live one.
    is_alias = row.canonical != row.url and row.canonical in state.ids
    return row.outcome is Outcome.PAGE and not row.noindex and not is_alias


def _media_type(row: UrlRecord) -> str:
    declared = (row.content_type or "").partition(";")[0].strip().lower()
    return declared or mimetypes.guess_type(urlsplit(row.url).path)[0] or "unknown"
