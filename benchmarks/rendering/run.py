"""The figures of docs/rendering.md, on the sites that `benchmarks.rendering.sites` built in DIR.

    python -m benchmarks.rendering.run DIR counts|idle|always|memory [SITE...]
    python -m benchmarks.rendering.run DIR crawlee --python PATH [SITE...]

Any other folder in DIR is a site too, such as `eigen`: the manual in Debian's libeigen3-doc.
Run it where loopback is the only network: the peer's browser asks for whatever a page names.
"""

import argparse
import subprocess
import tempfile
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

from analysis.feed.log import LOG_NAME, read_log
from analysis.feed.reading import Feed, find_feeds
from analysis.feed.records import Outcome
from analysis.size.verdict import feed_size, verdict_on
from benchmarks.rendering.sites import PAGES, serve
from benchmarks.timing import Run, installed, timed
from sitemeasure.browser.chromium import find_chromium


@dataclass(frozen=True)
class Crawl:
    run: Run
    pages: frozenset[str]
    rendered: int
    verdict: str

    def __str__(self) -> str:
        found = f"{len(self.pages):,} pages ({self.verdict}), {self.rendered:,} rendered"
        return f"{found}, {self.run.seconds:.1f} s"


def command(url: str, feeds: str, render: str = "auto") -> list[object]:
    options = "--rate", "0", "--feeds", feeds, "--render", render
    return [installed("sitemeasure"), "crawl", url, *options]


def crawl(url: str, render: str = "auto") -> Crawl:
    with tempfile.TemporaryDirectory() as feeds:
        run = timed(*command(url, feeds, render))
        feed = Feed.open(find_feeds(Path(feeds))[0])
        pages = feed.state.rows_with(Outcome.PAGE)
        rendered = sum(bool(page.scripts_added) for page in pages)
        verdict = verdict_on(feed, feed_size(feed))
        return Crawl(run, frozenset(page.url for page in pages), rendered, verdict)


def counts(url: str, name: str, _: argparse.Namespace) -> str:
    return f"of {PAGES.get(name, '?')}: auto {crawl(url)}; never {crawl(url, 'never')}"


def idle(url: str, *_: object) -> str:
    never, auto = (
        min((crawl(url, render) for _ in range(3)), key=lambda each: each.run.seconds)
        for render in ("never", "auto")
    )
    return f"{auto}, of which {auto.run.seconds - never.run.seconds:.1f} s are added"


def always(url: str, *_: object) -> str:
    auto, every = crawl(url), crawl(url, "always")
    same = "the same" if auto.pages == every.pages else "OTHER"
    ratio = every.run.seconds / auto.run.seconds
    return f"auto {auto}; always {every}; {ratio:.1f}x, with {same} pages"


def crawlee(url: str, _: str, arguments: argparse.Namespace) -> str:
    ours = crawl(url)
    peer = timed(
        arguments.python, Path(__file__).with_name("crawlee_peer.py"), url, find_chromium()
    )
    found = len(ours.pages & set(peer.output.decode().split()))
    ratio = peer.seconds / ours.run.seconds
    return f"ours {ours}; Crawlee {found:,} of them, {peer.seconds:.1f} s; {ratio:.1f}x"


def memory(url: str, *_: object) -> str:
    """The proportional set size of the crawl with its children, at most, in each 1,000 rows."""
    peaks: dict[int, int] = {}
    with tempfile.TemporaryDirectory() as feeds:
        process = psutil.Popen(list(map(str, command(url, feeds))), stdout=subprocess.DEVNULL)
        while process.poll() is None:
            with suppress(psutil.Error):
                family = [process, *process.children(recursive=True)]
                size = sum(each.memory_full_info().pss for each in family) >> 20
                logs = Path(feeds).glob(f"*/{LOG_NAME}")
                part = sum(1 for log in logs for _ in read_log(log, log.stat().st_size)) // 1000
                peaks[part] = max(peaks.get(part, 0), size)
            time.sleep(3)
    return f"{', '.join(map(str, peaks.values()))} MB"


_SITES = {
    counts: [name for name in PAGES if "large" not in name],
    idle: ["vitepress"],
    always: ["script-menu", "script-menu-large", "eigen"],
    crawlee: ["react", "script-menu", "vitepress"],
    memory: ["react-large"],
}

if __name__ == "__main__":
    measures = {measure.__name__: measure for measure in _SITES}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("measure", choices=measures)
    parser.add_argument("sites", nargs="*")
    parser.add_argument("--python", help="an interpreter that has Crawlee")
    arguments = parser.parse_intermixed_args()
    measure = measures[arguments.measure]
    for name in arguments.sites or _SITES[measure]:
        with serve(arguments.folder / name) as url:
            print(f"{name}: {measure(url, name, arguments)}", flush=True)
