"""Real sites for the planner: the shared manuals, and some with more irregular markup."""

from collections.abc import Iterable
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


def debian_site(name: str) -> Path:
    return manual(name) if name in MANUALS else unpacked((_MORE | HELD_OUT)[name]) / "usr/share"


def listed_pages(folder: Path, paths: Iterable[str]) -> Source:
    pages = {path: decode_html((folder / path).read_bytes())[1] for path in sorted(paths)}
    return Source.of_html(folder.name, pages)
