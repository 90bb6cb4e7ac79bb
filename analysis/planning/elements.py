"""Kinds of HTML element and attribute."""

import re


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
# Their descendants count as patterns, not only their children.
REGIONS = HEADINGS | words("a aside button caption figure footer form header label nav th")
# The only children that the HTML standard allows in these, apart from scripts and templates.
CHILDREN = {
    "head": words("base link meta noscript style title"),
    "ul": words("li"),
    "ol": words("li"),
    "dl": words("dt dd div"),
    "table": words("caption colgroup col thead tbody tfoot tr"),
    "thead": words("tr"),
    "tbody": words("tr"),
    "tfoot": words("tr"),
    "tr": words("td th"),
    "colgroup": words("col"),
    "select": words("option optgroup hr button div"),
    "iframe": words(""),
}
# The only parents that it allows these.
PARENTS = {
    "li": words("ul ol menu"),
    "dt": words("dl div"),
    "dd": words("dl div"),
    "style": words("head html"),
    "title": words("head html"),
    "tr": words("table thead tbody tfoot"),
    "td": words("tr"),
    "th": words("tr"),
}
OBSOLETE = words(
    "acronym applet basefont bgsound big blink center dir font frame frameset isindex keygen "
    "listing marquee menuitem multicol nextid nobr noembed noframes plaintext rb rtc spacer strike "
    "tt xmp"
)
FIELDS = words("input select textarea")
LANDMARKS = words("aside footer header main nav search")
LANDMARK_ROLES = words("banner complementary contentinfo form main navigation region search")

_OTHERS = words(
    "audio bdi bdo body canvas data datalist html legend map math meter noscript object optgroup "
    "option output picture progress rp rt ruby script search slot style svg td template textarea "
    "title video"
)
ELEMENTS = VOID.union(BLOCKS, TEXT_LEVEL, REGIONS, CHILDREN, OBSOLETE, _OTHERS)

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
    "optgroup": words("optgroup"),
    "tfoot": words(""),
    "caption": _ROW_STARTS | {"colgroup", "thead"},
    "colgroup": _ROW_STARTS | {"colgroup", "thead"},
    "rt": words("rt rp"),
    "rp": words("rt rp"),
    "head": BLOCKS | TEXT_LEVEL | {"body", "frameset"},
    "body": words(""),
    "html": words(""),
}

ADDRESSES = words("action background cite data formaction href longdesc poster src")
KEYWORDS = words(
    "autocomplete charset dir http-equiv kind lang method rel role scope tabindex target type"
)
NAMING = words("alt aria-label aria-labelledby for href lang name role scope src title type")
PROSE = words("abbr alt aria-label content data-* label placeholder summary title value")
REFERRING = words(
    "aria-controls aria-describedby aria-labelledby aria-owns for form headers list usemap"
)

_FAMILIAR = words(
    "accept accept-charset accesskey align alink allow allowfullscreen allowtransparency as async "
    "autofocus autoplay axis bgcolor border bordercolor cellpadding cellspacing char checked class "
    "classid clear codebase color cols colspan compact contenteditable controls coords crossorigin "
    "datetime decoding defer disabled download draggable enctype face fetchpriority fill frame "
    "frameborder height hidden hreflang hspace id inert inputmode integrity ismap itemprop "
    "itemscope itemtype language link loading loop marginheight marginwidth max maxlength media "
    "min multiple muted noresize noshade novalidate nowrap open pattern popover preload profile "
    "property readonly referrerpolicy required rev reversed rows rowspan rules sandbox scrolling "
    "selected shape size sizes slot span spellcheck srcdoc srclang srcset start step style text "
    "translate valign version viewbox vlink vspace width wrap xml:lang xmlns"
).union(ADDRESSES, KEYWORDS, NAMING, PROSE, REFERRING)
_OF_A_FAMILY = re.compile(r"aria-[a-z]+|on[a-z]{4,}")
_PREFIX = re.compile(r"data-|[a-z]{1,2}-|[a-z]+:(?=.)")


def attribute_kind(name: str) -> str | None:
    """The name, its family such as `data-*`, or None for the words after a stray quote."""
    if name in _FAMILIAR or _OF_A_FAMILY.fullmatch(name):
        return name
    return f"{prefix[0]}*" if (prefix := _PREFIX.match(name)) else None
