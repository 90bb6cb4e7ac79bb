"""The share of a crawl's CPU time that goes to finding variants, on Debian's manuals.

python -m benchmarks.content.cost [MANUAL ...]
"""

import argparse
import tempfile
import time
from pathlib import Path

from analysis.content.policy import VariantGuard
from analysis.feed.reading import Feed, only_feed
from analysis.feed.records import Outcome
from analysis.feed.state import CrawlState
from analysis.feed.warc import read_page
from analysis.output import format_table
from analysis.web import markup
from analysis.web.text import sketch_text
from benchmarks.corpus import manual
from benchmarks.nginx import serve
from benchmarks.timing import installed, timed


def sketching_seconds(feed: Feed) -> float:
    seconds = 0.0
    with feed.warc_path.open("rb") as warc:
        for page in feed.state.rows_with(Outcome.PAGE):
            document, _ = markup.parse(*read_page(warc, page))
            began = time.process_time()
            sketch_text(document)
            seconds += time.process_time() - began
    return seconds


def judging_seconds(feed: Feed) -> float:
    """The guard's reviews, as the log is played again."""
    state, seconds = CrawlState(feed.manifest.starts), 0.0
    guard = VariantGuard(state)
    for record in feed.records():
        state.add(record)
        began = time.process_time()
        guard.pick(lambda: None)
        seconds += time.process_time() - began
    return seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("manuals", nargs="*", default=["gimp", "postgresql", "scipy"])
    rows = []
    for name in parser.parse_args().manuals:
        with serve(manual(name)) as origin, tempfile.TemporaryDirectory() as feeds:
            start = f"{origin}/index.html"
            run = timed(installed("sitemeasure"), "crawl", start, "--rate", 0, "--feeds", feeds)
            feed = only_feed(Path(feeds))
            parts = sketching_seconds(feed), judging_seconds(feed)
            added = sum(parts) / (run.cpu_seconds - sum(parts))
            seconds = [f"{each:.2f}" for each in (run.cpu_seconds, *parts)]
            rows.append([name, feed.state.count(Outcome.PAGE), *seconds, f"{added:.0%}"])
    print(format_table(["manual", "pages", "crawl, s", "sketching", "judging", "added"], rows))


if __name__ == "__main__":
    main()
