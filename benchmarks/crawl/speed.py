"""Crawl real manuals from nginx, side by side with wget and with stock Scrapy.

example:
  python -m benchmarks.crawl.speed
  python -m benchmarks.crawl.speed gimp --peers wget --latency 0.02
"""

import argparse
import json
import statistics
import tempfile
from collections.abc import Callable
from pathlib import Path

from analysis.feed.reading import Feed, find_feeds
from analysis.feed.records import Outcome
from analysis.output import format_table
from benchmarks import nginx
from benchmarks.corpus import manual
from benchmarks.timing import installed, timed

SITES = ["gimp", "postgresql", "scipy", "cppreference"]
_SERVER_ERROR = 8  # wget's exit code after any 404

# From a start URL and an empty folder to the seconds taken and the pages fetched.
Crawler = Callable[[str, Path], tuple[float, int]]


def ours(start: str, folder: Path) -> tuple[float, int]:
    options = [f"-adomain={start}", "-arate=0", f"-afeeds={folder}"]
    run = timed(installed("scrapy"), "crawl", "site", *options)
    return run.seconds, Feed.open(*find_feeds(folder)).state.count(Outcome.PAGE)


def wget(start: str, folder: Path) -> tuple[float, int]:
    """It follows only what we take for hyperlinks, so it fetches no image or style sheet."""
    origin = "/".join(start.split("/")[:3])
    options = ["-q", "-r", "-linf", "--warc-file=site", "--follow-tags=a,area,frame,iframe,meta"]
    options += [f"--accept-regex=^{origin}/", "--max-redirect=0"]
    run = timed("wget", *options, start, cwd=folder, exits=(0, _SERVER_ERROR))
    return run.seconds, sum(1 for _ in folder.rglob("*.htm*"))


def scrapy(start: str, folder: Path) -> tuple[float, int]:
    spider, rows = Path(__file__).with_name("stock_spider.py"), folder / "rows.jsonl"
    run = timed(
        installed("scrapy"), "runspider", spider, f"-astart={start}", "-O", rows, cwd=folder
    )
    with rows.open() as lines:
        return run.seconds, len({json.loads(line)["url"].partition("#")[0] for line in lines})


PEERS: dict[str, Crawler] = {"wget": wget, "scrapy": scrapy}


def compare(site: str, peers: list[str], latency: float, runs: int) -> list[list[object]]:
    crawlers = {"sitemeasure": ours, **{name: PEERS[name] for name in peers}}
    results: dict[str, list[tuple[float, int]]] = {name: [] for name in crawlers}
    with nginx.serve(manual(site), latency=latency) as origin:
        for run in range(runs):  # in turns, so that a slow spell of the machine hits all alike
            for name, crawler in crawlers.items():
                if run == 0 or results[name][0][0] < 15:
                    with tempfile.TemporaryDirectory() as folder:
                        results[name].append(crawler(f"{origin}/index.html", Path(folder)))
    seconds = {name: statistics.median(time for time, _ in each) for name, each in results.items()}
    return [
        [
            site,
            latency,
            name,
            results[name][0][1],
            f"{time:.2f}",
            f"{time / seconds['sitemeasure']:.1f}x",
        ]
        for name, time in seconds.items()
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sites", nargs="*", default=SITES)
    parser.add_argument("--peers", nargs="*", choices=PEERS, default=list(PEERS))
    parser.add_argument("--latency", nargs="+", type=float, default=[0, 0.02])
    parser.add_argument("--runs", type=int, default=3, help="a crawl of 15 s or more runs once")
    arguments = parser.parse_args()
    rows = []
    for latency in arguments.latency:
        peers = [name for name in arguments.peers if name == "wget" or not latency]
        for site in arguments.sites:
            rows += compare(site, peers, latency, arguments.runs)
    print(format_table(["site", "latency", "crawler", "pages", "seconds", "against ours"], rows))


if __name__ == "__main__":
    main()
