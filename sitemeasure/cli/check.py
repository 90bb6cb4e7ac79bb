"""List what is broken on each crawled site, and where. Exit 3 if anything is.

It checks links, #fragments, and the images, scripts, styles and media that pages use.

examples:
  sitemeasure check feeds/example.org
  sitemeasure check --outside --json
"""

import argparse
import sys
from pathlib import Path

from analysis.command import FOUND_FAULTS, tell
from analysis.errors import SitemeasureError, UsageError
from sitemeasure.cli.crawling import add_crawl_options, crawl_options

_OPTIONS = ["rate", "auth", "header", "cookie", "proxy", "ca_file"]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("feeds", nargs="?", type=Path, default=Path("feeds"), help="a feed, or a folder of them")
    add("--outside", action="store_true", help="ask other hosts too")
    add("--json", action="store_true", help="print a list with one object per site")
    add_crawl_options(parser, _OPTIONS)


def run(arguments: argparse.Namespace) -> int:
    from analysis.feed.reading import Feed, find_feeds
    from analysis.output import write_json
    from sitemeasure.checking import check_feed
    from sitemeasure.cli.console import stop_on_signals
    from sitemeasure.credentials import has_secrets

    paths, options, checks = find_feeds(arguments.feeds), crawl_options(arguments), []
    if len(paths) > 1 and has_secrets(options):
        raise UsageError("Credentials belong to one site. Name its feed.")
    with stop_on_signals() as stop:
        for path in paths:
            try:
                checks.append(check_feed(Feed.open(path), options, stop, outside=arguments.outside))
            except SitemeasureError as error:
                if len(paths) == 1:
                    raise
                tell(f"error: {error}")
    if arguments.json:
        write_json(sys.stdout, [check.to_json() for check in checks])
    else:
        print(*(check.text() for check in checks), sep="\n\n")
    if len(checks) < len(paths):
        return 1
    return FOUND_FAULTS if any(check.broken for check in checks) else 0
