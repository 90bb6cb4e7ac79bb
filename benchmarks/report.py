"""The report's CPU time and size on two hard sites.

`heavy` has 5,000 pages of about 150 KB, copied from two manuals. `large` has 70,000 small pages,
each with a broken link in its template, and every seventh with one of its own.

    python -m benchmarks.report heavy large [--checkout DIR]
"""

import argparse
import re
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks.corpus import generated, manual
from benchmarks.nginx import serve
from benchmarks.timing import PROJECT, timed
from sitemeasure.demo.campus import Campus


def heavy() -> Iterator[tuple[str, str]]:
    files = sorted(file for name in ("python", "sklearn") for file in manual(name).rglob("*.html"))
    texts = [file.read_text() for file in files if 110_000 < file.stat().st_size < 210_000]
    texts = [re.sub(r'href="(?!http|#)[^"]*"', 'href="/"', text) for text in texts]
    names = ["".join(chr(ord("a") + int(digit)) for digit in f"{n:04}") for n in range(5000)]
    yield "/", "".join(f'<a href="{name}.html">{name}</a>' for name in names)
    for number, name in enumerate(names):
        yield f"/{name}.html", re.sub("<title>|<p>", rf"\g<0>{name} ", texts[number % len(texts)])


def large() -> Iterator[tuple[str, str]]:
    for number, (path, html) in enumerate(Campus(70_000).pages()):
        own = f'<a href="/gone{path}">Earlier version</a>' * (number % 7 == 0)
        yield path, html.replace("</main>", f'{own}</main><a href="/imprint">Imprint</a>')


def measure(name: str, checkout: Path) -> str:
    def run(*arguments: object):
        program = "import sys; from sitemeasure.cli import main; sys.exit(main())"
        return timed(
            sys.executable, "-c", program, *arguments, cwd=checkout, PYTHONPATH=str(checkout)
        )

    def if_known(command: str, option: str) -> list[str]:
        return [option] if option.split("=")[0] in run(command, "--help").output.decode() else []

    with tempfile.TemporaryDirectory() as feeds:
        with serve(generated(f"report-{name}", SITES[name])) as origin:
            run(
                "crawl", origin, "--rate", 0, "--feeds", feeds, *if_known("crawl", "--render=never")
            )
        report = Path(feeds, "report.html")
        offline = if_known("report", "--no-thumbnails")
        first, second = (run("report", feeds, "-o", report, *offline) for _ in range(2))
        return (
            f"{name}: {first.cpu_seconds:.1f} CPU s and {first.megabytes} MB of memory, "
            f"{second.cpu_seconds:.1f} s the second time; the file has "
            f"{report.stat().st_size / 1e6:.1f} MB"
        )


SITES = {"heavy": heavy, "large": large}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sites", nargs="+", choices=SITES)
    parser.add_argument("--checkout", type=Path, default=PROJECT, help="another version to time")
    arguments = parser.parse_args()
    for site in arguments.sites:
        print(measure(site, arguments.checkout.resolve()), flush=True)
