"""Write one self-contained HTML report on each crawled site's size, faults and sample.

example:
  sitemeasure report feeds/example.org -o report.html --pages 30
"""

import argparse
from pathlib import Path

from analysis.command import tell
from analysis.planning.request import COVERS, Request

SAMPLE_PAGES = 20


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("feeds", nargs="?", type=Path, default=Path("feeds"), help="a feed, or a folder of them")
    add("-o", "--output", type=Path, default=Path("report.html"), help="default: report.html")
    limit = parser.add_mutually_exclusive_group().add_argument
    limit("--pages", type=int, metavar="N", help=f"pages in the plan (default {SAMPLE_PAGES})")
    limit("--budget", type=int, metavar="COST", help="or the most tags and attributes in it")
    add("--cover", choices=COVERS, default="patterns", help="as for `plan` (default: patterns)")


def run(arguments: argparse.Namespace) -> int:
    from analysis.feed.reading import Feed, find_feeds
    from analysis.output import replacing
    from analysis.planning.terminal import progress_bar
    from analysis.report.page import render_report
    from analysis.report.site import describe_site

    pages = SAMPLE_PAGES if arguments.pages is arguments.budget is None else arguments.pages
    request = Request(budget=arguments.budget, pages=pages, cover=arguments.cover, curve=True)
    paths = find_feeds(arguments.feeds)
    with replacing(arguments.output) as file, progress_bar() as progress:
        sites = [describe_site(Feed.open(path), request, progress) for path in paths]
        file.write(render_report(sites).encode())
    tell(f"Wrote {arguments.output}.")
    return 0
