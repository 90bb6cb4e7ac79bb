"""Crawl real manuals from nginx, side by side with wget, wget2 and stock Scrapy.

example:
  python -m benchmarks.crawl.speed
  python -m benchmarks.crawl.speed gimp --peers wget2 --latency 0.02
  python -m benchmarks.crawl.speed --peers --checkout ../sitemeasure-0.1.0
"""

import argparse
import json
import statistics
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

from analysis.feed.reading import Feed, find_feeds
from analysis.feed.records import Outcome
from analysis.output import format_table
from benchmarks import nginx
from benchmarks.corpus import manual
from benchmarks.timing import PROJECT, installed, timed

SITES = ["gimp", "postgresql", "scipy", "cppreference"]
CONNECTIONS = 16
_SERVER_ERROR = 8  # wget's exit code after any 404

# From a start URL and an empty folder to the seconds taken and the pages fetched.
Crawler = Callable[[str, Path], tuple[float, int]]


def ours(start: str, folder: Path, checkout: Path = PROJECT) -> tuple[float, int]:
    options = [f"-adomain={start}", "-arate=0", f"-afeeds={folder}"]
    options += ["-arender=never"] if checkout == PROJECT else []  # no peer runs scripts
    options += [f"-sCONCURRENT_REQUESTS_WITHOUT_RATE={CONNECTIONS}"]
    run = timed(
        installed("scrapy"), "crawl", "site", *options, cwd=checkout, PYTHONPATH=str(checkout)
    )
    return run.seconds, Feed.open(*find_feeds(folder)).state.count(Outcome.PAGE)


def wget(start: str, folder: Path) -> tuple[float, int]:
    """It follows only what we take for hyperlinks, so it fetches no image or style sheet."""
    origin = "/".join(start.split("/")[:3])
    options = ["-q", "-r", "-linf", "--warc-file=site", "--follow-tags=a,area,frame,iframe,meta"]
    options += [f"--accept-regex=^{origin}/", "--max-redirect=0"]
    run = timed("wget", *options, start, cwd=folder, exits=(0, _SERVER_ERROR))
    return run.seconds, sum(1 for _ in folder.rglob("*.htm*"))


def wget2(start: str, folder: Path) -> tuple[float, int]:
    """It keeps no link table and compresses nothing. It stays on the start's host."""
    options = ["-q", "-r", "-l0", f"--max-threads={CONNECTIONS}", "--ignore-tags=img,link,script"]
    run = timed("wget2", *options, start, cwd=folder, exits=(0, _SERVER_ERROR))
    return run.seconds, sum(1 for _ in folder.rglob("*.htm*"))


def scrapy(start: str, folder: Path) -> tuple[float, int]:
    spider, rows = Path(__file__).with_name("stock_spider.py"), folder / "rows.jsonl"
    run = timed(
        installed("scrapy"), "runspider", spider, f"-astart={start}", "-O", rows, cwd=folder
    )
    with rows.open() as lines:
        return run.seconds, len({json.loads(line)["url"].partition("#")[0] for line in lines})


PEERS: dict[str, Crawler] = {"wget": wget, "wget2": wget2, "scrapy": scrapy}


def compare(site: str, peers: dict[str, Crawler], latency: float, runs: int) -> list[list[object]]:
    crawlers = {"sitemeasure": ours, **peers}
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
    parser.add_argument("--latency", nargs="+", type=float, default=[0, 0.02, 0.1])
    parser.add_argument("--runs", type=int, default=3, help="a crawl of 15 s or more runs once")
    parser.add_argument("--checkout", type=Path, help="of another version, to run beside ours")
    arguments = parser.parse_args()
    rows = []
    for latency in arguments.latency:
        # With latency, only a crawler with as many connections is a peer.
        peers = {name: PEERS[name] for name in arguments.peers if name == "wget2" or not latency}
        if checkout := arguments.checkout:
            peers[checkout.name] = partial(ours, checkout=checkout.resolve())
        for site in arguments.sites:
            rows += compare(site, peers, latency, arguments.runs)
    print(format_table(["site", "latency", "crawler", "pages", "seconds", "against ours"], rows))


if __name__ == "__main__":
    main()
