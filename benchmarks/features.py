"""Time each feature through each interface: seconds and peak memory of the whole command.

A site is one of Debian's manuals, or a number of pages to generate.

example:
  python -m benchmarks.features 700 70000 eigen
  python -m benchmarks.features 700000 --only sitemeasure
"""

import argparse
import shlex
import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from analysis.feed.reading import Feed, find_feeds
from analysis.feed.records import Outcome
from benchmarks import nginx
from benchmarks.corpus import campus, manual
from benchmarks.timing import installed, timed

_API = 'python -c "import sitemeasure as sm; {}"'.format
STEPS = [
    ("size", "sitemeasure size {start} --rate 0 --feeds {feeds}"),
    ("crawl", "scrapy crawl site -a domain={start} -a rate=0 -a feeds={feeds}"),
    ("crawl", _API("sm.crawl('{start}', rate=0, feeds='{feeds}')")),
    ("crawl", "sitemeasure crawl {start} --rate 0 --feeds {feeds}"),
    ("estimate", "python -m analysis.estimate {feeds}"),
    ("estimate", _API("sm.estimate('{feeds}')")),
    ("estimate", "sitemeasure estimate {feeds}"),
    ("plan by pages", "python -m analysis.plan {feeds} --budget 10000"),
    ("plan by pages", _API("sm.plan('{feeds}', budget=10000)")),
    ("plan by pages", "sitemeasure plan {feeds} --budget 10000"),
    ("plan by patterns", "sitemeasure plan {feeds} --pages 20 --cover patterns"),
    ("report", "sitemeasure report {feeds} -o {out}/report.html --no-thumbnails"),
    ("check", "sitemeasure check {feeds}"),
    ("compare", "sitemeasure compare {feeds} {feeds}"),
    ("links frame", _API("sm.open_feed('{feeds}').links")),
    ("export CSV", "sitemeasure export {feeds} -o {out}"),
    ("export Parquet", "sitemeasure export {feeds} -o {out} --format parquet"),
    ("export GraphML", "sitemeasure export {feeds} -o {out} --format graphml"),
]


def measure(site: str, only: list[str]) -> Iterator[str]:
    folder = campus(int(site)) if site.isdigit() else manual(site)
    with nginx.serve(folder) as origin, tempfile.TemporaryDirectory() as out:
        feeds, report = Path(out, "feeds"), Path(out, "report.html")
        start = origin + ("/" if site.isdigit() else "/index.html")
        for feature, command in STEPS:
            if not any(text in command for text in only):
                continue
            if feature in {"size", "crawl"}:
                shutil.rmtree(feeds, ignore_errors=True)
            program, *arguments = shlex.split(command.format(start=start, feeds=feeds, out=out))
            run = timed(installed(program), *arguments, exits=(0, 3))
            interface = {"-m": "python -m", "-c": "API"}.get(arguments[0], program)
            cost = f"{run.seconds:7.1f} s {run.cpu_seconds:7.1f} s of CPU {run.megabytes:6,} MB"
            yield f"{feature:17} {interface:12} {cost}"
        if report.exists():
            yield f"The report has {report.stat().st_size / 1e6:.2f} MB."
        yield _pace(Feed.open(*find_feeds(feeds)))


def _pace(feed: Feed) -> str:
    times = np.sort([row.time for row in feed.state.rows if row and row.outcome is Outcome.PAGE])
    fifths = [f"{np.diff(part).mean() * 1000:.2f}" for part in np.array_split(times, 5)]
    counts = f"{len(times):,} pages and {len(feed.state.link_targets):,} links to the site"
    return f"{counts}. Milliseconds a page, by fifth of the crawl: {', '.join(fifths)}."


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sites", nargs="+")
    parser.add_argument("--only", nargs="+", default=[""], help="commands that hold such a text")
    arguments = parser.parse_args()
    for site in arguments.sites:
        print(f"# {site}")
        for line in measure(site, arguments.only):
            print(line, flush=True)
