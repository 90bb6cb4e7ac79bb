"""What the crawl order and the estimate cost, on made-up sites of growing size.

example:
  python -m benchmarks.size.speed
  python -m benchmarks.size.speed 700000
"""

import argparse
import json
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from itertools import islice
from pathlib import Path

from analysis.feed.reading import Feed
from analysis.feed.records import LOG_NAME, Ending, Link, LinkKind, Manifest, Outcome, UrlRecord
from analysis.feed.state import CrawlState
from analysis.feed.writing import FeedWriter
from analysis.order.replay import replay
from analysis.output import format_table
from analysis.size.summary import summarize
from analysis.size.verdict import LiveSize

_IN_FLIGHT = 32
_LARGEST_FEED = 100_000


def address(number: int) -> str:
    return (
        f"http://site.test/topic-{'abcdefg'[number % 7]}/{2000 + number % 25}/story-{number}.html"
    )


def fetch(pages: int, url: str) -> UrlRecord:
    """A page with 40 links: a menu, its children in a tree, and some far-off pages."""
    number = int(url.rpartition("-")[2].removesuffix(".html"))
    children = range(10 * number + 1, min(10 * number + 11, pages))
    others = ((number * 7919 + k * k) % pages for k in range(20 - len(children)))
    targets = map(address, [*range(20), *children, *others])
    links = tuple(Link(target[16:], target, LinkKind.SITE, text="A story") for target in targets)
    return UrlRecord(url, Outcome.PAGE, status=200, links=links)


def crawl_cost(pages: int) -> float:
    """Seconds in the frontier and the live estimate, beyond those of a breadth-first crawl."""

    def ours() -> None:
        feed = Feed.new(Path(), Manifest(site="site.test", starts=[address(0)]))
        state, size = feed.state, LiveSize(feed)
        for _ in replay(state, partial(fetch, pages), in_flight=_IN_FLIGHT):
            size.latest()

    return _seconds(ours) - _seconds(lambda: sum(1 for _ in _breadth_first(pages)))


def feed_costs(pages: int) -> tuple[float, float]:
    """Seconds to parse the JSON of an unfinished feed of so many pages, and to estimate from it."""
    with tempfile.TemporaryDirectory() as scratch:
        path = Path(scratch)
        writer = FeedWriter(Feed.new(path, Manifest(site="site.test", starts=[address(0)])))
        for record in islice(_breadth_first(2 * pages), pages):
            writer.add(record)
        writer.close(Ending.MAX_PAGES)
        with (path / LOG_NAME).open("rb") as log:
            parsing = _seconds(lambda: sum(1 for _ in map(json.loads, log)))
        return parsing, _seconds(lambda: summarize(Feed.open(path)))


def _breadth_first(pages: int) -> Iterator[UrlRecord]:
    state = CrawlState([address(0)])
    for url in state.urls:
        state.add(record := fetch(pages, url))
        yield record


def _seconds(job: Callable[[], object]) -> float:
    began = time.perf_counter()
    job()
    return time.perf_counter() - began


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sizes", nargs="*", type=int, default=[700, 7000, 70_000])
    rows = []
    for pages in parser.parse_args().sizes:
        feed = [f"{s:.2f}" for s in feed_costs(pages)] if pages <= _LARGEST_FEED else [None] * 2
        rows.append([pages, f"{1000 * crawl_cost(pages) / pages:.3f}", *feed])
    print(format_table(["pages", "ms a page in a crawl", "s to parse", "s to estimate"], rows))


if __name__ == "__main__":
    main()
