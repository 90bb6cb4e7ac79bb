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
    warc_head = (
        "WARC/1.1\r\n"
        "WARC-Type: response\r\n"
        f"WARC-Record-ID: <{uuid.uuid4().urn}>\r\n"
        f"WARC-Date: {time.strftime('%Y-%m-%dT%H:%M:%SZ', time.gmtime())}\r\n"
        f"WARC-Target-URI: {url}\r\n"
        f"WARC-Payload-Digest: {digest}\r\n"
        "Content-Type: application/http; msgtype=response\r\n"
        f"Content-Length: {len(http_head) + len(body)}\r\n\r\n"
    )
    record = b"".join([warc_head.encode(), http_head, body, b"\r\n\r\n"])
    return isal_zlib.compress(record, level=1, wbits=_GZIP)


def read_page(warc: BinaryIO, page: UrlRecord) -> tuple[bytes, str | None]:
    """The body and the Content-Type of a page, from its feed's WARC file."""
    warc.seek(page.warc_offset or 0)
    try:
        record = isal_zlib.decompress(warc.read(page.warc_length or 0), wbits=_GZIP)
        _, http_head, body = record.split(b"\r\n\r\n", 2)
    except (isal_zlib.error, ValueError):  # type: ignore[misc]
        raise SitemeasureError(f"{warc.name} is damaged at {page.url}. {RECRAWL}") from None
    content_type = b", ".join(_CONTENT_TYPE.findall(http_head)).decode("latin-1")
    return body.removesuffix(b"\r\n\r\n"), content_type or None
