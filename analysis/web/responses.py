"""What a response is: a page, a file, a redirect, an error or a firewall's answer."""

import codecs
import re
import zlib
from urllib.parse import quote

from msgspec import Struct
from turbohtml.detect import detect

from analysis.feed.records import TOO_LARGE, Outcome
from analysis.web.firewalls import firewall_of

GZIP_MAGIC = b"\x1f\x8b"
PDF_MAGIC = b"%PDF-"
SNIFF_BYTES = 1445
XHTML = "application/xhtml+xml"
# The server or its gateway cannot answer just now, which says nothing about the URL.
BUSY_STATUSES = frozenset({408, 429, 502, 503, 504, *range(520, 528)})

_REDIRECTS = {301, 302, 303, 307, 308}
_NO_CONTENT = {204, 205}
_NO_TYPE = {"", "unknown/unknown", "application/unknown", "*/*"}
# MIME Sniffing Standard, 7.1.
_HTML_START = re.compile(
    rb"(?:\xef\xbb\xbf)?\s*<(?:!--|(?:!doctype html|html|head|script|iframe|h1|div|font|table|a"
    rb"|style|title|b|body|br|p)[\s>])",
    re.IGNORECASE,
)
_CHARSET = re.compile(r"""charset\s*=\s*["']?([\w:.-]+)""", re.IGNORECASE | re.ASCII)
_XML_ENCODING = re.compile(rb"""<\?xml[^>]{0,80}encoding\s*=\s*["']([\w:.-]+)""")
_BYTE_ORDER_MARKS = (codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
_ASCII = bytes(range(128))
_GZIP_OR_ZLIB = 47
_MOST_GZIP_MEMBERS = 1000


class BadResponse(Exception):
    """The answer is unusable, and asking again would change nothing. The message says why."""


class Answer(Struct, array_like=True):
    """An HTTP response as plain data, with its body unpacked."""

    url: str
    status: int
    headers: dict[str, list[str]]  # by name in lower case; both read as Latin-1
    body: bytes

    def header(self, name: str) -> str:
        return ", ".join(self.headers.get(name, ()))

    @property
    def media_type(self) -> str:
        return media_type(self.header("content-type"))

    @property
    def location(self) -> str | None:
        """Where a redirect points. Bytes past ASCII are escaped, as their encoding is unknown."""
        if self.status not in _REDIRECTS or "location" not in self.headers:
            return None
        return quote(self.headers["location"][-1], _ASCII, encoding="latin-1")

    def outcome(self) -> tuple[Outcome, str | None]:
        """What it is, and the reason if that is a fault."""
        if firewall := firewall_of(self.status, self.headers, self.body):
            return Outcome.BLOCKED, firewall
        if self.location is not None:
            return Outcome.REDIRECT, None
        if self.status // 100 != 2:
            outcome = Outcome.FAILED if self.status in BUSY_STATUSES else Outcome.BROKEN
            return outcome, f"status {self.status}"
        is_page = self.status not in _NO_CONTENT and is_html(self.media_type, self.body)
        return Outcome.PAGE if is_page else Outcome.FILE, None


def media_type(content_type: str) -> str:
    name = re.split("[;,]", content_type, maxsplit=1)[0].strip().lower()
    return "" if name in _NO_TYPE or "/" not in name else name


def may_be_html(media: str) -> bool:
    return media in {"", "text/html", XHTML}


def is_html(media: str, body: bytes) -> bool:
    if not media:
        return bool(_HTML_START.match(body, 0, SNIFF_BYTES))
    # A static server names the type after the extension, whatever the file holds.
    return may_be_html(media) and not body.startswith(PDF_MAGIC)


def decode_html(body: bytes, content_type: str | None = None) -> tuple[str, str]:
    """The encoding and the text of a page or an XML file, as a browser decides them."""
    if not body.startswith(_BYTE_ORDER_MARKS):
        in_header, in_xml = _CHARSET.search(content_type or ""), _XML_ENCODING.match(body)
        label = in_header[1] if in_header else in_xml[1].decode() if in_xml else ""
        try:
            return label, body.decode(f"whatwg-{label}")
        except LookupError:
            pass
    found = detect(body)
    return found.encoding or "utf-8", body.decode(found.codec or "utf-8").removeprefix("\ufeff")


def too_large(limit: int) -> BadResponse:
    return BadResponse(f"{TOO_LARGE} of {limit:,} bytes")


def gunzip(packed: bytes, limit: int) -> bytes:
    """Unlike the HTTP libraries, this refuses a stream that is cut off. A limit of 0 is none."""
    body = b""
    for _ in range(_MOST_GZIP_MEMBERS):
        stream = zlib.decompressobj(_GZIP_OR_ZLIB)
        try:
            body += stream.decompress(packed, limit and limit + 1 - len(body))
        except zlib.error:
            raise BadResponse("compressed body is damaged") from None
        if 0 < limit < len(body):
            del body  # which the error's traceback would keep in memory
            raise too_large(limit)
        if not stream.eof:
            raise BadResponse("compressed body is cut off")
        packed = stream.unused_data
        if not packed.startswith(GZIP_MAGIC):
            return body
    raise BadResponse(f"compressed body has over {_MOST_GZIP_MEMBERS:,} parts")
