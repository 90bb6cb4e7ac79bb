"""Feeds for the tests of `analysis`, written without a crawl."""

from analysis.feed.reading import Feed
from analysis.feed.records import Ending, Link, LinkKind, Manifest, Outcome, UrlRecord
from analysis.feed.warc import payload_digest, response_record
from analysis.feed.writing import FeedWriter

ORIGIN = "http://site.test"


def link(path):
    return Link(path, ORIGIN + path, LinkKind.SITE)


def page(path, *linked_paths, **fields):
    links = tuple(map(link, linked_paths))
    return UrlRecord(ORIGIN + path, Outcome.PAGE, status=200, links=links, **fields)


def write_feed(path, records, *, html=None, ended=Ending.COMPLETE, site="site.test"):
    """`html` maps URLs to the markup that the feed's WARC file is to hold for them."""
    writer = FeedWriter(Feed.new(path, Manifest(site=site, starts=[records[0].url])))
    for record in records:
        if isinstance(record, UrlRecord) and record.url in (html or {}):
            body = html[record.url].encode()
            record.content_hash = payload_digest(body)
            headers = {"content-type": ["text/html; charset=utf-8"]}
            stored = response_record(record.url, 200, headers, body, record.content_hash)
            record.warc_offset, record.warc_length = writer.add_warc_record(stored), len(stored)
        writer.add(record)
    writer.close(ended)
    return path
