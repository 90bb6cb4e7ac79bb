"""The broken links of a feed, as they are written on its pages."""

from collections.abc import Iterator
from typing import NamedTuple

from analysis.feed.graph import LinkGraph
from analysis.feed.reading import Feed
from analysis.feed.records import Link, LinkKind, Outcome, UrlRecord
from analysis.feed.state import CrawlState

MALFORMED = "malformed address"


class BrokenLink(NamedTuple):
    page: str
    link: Link
    reason: str


def broken_links(feed: Feed, graph: LinkGraph | None = None) -> Iterator[BrokenLink]:
    """Each hyperlink that a visitor could not follow to a place on the site, in fetch order."""
    reasons = reasons_by_url(feed.state, graph or LinkGraph.of(feed.state))
    for page in pages_with_links(feed):
        for link in page.links:
            if link.kind is LinkKind.INVALID:
                yield BrokenLink(page.url, link, MALFORMED)
            elif link.kind is LinkKind.SITE and (reason := reasons.get(link.target or "")):
                yield BrokenLink(page.url, link, reason)


def pages_with_links(feed: Feed) -> Iterator[UrlRecord]:
    """The log's records of pages, which unlike their rows have the links.

    A page that was rendered later has two. The second holds only the links that the first lacks.
    """
    state = feed.state
    for record in feed.records():
        if isinstance(record, UrlRecord) and state.outcome(state.ids[record.url]) is Outcome.PAGE:
            yield record


def reasons_by_url(state: CrawlState, graph: LinkGraph) -> dict[str, str]:
    """Each URL that is broken, or redirects to one that is."""
    dead_ends = graph.is_broken[graph.final].nonzero()[0].tolist()
    return {state.urls[url_id]: why_broken(state, graph, url_id) for url_id in dead_ends}


def why_broken(state: CrawlState, graph: LinkGraph, url_id: int) -> str:
    """For a URL whose redirects, if any, end on a broken one."""
    end = int(graph.final[url_id])
    row = state.rows[end]
    assert row
    if row.redirect:
        return "redirect loop" if row.redirect.target else f"redirects to a {MALFORMED}"
    reason = row.reason or row.outcome
    return reason if end == url_id else f"redirects to {row.url}: {reason}"
