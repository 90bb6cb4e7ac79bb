"""Real sites for the planner: the shared manuals, and some with more irregular markup."""

import argparse
import json
from collections.abc import Iterable, Iterator
from pathlib import Path

from analysis.planning.sources import Source
from analysis.web.responses import decode_html
from benchmarks.corpus import MANUALS, manual, unpacked

_MORE = {
    "git": "git-doc",
    "libxml2": "libxml2-doc",
    "maxima": "maxima-doc",
    "postfix": "postfix-doc",
}
# No pattern or weight was chosen with these in view. Keep it so.
HELD_OUT = {
    "fltk": "fltk1.3-doc",
    "gap": "gap-doc",
    "gnuplot": "gnuplot-doc",
    "grass": "grass-doc",
    "swi-prolog": "swi-prolog-doc",
    "wireshark": "wireshark-doc",
}
DEBIAN_SITES = [*MANUALS, *_MORE, *HELD_OUT]

Defects = dict[str, list[str]]  # the kinds of defect on each page


def debian_site(name: str) -> Path:
    return manual(name) if name in MANUALS else unpacked((_MORE | HELD_OUT)[name]) / "usr/share"


def listed_pages(folder: Path, paths: Iterable[str]) -> Source:
    pages = {path: decode_html((folder / path).read_bytes())[1] for path in sorted(paths)}
    return Source.of_html(folder.name, pages)


def site_folder(name: str, others: Path) -> Path:
    return debian_site(name) if name in DEBIAN_SITES else others / name


def sites_with_defects(description: str) -> Iterator[tuple[str, Path, Defects]]:
    """Those that the command line names."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("defects", type=Path)
    parser.add_argument("names", nargs="*")
    parser.add_argument("--sites", type=Path, default=Path())
    arguments = parser.parse_intermixed_args()
    files = sorted(arguments.defects.glob("*.defects.json"))
    for name in arguments.names or [file.name.partition(".")[0] for file in files]:
        defects = json.loads((arguments.defects / f"{name}.defects.json").read_text())
        yield name, site_folder(name, arguments.sites), defects
