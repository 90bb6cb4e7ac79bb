"""`size` and `crawl` on running sites whose content pages are known.

python -m benchmarks.content.sites http://wiki.test/=109 http://git.test/
"""

import argparse
import json
import tempfile
from pathlib import Path

from analysis.feed.reading import Feed, find_feeds
from analysis.output import format_table
from benchmarks.timing import installed, timed


def measure(command: str, site: str, seed: int) -> tuple[int, int, bool]:
    """The content pages, the requests made, and whether the crawl came to an end."""
    with tempfile.TemporaryDirectory() as feeds:
        options = ["--rate", 0, "--seed", seed, "--max-time", 600, "--feeds", feeds, "--json"]
        (size,) = json.loads(timed(installed("sitemeasure"), command, site, *options).output)
        state = Feed.open(find_feeds(Path(feeds))[0]).state
        answered = sum(row.status is not None for row in state.rows if row)
        requests = (
            answered + len(state.probes) + len(state.guesses) + len(state.sitemaps) + 1
        )  # and robots.txt
        return size["content_pages"]["estimate"], requests, size["complete"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sites", nargs="+", metavar="URL[=CONTENT_PAGES]")
    parser.add_argument("--commands", nargs="+", default=["size", "crawl"])
    parser.add_argument("--runs", type=int, default=2, help="each with another seed")
    arguments, rows = parser.parse_args(), []
    for given in arguments.sites:
        site, _, truth = given.partition("=")
        for command in arguments.commands:
            runs = [measure(command, site, seed) for seed in range(arguments.runs)]
            columns = [", ".join(map(str, column)) for column in zip(*runs, strict=True)]
            rows.append([site, truth or None, command, *columns])
    print(format_table(["site", "true", "command", "content pages", "requests", "complete"], rows))


if __name__ == "__main__":
    main()
