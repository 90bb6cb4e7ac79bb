"""From an answer to its row in the feed: all the parsing, hashing and compressing of a crawl.

A fast crawl does this in a second process, so this module imports neither Scrapy nor numpy.
"""

import re
import sys
import time
from multiprocessing.connection import Connection
from urllib.parse import unquote

from msgspec import Struct, msgpack
from turbohtml import Document

from analysis.feed.records import Outcome, Sign, UrlRecord
from analysis.feed.warc import payload_digest, response_record
from analysis.types.sketch import sketch_markup
from analysis.web import markup, urls
from analysis.web.responses import PDF_MAGIC, Answer
from analysis.web.scripts import describe_scripts
from analysis.web.site import Site
from analysis.web.text import says_unwritten, sketch_text

UNWRITTEN = "a wiki page that nobody has written"

_WORD = re.compile(r"\w+")


class NotFoundPage(Struct, frozen=True, array_like=True):
    """How a site answers for missing URLs with status 200."""

    fixed: frozenset[str]  # the words, media and hrefs that two such answers share
    varying: int  # how many others one may have
    is_shell: bool = False  # an app answers so for its real pages too, and fills them in

    @classmethod
    def of(cls, first: set[str], second: set[str]) -> "NotFoundPage":
        shared = first & second
        return cls(frozenset(shared), 2 * max(len(first - shared), len(second - shared)))

    def matches(self, url: str, contents: set[str]) -> bool:
        echo = set(_WORD.findall(unquote(url).lower()))
        return self.fixed <= contents and len(contents - self.fixed - echo) <= self.varying


class Reading(Struct, array_like=True):
    row: UrlRecord
    warc_record: bytes = b""  # of a page: its headers and bytes, compressed


class Job(Struct, array_like=True):
    url: str  # in its one spelling; relative hrefs start from `answer.url`, which is as served
    answer: Answer
    not_found: NotFoundPage | None = None

    def run(self, site: Site) -> Reading:
        row = UrlRecord(self.url, *self.answer.outcome(), self.answer.status, time=now())
        row.content_type = self.answer.media_type or None
        if row.outcome is Outcome.PAGE:
            return _read_page(row, self.answer, site, self.not_found)
        if row.outcome is Outcome.REDIRECT:
            row.redirect = site.link(self.answer.url, self.answer.location or "", "location")
        elif self.answer.body.startswith(PDF_MAGIC):
            row.content_type = "application/pdf"
        return Reading(row)


def _read_page(
    row: UrlRecord, answer: Answer, site: Site, not_found: NotFoundPage | None
) -> Reading:
    url, body = row.url, answer.body
    document = _describe(row, answer, site)
    if row.noindex and says_unwritten(document):
        return Reading(as_soft_404(row, UNWRITTEN))
    if not_found and not_found.matches(url, page_contents(row, document)):
        if not not_found.is_shell:
            return Reading(as_soft_404(row))
        row.script_shell, row.script_sign = True, Sign.SHELL
    row.size, row.content_hash = len(body), payload_digest(body)
    return Reading(row, response_record(url, answer.status, answer.headers, body, row.content_hash))


def _describe(row: UrlRecord, answer: Answer, site: Site) -> Document:
    document, encoding = markup.parse(answer.body, answer.header("content-type"))
    row.markup_sketch = sketch_markup(document)
    row.text_sketch = sketch_text(document)
    markup.describe(row, answer, document, encoding, site)
    describe_scripts(row, document)
    return document


def read_again(page: UrlRecord, body: bytes, content_type: str | None, site: Site) -> None:
    """Fill in the fields that a page's row of format 1 lacks."""
    row = UrlRecord(page.url, Outcome.PAGE)
    _describe(row, Answer(page.url, 200, {"content-type": [content_type or ""]}, body), site)
    page.markup_sketch, page.text_sketch = row.markup_sketch, row.text_sketch
    page.gist, page.actions = row.gist, row.actions


def as_soft_404(page: UrlRecord, reason: str = "same as the answer for a missing URL") -> UrlRecord:
    return UrlRecord(page.url, Outcome.SOFT_404, reason, page.status, page.content_type, page.time)


def page_contents(page: UrlRecord, document: Document) -> set[str]:
    """The page's words, media and hrefs. Words with digits are left out: clocks change them."""
    media = markup.media_addresses(document)
    data = [script.text for script in document.select("script[type*=json i]")]
    words = set(_WORD.findall(" ".join([*data, *markup.visible_text(document)]).lower()))
    hrefs = set(map(urls.clean, {link.href for link in page.links}))
    return set(filter(str.isalpha, words)) | media | hrefs


def now() -> float:
    return round(time.time(), 3)


def serve(site: Site, pipe: Connection) -> None:
    """Say that this process is ready, then do each job in turn until the crawl hangs up."""
    decode = msgpack.Decoder(Job).decode
    pipe.send_bytes(msgpack.encode(None))
    while True:
        pipe.send_bytes(msgpack.encode(decode(pipe.recv_bytes()).run(site)))


if __name__ == "__main__":
    home, asked, folder = sys.argv[1:]
    serve(Site(home, asked, folder, subdomains=False), Connection(sys.stdin.fileno()))
