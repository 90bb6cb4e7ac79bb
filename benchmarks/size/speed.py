"""What the crawl order and the estimate cost, and how soon `size` answers beside wget2.

example:
  python -m benchmarks.size.speed cost 700 70000 700000
  python -m benchmarks.size.speed race cppreference openjdk scipy
"""

import argparse
import gzip
import json
import statistics
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from itertools import islice
from pathlib import Path

from analysis.feed.log import LOG_NAME
from analysis.feed.reading import Feed, find_feeds
from analysis.feed.records import Ending, Link, LinkKind, Manifest, Outcome, UrlRecord
from analysis.feed.state import CrawlState
from analysis.feed.writing import FeedWriter
from analysis.order.replay import replay
from analysis.output import format_table
from analysis.size.progress import LiveSize
from analysis.size.summary import summarize
from benchmarks import nginx
from benchmarks.corpus import manual
from benchmarks.crawl.speed import CONNECTIONS, wget2
from benchmarks.timing import installed, timed

_LATENCY = 0.02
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
    """CPU seconds in the frontier and the live estimate, beyond those of a breadth-first crawl."""

    def ours() -> None:
        state = CrawlState([address(0)])
        size = LiveSize(state, lambda: None)
        for _ in replay(state, partial(fetch, pages), in_flight=_IN_FLIGHT):
            size.content_pages()

    return _seconds(ours) - _seconds(lambda: sum(1 for _ in _breadth_first(pages)))


def feed_costs(pages: int) -> tuple[float, float]:
    """CPU seconds to parse the JSON of an unfinished feed of this size, and to estimate from it."""
    with tempfile.TemporaryDirectory() as scratch:
        path = Path(scratch)
        writer = FeedWriter(Feed.new(path, Manifest(site="site.test", starts=[address(0)])))
        for record in islice(_breadth_first(2 * pages), pages):
            writer.add(record)
        writer.close(Ending.MAX_PAGES)
        with gzip.open(path / LOG_NAME) as log:
            parsing = _seconds(lambda: sum(1 for _ in map(json.loads, log)))
        return parsing, _seconds(lambda: summarize(Feed.open(path)))


def _breadth_first(pages: int) -> Iterator[UrlRecord]:
    state = CrawlState([address(0)])
    for url in state.urls:
        state.add(record := fetch(pages, url))
        yield record


def _seconds(job: Callable[[], object]) -> float:
    began = time.process_time()
    job()
    return time.process_time() - began


def cost(sizes: list[str]) -> str:
    rows = []
    for pages in map(int, sizes or [700, 7000, 70_000]):
        feed = [f"{s:.2f}" for s in feed_costs(pages)] if pages <= _LARGEST_FEED else [None] * 2
        rows.append([pages, f"{1000 * crawl_cost(pages) / pages:.3f}", *feed])
    return format_table(["pages", "ms a page in a crawl", "s to parse", "s to estimate"], rows)


def race(manuals: list[str]) -> str:
    """Medians of three runs, each with 16 connections to a server that waits 20 ms."""
    rows = []
    for name in manuals or ["cppreference", "openjdk", "scipy"]:
        with nginx.serve(manual(name), latency=_LATENCY) as origin:
            runs = [_race_once(f"{origin}/index.html", seed) for seed in range(3)]
        ours, requests, estimate, theirs, pages = map(statistics.median, zip(*runs, strict=True))
        rows.append(
            [
                name,
                pages,
                estimate,
                requests,
                f"{ours:.2f}",
                f"{theirs:.2f}",
                f"{theirs / ours:.1f}x",
            ]
        )
    return format_table(
        ["site", "pages", "estimate", "requests", "size, s", "wget2, s", "ratio"], rows
    )


def _race_once(start: str, seed: int) -> tuple[float, int, int, float, int]:
    with tempfile.TemporaryDirectory() as feeds, tempfile.TemporaryDirectory() as copy:
        options = [f"-adomain={start}", "-arate=0", "-awithin=30", f"-aseed={seed}"]
        options += [f"-afeeds={feeds}", f"-sCONCURRENT_REQUESTS_WITHOUT_RATE={CONNECTIONS}"]
        seconds = timed(installed("scrapy"), "crawl", "site", *options).seconds
        feed = Feed.open(*find_feeds(Path(feeds)))
        return (
            seconds,
            feed.state.answers,
            summarize(feed).pages.estimate,
            *wget2(start, Path(copy)),
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=["cost", "race"])
    parser.add_argument("sites", nargs="*", help="numbers of pages for cost, manuals for race")
    arguments = parser.parse_args()
    print((cost if arguments.part == "cost" else race)(arguments.sites))


if __name__ == "__main__":
    main()
