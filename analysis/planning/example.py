"""The paper's Example 1 and its Figure 1, for notebooks/table1.ipynb."""

import numpy as np
from matplotlib.figure import Figure

from analysis.planning.containment import Containment
from analysis.planning.sets import Floats
from analysis.planning.sources import Source
from analysis.planning.tags import parse_tags

_MOST_LABELS = 20
_BODIES = [
    'Page 1 <a href="p1.html">Go Page 2</a>',
    "<FONT COLOR=red> <B> Page 2 </B> </FONT>",
    "<FONT COLOR=red> <B> Page 3 </B> <BR> </FONT>"
    '<FONT FACE="CURIER NEW" COLOR=yellow> Page 3 </FONT>',
    "<FONT COLOR=red> <B> Page 2 </B> </FONT>"
    '<FONT SIZE=7 FACE="ARIAL" COLOR=blue> <P> Page 2 <BR> </FONT>'
    '<IMG SRC="p.jpg" WIDTH=140 HEIGHT=200>',
    'Page 5 <IMG SRC="p.jpg">',
    '<FONT SIZE=7 FACE="ARIAL" COLOR=blue> Page 6 <BR> </FONT> <IMG SRC="p.jpg">',
    '<FONT SIZE=7 FACE="ARIAL" COLOR=red> Page 7 </FONT> <a href="p1.html">Go Page 1</a>',
]

PAGES = {
    f"p{number}.html": f"<HTML> <HEAD> </HEAD> <BODY> {body} </BODY> </HTML>"
    for number, body in enumerate(_BODIES, start=1)
}
SITE = Source.of_html("Example 1", PAGES)
IGNORED = parse_tags("<HTML>, <HEAD>, </HEAD>, <BODY>, </BODY>, </HTML>")


def sink_graph(site: Containment) -> Figure:
    """A dot for each class of pages, above all that it contains. The sinks are the top row."""
    urls = [site.urls[page] for page in site.representatives]
    places = _places(site)
    place_of = dict(zip(urls, places, strict=True))
    is_small = len(urls) <= _MOST_LABELS
    figure = Figure(figsize=(7, 4), layout="constrained")
    axes = figure.subplots()
    axes.set_axis_off()
    axes.margins(0.1)
    if pairs := site.pairs():
        tails, heads = (
            np.array([place_of[url] for url in end]) for end in zip(*pairs, strict=True)
        )
        width, alpha = (0.003, 1) if is_small else (0.0006, 0.15)
        arrows = (*tails.T, *(0.95 * (heads - tails)).T)
        axes.quiver(*arrows, angles="xy", scale_units="xy", scale=1, width=width, alpha=alpha)
    for label, dots in ("contained in another page", places), ("sink", places[site.sinks]):
        axes.scatter(dots[:, 0], dots[:, 1], s=120 if is_small else 12, label=label)
    for url, place in place_of.items() if is_small else ():
        axes.annotate(url, place, xytext=(9, 4), textcoords="offset points", parse_math=False)
    figure.legend(loc="outside lower center", ncols=2, frameon=False)
    return figure


def _places(site: Containment) -> Floats:
    """By class: x, and a y that is the length of the longest chain below it."""
    heights = np.zeros(len(site.covers))
    for row in range(len(heights)):  # classes are numbered from the shortest up
        heights[row] = heights[site.covers.members(row)].max() + 1
    heights[site.sinks] = heights.max()
    # Each class goes near its sinks, and every other row is shifted out of the arrows' way.
    sinks, size = site.sinks, len(heights)
    holders = site.covers.spread(sinks, np.ones(len(sinks)), size)
    pull = site.covers.spread(sinks, np.arange(len(sinks), dtype=float), size) / holders
    across = np.zeros(size)
    for height in np.unique(heights):
        rows = np.flatnonzero(heights == height)
        steps = np.arange(len(rows)) + 0.4 + 0.2 * (height % 2)
        across[rows[np.argsort(pull[rows])]] = steps / len(rows)
    return np.column_stack([across, heights])
