"""A page as a WARC 1.1 response record, and back."""

import base64
import hashlib
import re
import time
import uuid
from collections.abc import Mapping
from http.client import responses as reason_phrases
from typing import BinaryIO

from isal import isal_zlib

from analysis.errors import RECRAWL, SitemeasureError
from analysis.feed.records import UrlRecord

DOM_TYPE = "text/html; charset=utf-8"

# The stored body is decoded, so these would no longer describe it.
_TRANSFER_HEADERS = {"content-encoding", "content-length", "transfer-encoding"}
# A session's cookie is a credential.
_PRIVATE_HEADERS = {"set-cookie", "set-cookie2", "authentication-info"}
_DROPPED_HEADERS = _TRANSFER_HEADERS | _PRIVATE_HEADERS
_CONTENT_TYPE = re.compile(rb"\r\ncontent-type: ([^\r]*)", re.IGNORECASE)
_GZIP = 31


def payload_digest(body: bytes) -> str:
    return "sha1:" + base64.b32encode(hashlib.sha1(body, usedforsecurity=False).digest()).decode()


def response_record(
    url: str, status: int, headers: Mapping[str, list[str]], body: bytes, digest: str
) -> bytes:
    """One record as its own gzip member, which is what lets a reader seek to it."""
    lines = [
        f"HTTP/1.1 {status} {reason_phrases.get(status, 'OK')}",
        *(
            f"{name.title()}: {value}"
            for name, values in headers.items()
            if name not in _DROPPED_HEADERS
            for value in values
        ),
        f"Content-Length: {len(body)}\r\n\r\n",
    ]
    http_head = "\r\n".join(lines).encode("latin-1")
    return _record("response", url, "application/http; msgtype=response", digest, http_head, body)


def conversion_record(url: str, dom: bytes) -> bytes:
    """The page as the browser built it. It follows the page's response record."""
    return _record("conversion", url, DOM_TYPE, payload_digest(dom), dom)


def _record(kind: str, url: str, content_type: str, digest: str, *block: bytes) -> bytes:
    warc_head = (
        "WARC/1.1\r\n"
        f"WARC-Type: {kind}\r\n"
        f"WARC-Record-ID: <{uuid.uuid4().urn}>\r\n"
        f"WARC-Date: {time.strftime('%Y-%m-%dT%H:%M:%SZ', time.gmtime())}\r\n"
        f"WARC-Target-URI: {url}\r\n"
        f"WARC-Payload-Digest: {digest}\r\n"
        f"Content-Type: {content_type}\r\n"
        f"Content-Length: {sum(map(len, block))}\r\n\r\n"
    )
    record = b"".join([warc_head.encode(), *block, b"\r\n\r\n"])
    return isal_zlib.compress(record, level=1, wbits=_GZIP)


def read_page(warc: BinaryIO, page: UrlRecord) -> tuple[bytes, str | None]:
    """The body and the Content-Type of a page, from its feed's WARC file.

    They are those of the rendered page, if that is what the row describes.
    """
    warc.seek(page.warc_offset or 0)
    served = warc.read((page.warc_length or 0) - (page.dom_length or 0))
    try:
        record = isal_zlib.decompress(served, wbits=_GZIP)
        if page.dom_length:
            rendered = isal_zlib.decompress(warc.read(page.dom_length), wbits=_GZIP)
            if page.is_rendered:
                return rendered.partition(b"\r\n\r\n")[2].removesuffix(b"\r\n\r\n"), DOM_TYPE
        _, http_head, body = record.split(b"\r\n\r\n", 2)
    except (isal_zlib.error, ValueError):  # type: ignore[misc]
        raise SitemeasureError(f"{warc.name} is damaged at {page.url}. {RECRAWL}") from None
    content_type = b", ".join(_CONTENT_TYPE.findall(http_head)).decode("latin-1")
    return body.removesuffix(b"\r\n\r\n"), content_type or None
