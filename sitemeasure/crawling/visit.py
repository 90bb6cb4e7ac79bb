"""One URL, from the request to its row."""

import time
from dataclasses import dataclass

from scrapy.http import Response

from analysis.feed.records import Outcome, UrlRecord
from analysis.web import markup, responses, urls
from analysis.web.site import Site
from sitemeasure.crawling.reading.reader import PageReader
from sitemeasure.crawling.reading.worker import Job
from sitemeasure.network.failures import FetchError, NoAnswer
from sitemeasure.network.fetcher import OUTAGE_STATUSES, Fetcher
from sitemeasure.network.responses import header, header_lines, redirect_location

_MOST_HOPS_TO_ITSELF = 3
_NO_CONTENT = {204, 205}


@dataclass(frozen=True, slots=True)
class Visit:
    row: UrlRecord
    response: Response | None = None  # of a page
    warc_record: bytes = b""
    unanswered: bool = False  # the fault may be the network's, and not the URL's


class Visitor:
    def __init__(self, site: Site, fetcher: Fetcher, reader: PageReader) -> None:
        self._site, self._fetcher, self._reader = site, fetcher, reader

    async def visit(self, url: str) -> Visit:
        try:
            response = await self._fetcher.get(url)
            # To set a cookie, add a session id or change to its twin, a URL redirects to itself.
            for _ in range(_MOST_HOPS_TO_ITSELF):
                location = redirect_location(response)
                onward = location is not None and urls.resolve(response.url, location)
                if not onward or self._site.locate(onward)[0] != url:
                    break
                response = await self._fetcher.get(onward)
        except FetchError as error:
            row = UrlRecord(url, Outcome.FAILED, reason=str(error), time=_now())
            return Visit(row, unanswered=isinstance(error, NoAnswer))
        return await self.read(url, response)

    async def read(self, url: str, response: Response) -> Visit:
        result = classify(url, response, self._site)
        if result.response is None:
            return result
        content_type, headers = header(response, b"Content-Type"), header_lines(response.headers)
        job = Job(result.row, response.url, response.body, content_type, headers)
        page = await self._reader.read(job)
        return Visit(page.row, response, page.warc_record)


def classify(url: str, response: Response, site: Site) -> Visit:
    """The URL's outcome. A page's markup is not read yet."""
    status, media = response.status, responses.media_type(header(response, b"Content-Type"))
    row = UrlRecord(url, Outcome.FILE, status=status, content_type=media or None, time=_now())
    if (location := redirect_location(response)) is not None:
        row.outcome, row.redirect = Outcome.REDIRECT, site.link(response.url, location, "location")
    elif status in OUTAGE_STATUSES:
        row.outcome, row.reason = Outcome.FAILED, f"status {status}"
        return Visit(row, unanswered=True)
    elif status // 100 != 2:
        row.outcome, row.reason = Outcome.BROKEN, f"status {status}"
    elif status not in _NO_CONTENT and responses.is_html(media, response.body):
        row.outcome, row.size = Outcome.PAGE, len(response.body)
        row.noindex = markup.forbids_indexing(header(response, b"X-Robots-Tag"))
        return Visit(row, response)
    elif response.body.startswith(responses.PDF_MAGIC):
        row.content_type = "application/pdf"
    return Visit(row)


def _now() -> float:
    return round(time.time(), 3)
