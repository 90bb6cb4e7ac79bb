"""The pages of a WARC file, such as wget's, or of the WARC files in a WACZ."""

import gzip
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from io import BufferedReader
from pathlib import Path

from warcio import bufferedreaders
from warcio.archiveiterator import WARCIterator
from warcio.exceptions import ArchiveLoadFailed
from warcio.recordloader import ArcWarcRecord

from analysis.errors import SitemeasureError
from analysis.output import counted
from analysis.planning.sources import MAX_PAGE_BYTES, TOO_LARGE, Page, Source, Unreadable
from analysis.web.responses import decode_html, is_html, may_be_html, media_type
from analysis.web.urls import resolve

_CHUNK = 2**16
_READABLE_ENCODINGS = {"", "identity", "x-gzip"}.union(
    bufferedreaders.BufferedReader.get_supported_decompressors()
)


class _CutShort(Exception):
    """The file ends inside a record."""


class _Damaged(Exception):
    """The file holds something that is no record."""


def archive_source(path: Path) -> Source:
    return Source(path.name, partial(_pages, path), redirects=partial(_redirects, path))


def _pages(path: Path) -> Iterator[Page | Unreadable]:
    """Each URL's first successful HTML answer."""
    urls: set[str] = set()
    revisited: set[str] = set()
    try:
        for name, file in _warc_files(path):
            try:
                for record in filter(_may_be_page, _whole_records(file)):
                    url = record.rec_headers.get_header("WARC-Target-URI")
                    if record.rec_type == "revisit":
                        revisited.add(url)
                    elif url not in urls and (page := _page(url, record)):
                        yield page
                        urls.add(url)
            except _CutShort:
                yield Unreadable(f"the end of {name}", "is cut short")
    except (_Damaged, zipfile.BadZipFile):
        raise SitemeasureError(
            f"{path} is no WARC file, or is damaged after {counted(len(urls), 'page')}. "
            "Name a feed, a folder of HTML files, or a whole WARC or WACZ file."
        ) from None
    yield from (Unreadable(url, "has only a revisit record") for url in sorted(revisited - urls))


def _redirects(path: Path) -> dict[str, str]:
    redirects = {}
    for _, file in _warc_files(path):
        with suppress(_CutShort):  # which the reading of the pages names
            for record in _whole_records(file):
                url, head = record.rec_headers.get_header("WARC-Target-URI"), record.http_headers
                if head and head.get_statuscode().startswith("3"):
                    redirects[url] = resolve(url, head.get_header("Location", "")) or url
    return redirects


def _warc_files(path: Path) -> Iterator[tuple[str, BufferedReader]]:
    with path.open("rb") as file:
        if not file.peek(2).startswith(b"PK"):
            yield path.name, file
            return
        with zipfile.ZipFile(file) as wacz:
            for name in sorted(wacz.namelist()):
                if name.endswith((".warc", ".warc.gz")):
                    with wacz.open(name) as member:
                        yield name, BufferedReader(member)  # type: ignore[arg-type]


def _may_be_page(record: ArcWarcRecord) -> bool:
    if record.rec_type == "resource":  # a body without HTTP headers
        url = record.rec_headers.get_header("WARC-Target-URI", "")
        is_answer = url.startswith(("http:", "https:", "file:"))  # not a screenshot or a log
    else:
        head = record.http_headers  # warcio finds these only for http: and https: URLs
        is_answer = (
            record.rec_type in ("response", "revisit") and head and head.statusline[:1] == "2"
        )
    return bool(is_answer) and may_be_html(media_type(_content_type(record)))


def _content_type(record: ArcWarcRecord) -> str:
    return str((record.http_headers or record.rec_headers).get_header("Content-Type", ""))


def _page(url: str, record: ArcWarcRecord) -> Page | Unreadable | None:
    head = record.http_headers or record.rec_headers
    if (encoding := head.get_header("Content-Encoding", "").lower()) not in _READABLE_ENCODINGS:
        return Unreadable(url, f"is compressed with {encoding}")
    chunks, content = bytearray(), record.content_stream()
    while len(chunks) <= MAX_PAGE_BYTES and (chunk := content.read(_CHUNK)):
        chunks += chunk
    _read_to_end(record)
    body, content_type = bytes(chunks), _content_type(record)
    if not is_html(media_type(content_type), body):
        return None
    if len(body) > MAX_PAGE_BYTES:
        return Unreadable(url, TOO_LARGE)
    return Page(url, decode_html(body, content_type)[1])


def _whole_records(file: BufferedReader) -> Iterator[ArcWarcRecord]:
    """warcio's records. By itself, warcio would take a cut or damaged file for a whole one."""
    stream = _CheckedStream(file)
    records = WARCIterator(stream)
    records.INC_RECORD = ""  # a warning that it would print, and that `err_count` counts
    end = 0  # of the last whole record
    try:
        for record in records:
            if not record.rec_headers.get_header("Content-Length", "").isdecimal():
                raise ArchiveLoadFailed("a record without its length")
            yield record
            _read_to_end(record)
            records.read_to_end()
            if records.err_count:
                raise _Damaged
            end = records.offset
    except (ArchiveLoadFailed, AttributeError):  # the second, for a record without its URL
        raise (_CutShort if end and stream.has_ended else _Damaged) from None
    if stream.tell() > end:
        raise _CutShort


def _read_to_end(record: ArcWarcRecord) -> None:
    while record.raw_stream.read(_CHUNK):
        pass
    if record.raw_stream.limit:
        raise _CutShort


class _CheckedStream:
    """Unzips with the standard library, which checks the checksums that warcio ignores."""

    def __init__(self, file: BufferedReader) -> None:
        self._file = gzip.GzipFile(fileobj=file) if file.peek(2)[:2] == b"\x1f\x8b" else file
        self._position = 0
        self.has_ended = False

    def tell(self) -> int:
        return self._position

    def read(self, size: int) -> bytes:
        try:
            data = self._file.read1(size)  # `read` would drop what comes just before a cut
        except EOFError:
            raise _CutShort from None
        except (gzip.BadGzipFile, zlib.error):
            raise _Damaged from None
        self._position += len(data)
        self.has_ended = not data
        return data
