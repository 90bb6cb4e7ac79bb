"""Reading a sitemap (sitemaps.org), in its XML, text, RSS and Atom forms."""

import html
import re

from parsel import Selector

from analysis.feed.records import NO_SITEMAP
from analysis.web.responses import GZIP_MAGIC, BadResponse, decode_html, gunzip

MAX_BYTES = 64 * 2**20  # the protocol allows 50 MiB

# After one fault, an XML parser drops every later `&amp;`. So the usual faults are mended first.
_FAULT = re.compile(
    r"(?P<cdata><!\[CDATA\[(?:.*?\]\]>|.*))|<!--(?:.*?-->|.*)"
    r"|(?P<reference>&(?!(?:amp|lt|gt|quot|apos);)(?:#?\w{1,30};)?)",
    re.DOTALL,
)
_CONTROL = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_ROOT = re.compile(r"<(?:\w{1,20}:)?(?:urlset|sitemapindex|rss|feed)[\s>/]")
_ENTRIES = {
    "urlset": "/*/*/*[local-name() = 'loc']/text()",
    "rss": "/*/*/item/link/text()",
    "feed": "/*/*[local-name() = 'entry']/*[local-name() = 'link']"
    "[not(@rel) or @rel = 'alternate']/@href",
}


def parse_sitemap(body: bytes) -> tuple[list[str], list[str]]:
    """The URLs that a sitemap lists, and the sitemaps that it lists."""
    if body.startswith(GZIP_MAGIC):
        body = gunzip(body, MAX_BYTES)
    text = decode_html(body)[1].strip()
    if text.startswith(("http://", "https://")):
        return [line for line in map(str.strip, text.splitlines()) if "://" in line], []
    text = _CONTROL.sub("", _FAULT.sub(_mended, text))
    if not (root := _ROOT.search(text)):  # a script's warnings may come before it
        raise BadResponse(NO_SITEMAP)
    document = Selector(text=text[root.start() :], type="xml")
    kind = document.xpath("local-name(/*)").get()
    if kind == "sitemapindex":
        return [], _values(document, _ENTRIES["urlset"])
    if kind in _ENTRIES:
        return _values(document, _ENTRIES[kind]), []
    raise BadResponse(NO_SITEMAP)


def _mended(fault: re.Match[str]) -> str:
    """A reference that XML does not know is read as in HTML, and a comment is dropped."""
    return fault["cdata"] or html.escape(html.unescape(fault["reference"] or ""))


def _values(document: Selector, xpath: str) -> list[str]:
    return [value for text in document.root.xpath(xpath) if (value := text.strip())]
