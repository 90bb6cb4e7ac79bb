"""axe-core on every page of a folder: the truth for `defects` and `sizing`, and the time to beat.

    python -m benchmarks.planning.barriers OUTPUT [--sites FOLDER] [--most N] [--audit] NAME ...

A kind of defect is the rule, the element's tag and first class, and its parent's tag. With --audit,
`sitemeasure audit` is timed on the same server. Saved pages refer to other hosts, which the browser
is not allowed to resolve.
"""

import argparse
import asyncio
import json
import os
import random
import tempfile
import time
from pathlib import Path
from urllib.parse import quote

from playwright.async_api import Error, async_playwright

from benchmarks.nginx import ADDRESS, serve
from benchmarks.planning.sites import Defects, site_folder
from benchmarks.timing import installed, timed
from sitemeasure.browser.axe import load_script
from sitemeasure.browser.chromium import find_chromium

_FIELDS = ("rule", "tag", "first_class", "parent")
_FLAGS = [f"--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE {ADDRESS}", "--no-proxy-server"]


async def check_all(origin: str, paths: list[str]) -> Defects:
    """With one tab for each core. A page that fails or moves on is left out."""
    defects, waiting = {}, iter(paths)
    async with async_playwright() as driver:
        browser = await driver.chromium.launch(executable_path=find_chromium(), args=_FLAGS)

        async def use_a_tab() -> None:
            page = await browser.new_page()
            await page.add_init_script(f"window.checkPage = {load_script()}")
            for path in waiting:
                try:
                    await page.goto(url := f"{origin}/{quote(path)}")
                    failures = (await page.evaluate("checkPage()"))["failures"]
                except Error:
                    continue
                if page.url == url:
                    defects[path] = ["\t".join(map(each.get, _FIELDS)) for each in failures]

        await asyncio.gather(*(use_a_tab() for _ in range(os.cpu_count())))
    return defects


def time_audit(origin: str) -> tuple[float, dict]:
    with tempfile.TemporaryDirectory() as scratch:
        arguments = "audit", f"{origin}/index.html", "--rate", 0, "--json"
        run = timed(installed("sitemeasure"), *arguments, cwd=Path(scratch))
    return run.seconds, json.loads(run.output)[0]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("output", type=Path)
    parser.add_argument("names", nargs="+")
    parser.add_argument("--sites", type=Path, default=Path())
    parser.add_argument("--most", type=int, help="check only so many pages, drawn at random")
    parser.add_argument("--audit", action="store_true")
    arguments = parser.parse_intermixed_args()
    arguments.output.mkdir(parents=True, exist_ok=True)
    for name in arguments.names:
        folder = site_folder(name, arguments.sites)
        paths = sorted(file.relative_to(folder).as_posix() for file in folder.rglob("*.html"))
        random.Random(0).shuffle(paths)
        some = sorted(paths, key="index.html".__ne__)[: arguments.most]
        with serve(folder) as origin:
            began = time.perf_counter()
            defects = asyncio.run(check_all(origin, some))
            seconds = (time.perf_counter() - began) * len(paths) / len(some)
            (arguments.output / f"{name}.defects.json").write_text(json.dumps(defects))
            print(
                f"{name}: axe-core on {len(some):,} pages; all {len(paths):,} take {seconds:.0f} s"
            )
            if arguments.audit:
                ours, audit = time_audit(origin)
                findings = len(audit["findings"])
                print(f"audit: {ours:.0f} s for {findings} findings, {seconds / ours:.1f}x as fast")


if __name__ == "__main__":
    main()
