"""What a response is, alike for a crawl and for an archive."""

import re

from w3lib.encoding import html_to_unicode

PDF_MAGIC = b"%PDF-"
SNIFF_BYTES = 1445

_HTML_TYPES = {"text/html", "application/xhtml+xml"}
_NO_TYPE = {"", "unknown/unknown", "application/unknown", "*/*"}
# MIME Sniffing Standard, 7.1.
_HTML_START = re.compile(
    rb"(?:\xef\xbb\xbf)?\s*<(?:!--|(?:!doctype html|html|head|script|iframe|h1|div|font|table|a"
    rb"|style|title|b|body|br|p)[\s>])",
    re.IGNORECASE,
)


def media_type(content_type: str) -> str:
    name = re.split("[;,]", content_type, maxsplit=1)[0].strip().lower()
    return "" if name in _NO_TYPE or "/" not in name else name


def may_be_html(media: str) -> bool:
    return not media or media in _HTML_TYPES


def is_html(media: str, body: bytes) -> bool:
    if not media:
        return bool(_HTML_START.match(body, 0, SNIFF_BYTES))
    # A static server names the type after the extension, whatever the file holds.
    return media in _HTML_TYPES and not body.startswith(PDF_MAGIC)


def decode_html(body: bytes, content_type: str | None = None) -> tuple[str, str]:
    """The page's encoding and its text."""
    return html_to_unicode(content_type, body)
