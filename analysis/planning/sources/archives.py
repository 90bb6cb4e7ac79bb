"""The pages of a WARC file: a feed's, wget's, or any other."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

from warcio.bufferedreaders import BufferedReader
from warcio.recordloader import ArcWarcRecord

from analysis.errors import SitemeasureError
from analysis.output import counted
from analysis.planning.sources.source import MAX_PAGE_BYTES, TOO_LARGE, Gap, Page, Source
from analysis.planning.sources.warc_records import CHUNK, CutShort, Damaged, finish, whole_records
from analysis.web.responses import decode_html

_HTML_TYPES = {"text/html", "application/xhtml+xml"}
_READABLE_ENCODINGS = {"", "identity", "x-gzip", *BufferedReader.get_supported_decompressors()}


def archive_source(path: Path) -> Source:
    return Source(path.name, partial(_pages, path))


def _pages(path: Path) -> Iterator[Page | Gap]:
    """Each URL's first response that is 2xx and HTML."""
    urls: set[str] = set()
    revisited: set[str] = set()
    try:
        with path.open("rb") as file:
            for record in filter(_is_page, whole_records(file)):
                url = record.rec_headers.get_header("WARC-Target-URI")
                if record.rec_type == "revisit":
                    revisited.add(url)
                elif url not in urls:
                    yield _page(url, record)
                    urls.add(url)
    except CutShort:
        yield Gap(f"the end of {path.name}", "is cut short")
    except Damaged:
        raise SitemeasureError(
            f"{path} is no WARC file, or is damaged after {counted(len(urls), 'page')}. "
            "Name a feed, a folder of HTML files or a whole WARC file."
        ) from None
    yield from (Gap(url, "has only a revisit record") for url in sorted(revisited - urls))


def _is_page(record: ArcWarcRecord) -> bool:
    """warcio finds HTTP headers only for http: and https: URLs."""
    if record.rec_type not in ("response", "revisit") or not (head := record.http_headers):
        return False
    media_type = head.get_header("Content-Type", "").partition(";")[0].strip().lower()
    return head.get_statuscode().startswith("2") and media_type in _HTML_TYPES


def _page(url: str, record: ArcWarcRecord) -> Page | Gap:
    head = record.http_headers
    if (encoding := head.get_header("Content-Encoding", "").lower()) not in _READABLE_ENCODINGS:
        return Gap(url, f"is compressed with {encoding}")
    body, content = bytearray(), record.content_stream()
    while chunk := content.read(CHUNK):
        body += chunk
        if len(body) > MAX_PAGE_BYTES:
            return Gap(url, TOO_LARGE)
    finish(record)
    return Page(url, decode_html(bytes(body), head.get_header("Content-Type"))[1])
