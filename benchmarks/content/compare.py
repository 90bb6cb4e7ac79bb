"""The time of `compare` on two large feeds, in which one page in a hundred was edited.

python -m benchmarks.content.compare [--pages 70000]
"""

import argparse
import json
from pathlib import Path

from analysis.feed.reading import Feed
from analysis.feed.records import Ending, Manifest
from analysis.feed.writing import FeedWriter
from analysis.web.reading import Job
from analysis.web.responses import Answer
from analysis.web.site import Site
from benchmarks.corpus import CACHE
from benchmarks.timing import installed, timed
from sitemeasure.demo.campus import Campus

HOME = "http://campus.test/"


def write_feed(path: Path, pages: int, *, is_edited: bool) -> None:
    site, headers = Site(HOME, HOME, "/", subdomains=False), {"content-type": ["text/html"]}
    writer = FeedWriter(Feed.new(path, Manifest(site=site.name, starts=[HOME])))
    for number, (address, html) in enumerate(Campus(pages).pages()):
        if is_edited:  # a new notice in the template, so that every page's bytes differ
            news = f"<p>Corrected in issue {number}.</p>" * (number % 100 == 50)
            html = html.replace("</h1>", f"</h1>{news}<p>We are closed on Monday.</p>", 1)
        url = HOME + address[1:]
        reading = Job(url, Answer(url, 200, headers, html.encode())).run(site)
        reading.row.warc_offset = writer.add_warc_record(reading.warc_record)
        reading.row.warc_length = len(reading.warc_record)
        writer.add(reading.row)
    writer.close(Ending.COMPLETE)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pages", type=int, default=70_000)
    pages = parser.parse_args().pages
    feeds = [CACHE / f"compare-{pages}" / name for name in ("old", "new")]
    for feed in feeds:
        if not feed.exists():
            write_feed(feed, pages, is_edited=feed.name == "new")
    run = timed(installed("sitemeasure"), "compare", *feeds, "--json", exits=(0, 3))
    (found,) = json.loads(run.output)
    print(
        f"{found['old']['content_pages']:,} pages, {len(found['changed']):,} changed: "
        f"{run.seconds:.1f} s, {run.cpu_seconds:.1f} s of CPU, {run.megabytes} MB"
    )


if __name__ == "__main__":
    main()
