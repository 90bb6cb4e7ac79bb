"""An audit's findings beside axe-core's on every page.

    python -m benchmarks.planning.sizing DEFECTS_FOLDER [--sites FOLDER] [NAME ...]

DEFECTS_FOLDER is what `barriers` writes. The audit's checks are answered from it, so no browser
runs. Each figure is the mean of several seeds.
"""

from collections import Counter
from pathlib import Path

import numpy as np

from analysis.audit.checks import Failure, PageCheck
from analysis.audit.findings import summarize_checks
from analysis.audit.sample import choose_sample
from analysis.output import format_table
from analysis.size.estimator import Interval
from benchmarks.planning.sites import Defects, listed_pages, sites_with_defects

PAGES = 100
SEEDS = 3
COMMON = 0.05
HEADER = ("site", "pages", "kinds", "found", "common: within 1.3x", "common: held", "all: held")


def score(folder: Path, defects: Defects) -> tuple[int, np.ndarray]:
    failures = {url: [Failure(*kind.split("\t")) for kind in defects[url]] for url in defects}
    truth = Counter(
        cause for page in failures.values() for cause in {(f.rule, f.element) for f in page}
    )
    source, size = listed_pages(folder, defects), len(defects)
    rows = []
    for seed in range(SEEDS):
        sample = choose_sample(source, PAGES, seed=seed)
        checks = [PageCheck(url, 0, failures=tuple(failures[url])) for url in sample.urls]
        audit = summarize_checks(sample, checks, Interval(size, size, size))
        pairs = [(truth[each.rule, each.element], each.pages) for each in audit.findings]
        true, estimate, low, high = np.array([(t, p.estimate, p.low, p.high) for t, p in pairs]).T
        is_common, is_held = true >= COMMON * size, (low <= true) & (true <= high)
        is_close = np.maximum(true / estimate, estimate / true) <= 1.3
        shares = [
            each.mean() if len(each) else np.nan
            for each in (is_close[is_common], is_held[is_common])
        ]
        rows.append([len(pairs) / len(truth), *shares, is_held.mean()])
    return len(truth), np.mean(rows, axis=0)


def main() -> None:
    rows = [(name, len(d), *score(folder, d)) for name, folder, d in sites_with_defects(__doc__)]
    rows.append(("mean", None, None, np.nanmean([row[3] for row in rows], axis=0)))
    print(
        format_table(
            HEADER,
            [(*row[:3], *(None if np.isnan(x) else f"{x:.0%}" for x in row[3])) for row in rows],
        )
    )


if __name__ == "__main__":
    main()
