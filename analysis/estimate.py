"""Tell how many content pages, pages and internal links each crawled site has.

A finished crawl gives exact counts, and an unfinished one an estimate with a 90% interval.

example:
  sitemeasure estimate feeds/
  python -m analysis.estimate feeds/www.u-aizu.ac.jp --table2
"""

import argparse
import sys
from pathlib import Path

from analysis import command
from analysis.errors import SitemeasureError, UsageError

_VIEWS = {
    "json": "print a list with one object per site",
    "csv": "print one row per site",
    "table2": "print the paper's Table 2 for finished crawls",
    "quoted": "the same, followed by the paper's own rows",
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("feeds", nargs="?", type=Path, default=Path("feeds"), help="a feed, or a folder of them")
    add("--seed", type=int, default=0, metavar="N", help="seeds the paper's shuffle (default 0)")
    add("--shuffles", type=int, default=1, metavar="N", help="show the spread over N shuffles")
    views = parser.add_mutually_exclusive_group()
    for name, text in _VIEWS.items():
        views.add_argument(f"--{name}", dest="view", action="store_const", const=name, help=text)
    parser.set_defaults(view="full")


def run(arguments: argparse.Namespace) -> int:
    # Imported here so that --help does not wait for numpy.
    from analysis.feed.reading import Feed, find_feeds
    from analysis.size.summary import summarize
    from analysis.size.tables import write_sizes

    if arguments.seed < 0 or arguments.shuffles < 1:
        raise UsageError("--seed takes 0 or more, and --shuffles 1 or more.")
    paths, sizes = find_feeds(arguments.feeds), []
    for path in paths:
        try:
            feed = Feed.open(path)
            sizes.append(summarize(feed, seed=arguments.seed, shuffles=arguments.shuffles))
        except (SitemeasureError, OSError) as error:
            command.tell(f"error: {error}")
    if not sizes:
        return 1
    write_sizes(sys.stdout, sizes, arguments.view)
    return 0 if len(sizes) == len(paths) else 1


if __name__ == "__main__":
    sys.exit(command.main(sys.modules[__name__], "python -m analysis.estimate"))
