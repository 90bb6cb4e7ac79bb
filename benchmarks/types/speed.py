"""What page types cost in CPU time: the sketch beside the parse, and finding types by size.

python -m benchmarks.types.speed [PAGES ...]
"""

import random
import resource
import sys
import time

from analysis.content.pages import find_content
from analysis.feed.records import Outcome, UrlRecord
from analysis.feed.state import CrawlState
from analysis.output import format_table
from analysis.size.estimator import count_fetched
from analysis.types.counting import count_types
from analysis.types.sketch import sketch_markup
from analysis.web.markup import parse
from benchmarks.corpus import manual

MANUALS = ("postgresql", "scipy", "cppreference", "openjdk")
PAGES_EACH = 1000


def sketch_manuals() -> list[tuple[str, bytes]]:
    """Prints the costs, and gives each page's path and sketch."""
    rows, pages = [], []
    for name in MANUALS:
        files = random.Random(0).sample(sorted(manual(name).rglob("*.html")), PAGES_EACH)
        parsing = sketching = size = 0.0
        for file in files:
            body, began = file.read_bytes(), time.process_time()
            document, _ = parse(body, None)
            parsed = time.process_time()
            sketch = sketch_markup(document)
            parsing, sketching = parsing + parsed - began, sketching + time.process_time() - parsed
            size += len(sketch)
            pages.append((f"{name}/{file.relative_to(manual(name))}", sketch))
        rows.append(
            [name, *(round(x / PAGES_EACH) for x in (1e6 * parsing, 1e6 * sketching, size))]
        )
    print(format_table(["manual", "parse, µs", "sketch, µs", "bytes"], rows), end="\n\n")
    return pages


def time_types(pages: list[tuple[str, bytes]], count: int) -> str:
    """On a site of copies of these pages, each with a feature of its own."""
    state, rng = CrawlState(["http://site.test/"]), random.Random(0)
    for number, (path, sketch) in enumerate(rng.choices(pages, k=count)):
        url = f"http://site.test/{path.removesuffix('.html')}-{number}.html"
        state.add(UrlRecord(url, Outcome.PAGE, markup_sketch=sketch + rng.randbytes(2)))
    size = count_fetched(state, find_content(state).chance)
    before, began = _peak_megabytes(), time.process_time()
    found = count_types(state, size)
    seconds = time.process_time() - began
    return (
        f"{count:,} pages: {len(found.types)} types in {seconds:.2f} s, "
        f"{1e6 * seconds / count:.0f} µs a page, {_peak_megabytes() - before} MB more at the peak"
    )


def _peak_megabytes() -> int:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss >> 10


if __name__ == "__main__":
    sketched = sketch_manuals()
    for count in map(int, sys.argv[1:] or (7000, 70_000, 700_000)):
        print(time_types(sketched, count), flush=True)
