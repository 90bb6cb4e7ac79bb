"""Write one self-contained HTML report on each crawled site's size, types, faults and sample.

examples:
  sitemeasure report feeds/example.org -o report.html --pages 30 --add-random
  sitemeasure report feeds/example.org --sample plan.json
"""

import argparse
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from analysis.command import tell
from analysis.errors import SitemeasureError, UsageError
from analysis.planning.options import PlanOptions, add_plan_arguments, given_plan_options
from analysis.progress import Progress, progress_bar
from sitemeasure.cli.crawling import add_crawl_options, crawl_options
from sitemeasure.options import REVISIT_OPTIONS

if TYPE_CHECKING:
    from analysis.feed.reading import Feed
    from analysis.planning.result import Plan
    from analysis.types.counting import PageType

SAMPLE_PAGES = 20
_MOST_THUMBNAILS = 75  # in a file, shared equally among its sites
_PLAN_OPTIONS = ("pages", "budget", "cover", "include", "checked", "add_random", "seed")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("feeds", nargs="?", type=Path, default=Path("feeds"), help="a feed, or a folder of them")
    add("-o", "--output", type=Path, default=Path("report.html"), help="default: report.html")
    add(
        "--sample",
        type=Path,
        metavar="FILE",
        help="the pages to check, as the output of `plan --json` or a list of URLs "
        f"(default: a plan of {SAMPLE_PAGES} pages, which the options below change)",
    )
    add_plan_arguments(parser, *_PLAN_OPTIONS)
    add("--no-thumbnails", action="store_true", help="do not open the live site in a browser")
    add_crawl_options(parser, REVISIT_OPTIONS)


def run(arguments: argparse.Namespace) -> int:
    from analysis.feed.reading import Feed, find_feeds
    from analysis.output import replacing, require_writable
    from analysis.report.page import render_report
    from analysis.report.site import describe_site

    options, access = _plan_options(arguments), crawl_options(arguments)
    paths = find_feeds(arguments.feeds)
    if len(paths) > 1 and ("include" in options or access.keys() & {"auth", "header", "cookie"}):
        raise UsageError(f"{arguments.feeds} holds several feeds. For these options, name one.")
    thumbnails = 0 if arguments.no_thumbnails else _MOST_THUMBNAILS // len(paths)
    require_writable(arguments.output)
    sites = []
    for feed in map(Feed.open, paths):
        with progress_bar() as progress:
            site = describe_site(feed, _plan(feed, arguments.sample, options, progress))
        if types := site.size.types[:thumbnails]:
            site = replace(site, thumbnails=_thumbnails(feed, types, access))
        sites.append(site)
    with replacing(arguments.output) as file:
        file.write(render_report(sites))
    tell(f"Wrote {arguments.output}.")
    return 0


def _plan_options(arguments: argparse.Namespace) -> dict[str, Any]:
    values = given_plan_options(arguments, *_PLAN_OPTIONS)
    given = {name: value for name, value in values.items() if value is not False}
    if arguments.sample and given:
        option = f"--{next(iter(given)).replace('_', '-')}"
        raise UsageError(f"--sample is the whole sample, so it takes no {option}. Leave one out.")
    options = {"cover": "patterns", "pages": None if "budget" in given else SAMPLE_PAGES, **given}
    PlanOptions(**options)  # refuses a bad number before any feed is read
    return options


def _plan(
    feed: "Feed", sample: Path | None, options: dict[str, Any], progress: Progress
) -> "Plan | None":
    from analysis.feed.records import Outcome
    from analysis.planning.planner import make_plan
    from analysis.planning.sources import feed_source
    from analysis.report.samples import plan_from_file

    if not feed.state.count(Outcome.PAGE):
        return None
    if sample:
        return plan_from_file(feed_source(feed), sample, progress)
    return make_plan(feed_source(feed), progress=progress, curve=False, **options)


def _thumbnails(
    feed: "Feed", types: "Sequence[PageType]", access: dict[str, Any]
) -> dict[str, bytes]:
    from sitemeasure.cli.console import stop_on_signals
    from sitemeasure.thumbnails import take_thumbnails

    try:
        with stop_on_signals() as stop:
            return take_thumbnails(feed, types, access, stop)
    except UsageError:
        raise
    except SitemeasureError as error:
        tell(f"No thumbnails of {feed.site}. {error}")
        return {}
