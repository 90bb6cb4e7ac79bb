"""Page types against the types that each site's CMS states.

    python -m benchmarks.types.accuracy DATA [SITE ...]

DATA holds, for each site, NAME.tar.xz with its pages in a folder NAME, and NAME.kinds.json, which
maps each file to its type, or to "" if it states none. docs/types.md names the sites' sources.
"""

import argparse
import json
import math
import tarfile
import tempfile
from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from pathlib import Path
from statistics import fmean, geometric_mean
from typing import NamedTuple
from urllib.parse import unquote, urlsplit

import sitemeasure
from analysis.output import format_table
from analysis.types.sketch import sketch_markup
from analysis.types.templates import find_templates
from analysis.web.markup import parse
from benchmarks.corpus import CACHE
from benchmarks.nginx import serve

SEEDS = range(3)
LARGE = 0.05


class Count(NamedTuple):
    error: float  # a factor
    is_met: bool  # whether any page of the kind was fetched; if not, it is counted as 1
    holds: bool  # whether the interval holds the truth


def b_cubed(kinds: Sequence[str], groups: Sequence[Hashable]) -> float:
    """B-cubed F (Bagga and Baldwin, 1998), over the pages that state a kind."""
    both = Counter(pair for pair in zip(kinds, groups, strict=True) if pair[0])
    scores = []
    for side in (0, 1):
        sizes = Counter(pair[side] for pair in both.elements())
        scores.append(sum(n * n / sizes[pair[side]] for pair, n in both.items()) / both.total())
    return 2 * math.prod(scores) / sum(scores)


def score_grouping(root: Path, kinds: dict[str, str]) -> list[float]:
    """F by top folder, by our method with the body's attributes hidden, and with them."""
    files, hidden, shown = list(kinds), [], []
    for file in files:
        document, _ = parse((root / file).read_bytes(), None)
        shown.append(sketch_markup(document))
        for body in document.select("body"):
            body.attrs.clear()
        hidden.append(sketch_markup(document))
    folders = [file.partition("/")[0] if "/" in file else "" for file in files]
    found = [find_templates(files, sketches).template_of.tolist() for sketches in (hidden, shown)]
    return [b_cubed(list(kinds.values()), groups) for groups in (folders, *found)]


def score_counts(root: Path, kinds: dict[str, str]) -> Iterator[Count]:
    """The count of each large kind after a tenth of the pages, for each seed."""

    def crawl(name: str, **options: int):
        feed = sitemeasure.crawl(
            origin, rate=0, render="never", feeds=Path(scratch, name), **options
        )
        typed = feed.pages.dropna(subset="type")
        paths = (unquote(urlsplit(url).path)[1:] for url in typed["url"])
        stated = [kinds.get(path) or kinds.get(f"{path}index.html", "") for path in paths]
        return sitemeasure.estimate(feed), Counter(zip(stated, typed["type"], strict=True))

    with serve(root) as origin, tempfile.TemporaryDirectory() as scratch:
        whole, pairs = crawl("whole")
        truth = Counter(kind for kind, _ in pairs.elements())
        for seed in SEEDS:
            size, pairs = crawl(str(seed), max_pages=whole.pages_fetched // 10, seed=seed)
            for kind, pages in truth.items():
                if kind and pages >= LARGE * truth.total():
                    # A type counts for a kind as far as its fetched pages are of that kind.
                    met = [each for each in size.types if pairs[kind, each.name]]
                    parts = [(each.pages, pairs[kind, each.name] / each.fetched) for each in met]
                    estimate = max(sum(count.estimate * share for count, share in parts), 1)
                    low = sum(count.low * share for count, share in parts)
                    high = sum((count.high or math.inf) * share for count, share in parts)
                    error = max(estimate / pages, pages / estimate)
                    yield Count(error, bool(parts), low <= pages <= high)


def unpacked(archive: Path, name: str) -> Path:
    root = CACHE / "typed" / name
    if not root.exists():
        with tarfile.open(archive) as tar:
            tar.extractall(root.parent, filter=getattr(tarfile, "data_filter", None))
    return root


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("sites", nargs="*", help="default: all")
    arguments = parser.parse_args()
    labels = sorted(arguments.data.glob("*.kinds.json"))
    rows, scores, counts = [], [], []

    def add_row(name: str, f_scores: Sequence[float], counted: list[Count]) -> None:
        met = [count for count in counted if count.is_met]
        errors = [geometric_mean(count.error for count in each) for each in (counted, met)]
        shares = [len(met) / len(counted), fmean(count.holds for count in met)]
        rows.append(
            [name, *map("{:.2f}".format, [*f_scores, *errors]), *map("{:.0%}".format, shares)]
        )

    for name in arguments.sites or [file.name.partition(".")[0] for file in labels]:
        kinds = json.loads((arguments.data / f"{name}.kinds.json").read_text())
        root = unpacked(arguments.data / f"{name}.tar.xz", name)
        scores.append(score_grouping(root, kinds))
        counts += (own := list(score_counts(root, kinds)))
        add_row(name, scores[-1], own)
    add_row("mean", [fmean(column) for column in zip(*scores, strict=True)], counts)
    header = ["site", "F, folders", "F, body hidden", "F", "error", "if met", "met", "held"]
    print(format_table(header, rows))


if __name__ == "__main__":
    main()
