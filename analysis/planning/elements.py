"""Kinds of element: enough to tell which element a tag stands in, and what it is for."""


def words(names: str) -> frozenset[str]:
    return frozenset(names.split())


VOID = words(
    "area base basefont bgsound br col embed frame hr img input keygen link meta param source "
    "track wbr"
)
HEADINGS = words("h1 h2 h3 h4 h5 h6")
BLOCKS = HEADINGS | words(
    "address article aside blockquote center dd details dialog dir div dl dt fieldset figcaption "
    "figure footer form header hgroup hr li main menu nav ol p pre section summary table ul"
)
# Running text is full of these, in every combination.
TEXT_LEVEL = words(
    "#text a abbr acronym b big br cite code del dfn em font i img ins kbd mark q s samp small "
    "span strike strong sub sup time tt u var wbr"
)
TEXT_HOLDERS = TEXT_LEVEL | HEADINGS | {"p", "pre"}
# What these hold matters at any depth.
REGIONS = HEADINGS | words("a aside button caption figure footer form header label nav th")
SKELETONS = words("#document html head ul ol dl table thead tbody tfoot tr colgroup select iframe")

_OTHERS = words(
    "applet audio bdi bdo blink body button canvas caption data datalist frameset label legend map "
    "marquee math meter nobr noframes noscript object optgroup option output picture progress rp "
    "rt ruby script search slot style svg td template textarea title video"
)
ELEMENTS = VOID | BLOCKS | TEXT_LEVEL | REGIONS | SKELETONS | _OTHERS

_ROW_STARTS = words("tr tbody tfoot")
_CELL_STARTS = _ROW_STARTS | {"td", "th"}
# An element whose end tag may be left out, and the start tags that then end it.
ENDED_BY = {
    "p": BLOCKS | _CELL_STARTS,
    "li": words("li"),
    "dt": words("dt dd"),
    "dd": words("dt dd"),
    "td": _CELL_STARTS,
    "th": _CELL_STARTS,
    "tr": _ROW_STARTS,
    "thead": words("tbody tfoot"),
    "tbody": words("tbody tfoot"),
    "option": words("option optgroup"),
    "head": words("body"),
}
