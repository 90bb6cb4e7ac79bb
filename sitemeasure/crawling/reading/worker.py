"""The process that reads pages for a fast crawl. It imports neither Scrapy nor numpy."""

import struct
import sys
from typing import BinaryIO

from msgspec import Struct, msgpack

from analysis.feed.records import UrlRecord
from analysis.feed.warc import payload_digest, response_record
from analysis.web import markup
from analysis.web.site import Site

LENGTH = struct.Struct("<Q")  # goes before each message


class ReadPage(Struct, array_like=True):
    row: UrlRecord
    warc_record: bytes


class Job(Struct, array_like=True):
    """All the work that a page takes: parsing, hashing and compressing."""

    row: UrlRecord
    url: str  # where the page was served, which relative hrefs start from
    body: bytes
    content_type: str
    headers: list[tuple[bytes, bytes]]

    def run(self, site: Site) -> ReadPage:
        row, body = self.row, self.body
        markup.describe(row, *markup.parse(body, self.content_type), site, self.url)
        row.content_hash = digest = payload_digest(body)
        return ReadPage(row, response_record(row.url, row.status or 0, self.headers, body, digest))


def framed(message: object) -> bytes:
    content = msgpack.encode(message)
    return LENGTH.pack(len(content)) + content


def serve(site: Site, jobs: BinaryIO, answers: BinaryIO) -> None:
    """Say that the worker is ready, then answer each job in turn until the crawl hangs up."""
    decode = msgpack.Decoder(Job).decode
    answer: ReadPage | None = None
    while True:
        answers.write(framed(answer))
        answers.flush()
        if not (length := jobs.read(LENGTH.size)):
            return
        answer = decode(jobs.read(*LENGTH.unpack(length))).run(site)


if __name__ == "__main__":
    home, asked, folder = sys.argv[1:]
    serve(Site(home, asked, folder, subdomains=False), sys.stdin.buffer, sys.stdout.buffer)
