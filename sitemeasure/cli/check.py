"""List what is broken on a site, and where. Exit 3 if anything is.

It checks links, #fragments, and the images, scripts, styles and media that pages use.
A site is crawled first. The same command goes on after a stop.

examples:
  sitemeasure check example.org --outside
  sitemeasure check feeds/example.org --json
"""

import argparse
import sys
from pathlib import Path
from typing import Any

from analysis.command import FOUND_FAULTS, tell
from analysis.errors import SitemeasureError, UsageError
from sitemeasure.cli.crawling import add_crawl_options, crawl_options
from sitemeasure.options import REVISIT_OPTIONS, is_site


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    what = "a host or URL, a feed, or a folder of feeds (default: feeds)"
    add("source", nargs="?", default="feeds", metavar="SITE|FEEDS", help=what)
    add("--outside", action="store_true", help="ask other hosts too")
    add("--json", action="store_true", help="print a list with one object per site")
    add_crawl_options(parser, REVISIT_OPTIONS)
    add_crawl_options(
        parser.add_argument_group("for a site's crawl"), but=["within", *REVISIT_OPTIONS]
    )


def run(arguments: argparse.Namespace) -> int:
    from analysis.feed.reading import Feed
    from analysis.output import write_json
    from analysis.progress import progress_bar
    from sitemeasure.checking import check_feed
    from sitemeasure.cli.console import stop_on_signals
    from sitemeasure.credentials import has_secrets

    options, checks, notes = crawl_options(arguments), [], []
    paths, is_new = _feeds(arguments.source, options)
    if len(paths) > 1 and has_secrets(options):
        raise UsageError("Credentials belong to one site. Name its feed.")
    for path in paths:
        try:
            feed = Feed.open(path)
            with stop_on_signals() as stop, progress_bar() as progress:
                check = check_feed(
                    feed, options, stop, outside=arguments.outside, progress=progress
                )
        except SitemeasureError as error:
            if len(paths) == 1:
                raise
            tell(f"{path}: error: {error}")
            continue
        checks.append(check)
        if not is_new and (check.broken or feed.is_from_an_earlier_day):
            notes.append(
                f"The pages of {feed.site} are as they were crawled on {feed.dates[1]}. "
                "To read them again, name the site and add --fresh."
            )
    if arguments.json:
        write_json(sys.stdout, [check.to_json() for check in checks])
    else:
        print(*(check.text() for check in checks), sep="\n\n")
    sys.stdout.flush()
    for note in notes:
        tell(note)
    if len(checks) < len(paths):
        return 1
    return FOUND_FAULTS if any(check.broken for check in checks) else 0


def _feeds(source: str, options: dict[str, Any]) -> tuple[list[Path], bool]:
    """The feeds to check, and whether they were crawled just now."""
    from analysis.feed.reading import find_feeds
    from sitemeasure.cli.console import crawl_to_the_end

    if is_site(source):
        options["domain"] = source  # which may hold credentials
        result = crawl_to_the_end(options)
        assert result.feed
        return [result.feed.path], not result.was_complete
    if others := options.keys() - set(REVISIT_OPTIONS):
        raise UsageError(f"{source} is not crawled, so it takes no {min(others)}. Name a site.")
    return find_feeds(Path(source)), False
