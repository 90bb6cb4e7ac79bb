"""The paper's Table 2 on whole sites, and its errors over many shuffles beside the paper's own.

example:
  python -m benchmarks.size.table2 feeds/
"""

import argparse
from collections.abc import Iterable
from pathlib import Path

import numpy as np

from analysis.output import format_table
from analysis.size.paper import QUOTED_ROWS, Table2Row, discovery_curve, run_protocol
from analysis.size.tables import format_table2
from benchmarks.size.accuracy import error
from benchmarks.size.sites import Site, load_sites

SHUFFLES = 10


def run(site: Site, seed: int) -> Table2Row | None:
    curve = discovery_curve(site.internal_targets, np.random.default_rng(seed))
    row = run_protocol(curve, site.pages)
    return row if isinstance(row, Table2Row) else None


def error_cells(rows: Iterable[Table2Row | None]) -> list[object]:
    rows = list(rows)
    ratios = np.array([(r.v_star / r.v_total, r.a_star / r.a_total) for r in rows if r]).T
    worst = (f"{np.maximum(each, 1 / each).max():.1f}" for each in ratios)
    return [len(rows), rows.count(None), *map(error, ratios), *worst]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("graphs", type=Path, help="a folder of .npz graphs or of finished feeds")
    sites = load_sites(parser.parse_args().graphs)
    runs = {site.name: [run(site, seed) for seed in range(SHUFFLES)] for site in sites}
    print(format_table2({name: rows[0] for name, rows in runs.items()}, quoted=True), end="\n\n")
    header = ["", "runs", "failed", "pages error", "links error", "worst pages", "worst links"]
    ours = error_cells(row for rows in runs.values() for row in rows)
    print(format_table(header, [["ours", *ours], ["quoted", *error_cells(QUOTED_ROWS.values())]]))


if __name__ == "__main__":
    main()
