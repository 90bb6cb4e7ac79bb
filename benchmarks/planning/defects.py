"""The share of a site's kinds of defect that 20 pages show, for each way to choose them.

    python -m benchmarks.planning.defects DEFECTS_FOLDER [--sites FOLDER] [NAME ...]

DEFECTS_FOLDER holds NAME.defects.json, as `checker` or `barriers` writes it. A NAME that is no
Debian manual is a folder of pages in --sites. The site is the pages that the file lists. The
defects only score a sample: no method sees them.
"""

from collections.abc import Iterable
from itertools import chain, zip_longest
from pathlib import Path
from posixpath import dirname

import numpy as np

from analysis.output import format_table
from analysis.planning.exact import solve_exact
from analysis.planning.planner import make_plan
from analysis.planning.problem import Problem
from analysis.planning.sets import Sets
from benchmarks.planning.sites import Defects, listed_pages, sites_with_defects

SAMPLE = 20
DRAWS = 200
COLUMNS = ("site", "pages", "kinds", "sinks", "random", "folders", "patterns", "best possible")


def shown(defects: Defects, sample: Iterable[str]) -> int:
    return len({kind for url in sample for kind in defects.get(url, ())})


def by_folder(urls: list[str], rng: np.random.Generator) -> list[str]:
    """A page from each folder in turn."""
    folders: dict[str, list[str]] = {}
    for page in rng.permutation(len(urls)):
        folders.setdefault(dirname(urls[page]), []).append(urls[page])
    turns = [list(folders.values())[at] for at in rng.permutation(len(folders))]
    return [url for url in chain(*zip_longest(*(each[:SAMPLE] for each in turns))) if url][:SAMPLE]


def best_possible(defects: Defects) -> int:
    numbers = {kind: at for at, kind in enumerate(sorted(set(chain(*defects.values()))))}
    sets = Sets([numbers[kind] for kind in kinds] for kinds in defects.values())
    prices = np.ones(len(sets), np.int64)
    problem = Problem(sets, prices, np.ones(len(numbers)), SAMPLE, np.arange(len(sets)))
    return problem.value(solve_exact(problem).rows)


def score(folder: Path, defects: Defects) -> tuple[int, int, list[float]]:
    source = listed_pages(folder, defects)
    urls, rng = list(defects), np.random.default_rng(0)
    sinks = make_plan(source, pages=SAMPLE, method="paper", curve=False)
    patterns = make_plan(source, pages=SAMPLE, cover="patterns", curve=False)
    counts = [
        shown(defects, (pick.url for pick in sinks.selected)),
        np.mean([shown(defects, rng.choice(urls, SAMPLE, replace=False)) for _ in range(DRAWS)]),
        np.mean([shown(defects, by_folder(urls, rng)) for _ in range(DRAWS)]),
        shown(defects, (pick.url for pick in patterns.selected)),
        best_possible(defects),
    ]
    kinds = shown(defects, defects)
    return len(urls), kinds, [float(count / kinds) for count in counts]


def main() -> None:
    rows = [
        (name, *score(folder, defects)) for name, folder, defects in sites_with_defects(__doc__)
    ]
    rows.append(("mean", None, None, np.mean([row[3] for row in rows], axis=0)))
    print(format_table(COLUMNS, [(*row[:3], *(f"{x:.0%}" for x in row[3])) for row in rows]))


if __name__ == "__main__":
    main()
