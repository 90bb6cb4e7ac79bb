"""Kinds of attribute."""

import re

from analysis.planning.elements import words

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
    """One stray quote turns each word after it into an attribute, so not every name is a kind."""
    if name in _FAMILIAR or _OF_A_FAMILY.fullmatch(name):
        return name
    return f"{prefix[0]}*" if (prefix := _PREFIX.match(name)) else None
