"""Time each feature through each interface, and print a table with a column for each site.

A cell has the seconds of the whole command, and the peak megabytes of its largest process.
A site is a number of pages, or a shape that `benchmarks.feeds` describes.

examples:
  python -m benchmarks.features 700 70000 heavy wide
  python -m benchmarks.features 700000 --only "sitemeasure plan" "sitemeasure report"
"""

import argparse
import shlex
import shutil
import sys
import tempfile
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

from benchmarks import nginx
from benchmarks.corpus import generated
from benchmarks.timing import Run, installed, timed

_API = 'python -c "import sitemeasure as sm; {}"'.format
_REPORT = "sitemeasure report {feed} -o {out}/report.html --no-thumbnails"
# These get a served site, and write a feed of their own.
ONLINE = [
    ("size", "sitemeasure size {start} --rate 0 --feeds {feed}"),
    ("crawl", "scrapy crawl site -a domain={start} -a rate=0 -a feeds={feed}"),
    ("crawl", _API("sm.crawl('{start}', rate=0, feeds='{feed}')")),
    ("crawl", "sitemeasure crawl {start} --rate 0 --feeds {feed}"),
    ("check", "sitemeasure check {feed}"),
]
OFFLINE = [
    ("estimate", "sitemeasure estimate {feed}"),
    ("estimate", "python -m analysis.estimate {feed}"),
    ("estimate", _API("sm.estimate('{feed}')")),
    ("plan by pages", "sitemeasure plan {feed} --budget 10000"),
    ("plan by pages", "python -m analysis.plan {feed} --budget 10000"),
    ("plan by pages", _API("sm.plan('{feed}', budget=10000)")),
    ("plan by patterns", "sitemeasure plan {feed} --pages 20"),
    ("plan by patterns", "python -m analysis.plan {feed} --pages 20"),
    ("plan by patterns", _API("sm.plan('{feed}', pages=20)")),
    ("report after install", _REPORT),
    ("report", _REPORT),
    ("report again", _REPORT),
    ("compare", "sitemeasure compare {feed} {edited}"),
    ("export CSV", "sitemeasure export {feed} -o {out}"),
    ("export Parquet", "sitemeasure export {feed} -o {out} --format parquet"),
    ("export GraphML", "sitemeasure export {feed} -o {out} --format graphml"),
    ("pages frame", _API("sm.open_feed('{feed}').pages")),
    ("urls frame", _API("sm.open_feed('{feed}').urls")),
    ("links frame", _API("sm.open_feed('{feed}').links")),
]

Step = tuple[str, str]


def _prepare(site: str, form: str) -> Path:
    from benchmarks.feeds import feed_of, pages_of

    if form == "files":
        return generated(f"site-{site}", partial(pages_of, site))
    return feed_of(site, is_edited=form == "edited")


def prepared(site: str, form: str) -> Path:
    """Made in another process, since a command's peak memory counts from that of this one."""
    with ProcessPoolExecutor(1) as process:
        return process.submit(_prepare, site, form).result()


def measure(site: str, steps: list[Step]) -> Iterator[tuple[Step, Run]]:
    with tempfile.TemporaryDirectory() as out:
        if site != "wide" and (online := [step for step in steps if step in ONLINE]):
            feed = Path(out, "feeds")
            with nginx.serve(prepared(site, "files")) as origin:
                for step in online:
                    if step[0] != "check":
                        shutil.rmtree(feed, ignore_errors=True)
                    yield step, _run(step[1].format(start=origin, feed=feed))
        for step in (step for step in steps if step in OFFLINE):
            feed = prepared(site, "feed")
            edited = prepared(site, "edited") if "{edited}" in step[1] else None
            if step[0] != "report again":
                (feed / "patterns.cache").unlink(missing_ok=True)
            numba = {"NUMBA_CACHE_DIR": f"{out}/numba"} if step[0] == "report after install" else {}
            yield step, _run(step[1].format(feed=feed, edited=edited, out=out), **numba)


def _run(command: str, **environment: str) -> Run:
    program, *arguments = shlex.split(command)
    return timed(installed(program), *arguments, exits=(0, 3), **environment)


def _interface(command: str) -> str:
    program, option, *_ = command.split()
    return {"-m": "`python -m`", "-c": "API"}.get(option, f"`{program}`")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sites", nargs="+")
    parser.add_argument("--only", nargs="+", default=[""], help="commands that hold such a text")
    parser.add_argument("--offline", action="store_true", help="leave out the crawls")
    parser.add_argument("--cpu", action="store_true", help="give CPU seconds, for a busy machine")
    arguments = parser.parse_args()
    steps = OFFLINE if arguments.offline else ONLINE + OFFLINE
    steps = [step for step in steps if any(text in step[1] for text in arguments.only)]
    cells = {}
    for site in arguments.sites:
        for step, run in measure(site, steps):
            seconds = run.cpu_seconds if arguments.cpu else run.seconds
            cells[step, site] = cost = f"{seconds:.1f} ({run.megabytes:,})"
            print(f"{site}: {step[0]}, {_interface(step[1])}: {cost}", file=sys.stderr)
    print(f"| feature | interface | {' | '.join(arguments.sites)} |")
    print("|---|---|" + "--:|" * len(arguments.sites))
    for step in steps:
        costs = " | ".join(cells.get((step, site), "") for site in arguments.sites)
        print(f"| {step[0]} | {_interface(step[1])} | {costs} |")


if __name__ == "__main__":
    main()
