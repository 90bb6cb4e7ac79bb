"""The patterns that one token shows by itself, wherever it stands."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

from turbohtml import Token, TokenType, tokenize

from analysis.planning import elements
from analysis.planning.elements import (
    ADDRESSES,
    KEYWORDS,
    NAMING,
    PROSE,
    REFERRING,
    VOID,
    attribute_kind,
)
from analysis.planning.patterns import weights
from analysis.planning.patterns.weights import Pattern, Risk
from analysis.planning.tags import TagSet, tag_cost

_ATTRIBUTE = re.compile(r"""[^\s"'<>/=]+(?:\s*=\s*(?:"[^"]*"|'[^']*'|([^\s>"'=<`]+)))?""")
_COMMENT_OPENING = re.compile(r"<!--\[?|<!\[|<.")
_WORD = re.compile(r"[a-z_][a-z/+ -]{0,24}|-?\d")
_NUMBER = re.compile(r"([-+]?)\d+(\.\d*)?([a-z%]{0,4})")
_SCHEME = re.compile(r"[a-z][a-z0-9+.-]{0,15}:/{0,3}|//|#")
# What names and addresses seldom hold.
_UNUSUAL = re.compile(r"[^a-z0-9/._~:?=&#%+,;@()!*'$-]|%(?![0-9a-f]{2})|#(?=[^#]*#)")
_NOT_IN_URLS = re.compile(r'[\s"<>\\^`{|}]|%(?![0-9a-fA-F]{2})|#.*#|^https?:(?!//[^/])')
_SELECTORS_A_SHEET = 16  # more would outweigh the markup
_NUMBERED = re.compile(r"\b(?!h\d\b)\w*\d\w*")  # as in post-123 or css-1x9k2
_CSS_PROPERTY = re.compile(r"(?:^|;)\s*([a-z*_-]{1,40})\s*:")
_HIDING_STYLE = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden", re.IGNORECASE)
_COLOUR = re.compile(
    r"(?<!-)color\s*:\s*(?:#(?P<hex>[0-9a-f]{6}|[0-9a-f]{3})\b"
    r"|rgba?\((?P<rgb>\d{1,3}(?:[, ]+\d{1,3}){2})"
    r"|(?P<name>red|gr[ae]y|silver|white|yellow|orange|gold|lime|aqua|cyan|fuchsia|pink|light))",
    re.IGNORECASE | re.ASCII,
)
_ELEMENT_NAME = re.compile(r"[a-z][a-z0-9:-]{0,30}")

_NOT_SHOWN = elements.words("head link meta noscript script style template title")
_NEVER_EMPTY = elements.ELEMENTS - VOID - {"svg", "math"}  # a slash closes only foreign elements
_NEEDED_ATTRIBUTES = {"a": "href", "link": "href", "img": "src", "iframe": "src", "label": "for"}
_SIZED_IN_PIXELS = elements.words("canvas embed iframe img input object video")
_OWN_TARGETS = elements.words("_blank _parent _self _top")
_BUTTON_TYPES = elements.words("button image reset submit")
_WIDGETS = elements.words("button dialog iframe svg")
_WIDGET_ROLES = elements.words("alert alertdialog button dialog log status")
_VISIBLE = elements.FIELDS | elements.words("audio canvas embed hr img meter object progress video")


@dataclass(eq=False, slots=True)  # hashed by identity, which is much faster
class Tag:
    """A token, less the values that show no pattern. A comment or a doctype has no element."""

    patterns: frozenset[Pattern] = frozenset()
    cost: int = 0
    element: str = ""
    is_end: bool = False
    is_empty: bool = False  # needs no end tag
    label: str = ""  # the element with its first class, as in `a.button`
    risks: tuple[Risk, ...] = ()  # those that do not depend on what it holds
    risk_if_nameless: Risk | None = None
    has_name: bool = False  # by an attribute, such as alt
    is_visible: bool = False  # even without text
    is_hidden: bool = False
    needs_no_landmark: bool = False  # is a landmark, a widget, or hidden
    map_name: str = ""  # if it is an image map
    field: str = ""  # its name, if it is a form field
    columns: int = 0  # that it spans, if it is a table cell


def read_tag(source: str, ignored: TagSet) -> Tag:
    token = next(tokenize(source, resolve_references=False), None)
    if token is None or not (name := token.tag):
        return Tag(frozenset((weights.SPELLING, each) for each in _other_token(token, source)))
    is_end = token.type is TokenType.END_TAG
    cost = 0 if "/" * is_end + name in ignored else tag_cost(token)
    if name in ignored:
        return Tag(cost=cost)
    # Text such as <someone@example.org> is a tag too, and must not get into a report.
    element = name if _ELEMENT_NAME.fullmatch(name) else "#unknown"
    spellings = _spellings(token, name, source)
    if is_end:
        return Tag(frozenset(spellings), cost, element, is_end=True)
    attributes = dict(token.attrs or ())
    tag = Tag(frozenset([*spellings, *_start_tag_patterns(element, attributes)]), cost, element)
    tag.is_empty = element in VOID or (token.self_closing and element not in _NEVER_EMPTY)
    _describe(tag, attributes)
    return tag


def _describe(tag: Tag, attributes: dict[str, str]) -> None:
    """Fill in what the tag means to a visitor who uses a screen reader."""
    element, kind = tag.element, attributes.get("type", "").lower()
    role, columns = attributes.get("role", "").lower(), attributes.get("colspan", "")[:4]
    tag.label = label(element, attributes.get("class", ""))
    tag.has_name = any(
        attributes.get(name, "").strip()
        for name in ("alt", "aria-label", "aria-labelledby", "title")
    )
    tag.is_visible = element in _VISIBLE
    tag.is_hidden = (
        element in _NOT_SHOWN
        or "hidden" in attributes
        or kind == "hidden"
        or attributes.get("aria-hidden") == "true"
        or bool(_HIDING_STYLE.search(attributes.get("style", "")))
    )
    is_button = element == "input" and kind in _BUTTON_TYPES
    is_landmark = element in elements.LANDMARKS or role in elements.LANDMARK_ROLES
    is_widget = is_button or element in _WIDGETS or role in _WIDGET_ROLES
    tag.needs_no_landmark = tag.is_hidden or is_landmark or is_widget or "aria-live" in attributes
    tag.map_name = attributes.get("name", "") if element == "map" else ""
    if element in ("td", "th"):
        tag.columns = int(columns) if columns.isdecimal() else 1
    if element in elements.FIELDS and not (tag.is_hidden or is_button):
        name = kind if kind in ("password", "search") else attributes.get("name") or element
        tag.field = _kind_of_name(name.partition("[")[0])
    is_image = element in ("img", "area") or kind == "image"
    is_link = element == "a" and "href" in attributes
    applies = {
        Risk.NO_ALT: is_image and not tag.has_name and attributes.get("alt") != "",
        Risk.EMPTY_ALT: is_image and attributes.get("alt") == "",
        Risk.UNTITLED_FRAME: element in ("iframe", "frame", "object") and not tag.has_name,
        Risk.TAB_ORDER: attributes.get("tabindex", "").lstrip("0").isdecimal(),
        Risk.MISSING_PART: element == "html" and not attributes.get("lang"),
        Risk.FIELD: bool(tag.field),
        Risk.LANDMARK: is_landmark,
        Risk.ARIA: not is_landmark
        and any(name.startswith(("aria-", "role")) for name in attributes),
        Risk.PALE_TEXT: _is_pale(f"color:{attributes.get('color')};{attributes.get('style')}"),
        Risk.COLOURED: "color" in attributes or "color" in attributes.get("style", "").lower(),
        Risk.STYLED_LINK: is_link,
    }
    tag.risks = () if element in _NOT_SHOWN else tuple(filter(applies.get, applies))
    if is_link:
        tag.risk_if_nameless = Risk.NO_LINK_TEXT
    elif element in elements.HEADINGS:
        tag.risk_if_nameless = Risk.EMPTY_HEADING
    else:
        tag.risk_if_nameless = {"button": Risk.NO_BUTTON_TEXT, "th": Risk.EMPTY_HEADER}.get(element)


def _is_pale(style: str) -> bool:
    """Whether the text's colour has a contrast below 4.5 on white, by WCAG's formula."""
    if not (colour := _COLOUR.search(style)):
        return False
    if colour["name"]:
        return True
    if digits := colour["hex"]:
        channels = [*bytes.fromhex(digits if len(digits) == 6 else re.sub("(.)", r"\1\1", digits))]
    else:
        channels = [int(number) for number in re.findall(r"\d+", colour["rgb"])]
    red, green, blue = (((channel / 255 + 0.055) / 1.055) ** 2.4 for channel in channels)
    return bool(1.05 / (0.2126 * red + 0.7152 * green + 0.0722 * blue + 0.05) < 4.5)


def label(element: str, classes: str) -> str:
    return f"{element}.{_first_class(classes)}".removesuffix(".")


@lru_cache(2**12)
def _first_class(classes: str) -> str:
    """The first class names a component. Later ones often name the article or its topics."""
    return _kind_of_name("".join(classes.split()[:1]))


def _kind_of_name(name: str) -> str:
    return _NUMBERED.sub("1", name[:60].lower())


def _start_tag_patterns(element: str, attributes: dict[str, str]) -> Iterator[Pattern]:
    yield weights.ELEMENT, element
    if element in elements.OBSOLETE:
        yield weights.invalid(f"obsolete {element}")
    if element == "a" and "href" not in attributes and attributes.keys() & {"rel", "target"}:
        yield weights.invalid("a[rel] or a[target] without href")
    naming = ", ".join(sorted(NAMING.intersection(attributes)))
    if naming:
        yield weights.PURPOSE, f"{element} named by {naming}"
    if element in _NEEDED_ATTRIBUTES and _NEEDED_ATTRIBUTES[element] not in attributes:
        yield weights.IRREGULAR, f"{element} without {_NEEDED_ATTRIBUTES[element]}"
    for written, value in attributes.items():
        if (name := attribute_kind(written)) is None:
            yield weights.IRREGULAR, f"{element} with an unfamiliar attribute"
        else:
            yield weights.ATTRIBUTE, f"{element}[{name}]"
            yield from _value_patterns(element, name, value)
            if not _is_valid(element, name, value):
                yield weights.invalid(f"value of {element}[{name}]")


def _spellings(tag: Token, element: str, source: str) -> Iterator[Pattern]:
    """How the tag is written, which the tokenizer has smoothed over."""
    inside = source.lstrip("</")[len(element) : -1].removesuffix("/")
    if tag.self_closing and element in _NEVER_EMPTY:
        yield weights.invalid("self-closing tag")
    if tag.type is TokenType.END_TAG:
        if inside.strip():
            yield weights.invalid("end tag with attributes")
        return
    parts = _ATTRIBUTE.split(inside)
    between, unquoted = parts[::2], parts[1::2]
    if len(unquoted) > len(tag.attrs or ()):
        yield weights.invalid("attribute repeated")
    if any(unquoted):
        yield weights.SPELLING, "value without quotes"
    if "" in between[1:-1]:
        yield weights.invalid("attributes without space between")
    yield from (
        weights.invalid(f"loose {character} in a tag")
        for character in set("".join(between))
        if not character.isspace()
    )


def _other_token(token: Token | None, source: str) -> Iterator[str]:
    if source == "<":
        yield "bare < in text"
    elif token and token.type is TokenType.DOCTYPE:
        yield " ".join(source.lower().split())[:120]
    elif opening := _COMMENT_OPENING.match(source):
        yield f"{opening[0]} ...{' -- ...' if '--' in source[4:-3] else ''} >"
    elif token and token.type is TokenType.CHARACTER_REFERENCE:
        yield "reference like " + re.sub(r"\w+", "x", token.source or "")


def _value_patterns(element: str, name: str, value: str) -> Iterator[Pattern]:
    trimmed = value.strip().lower()
    place = f"{element}[{name}]"
    if not trimmed:
        is_harmless = name in PROSE or name in ("class", "style")
        yield weights.DETAIL if is_harmless else weights.IRREGULAR, f"{place} empty"
    elif name == "style":
        yield from ((weights.DETAIL, f"CSS {css}:") for css in _CSS_PROPERTY.findall(trimmed))
    elif name == "class" or name in PROSE or name.startswith("on"):
        return
    elif _takes_keywords(name) and _WORD.fullmatch(trimmed):
        yield weights.PURPOSE, f"{element}[{name}={trimmed}]"
    elif number := _NUMBER.fullmatch(trimmed):
        sign, fraction, unit = number.groups()
        yield weights.LAYOUT, f"{place} like {sign}1{'.5' if fraction else ''}{unit}"
    else:
        scheme = _SCHEME.match(trimmed) if name in ADDRESSES else None
        yield weights.DETAIL, f"{place} starting {scheme[0]}" if scheme else f"{place} as text"
        for character in set(_UNUSUAL.findall(trimmed)):
            yield weights.DETAIL, f"{place} with {character_kind(character)}"
            if character.isascii():
                kind = "white space" if character.isspace() else "unusual punctuation"
                yield weights.IRREGULAR, f"{place} with {kind}"


def _is_valid(element: str, name: str, value: str) -> bool:
    """By the commonest of the standard's rules."""
    if name in ADDRESSES:
        return not _NOT_IN_URLS.search(value.strip()) and (bool(value) or name == "href")
    if name in ("width", "height") and element in _SIZED_IN_PIXELS:
        return value.isdecimal()
    if name == "target":
        return value in _OWN_TARGETS or value[:1] not in ("", "_")
    return name != "id" or len(value.split()) == 1


def _takes_keywords(name: str) -> bool:
    return name in KEYWORDS or (name.startswith("aria-") and name not in REFERRING)


def character_kind(character: str) -> str:
    if character.isascii():
        return repr(character) if character.isprintable() else "an ASCII control character"
    if character == "\ufffd":
        return "an undecodable character"
    if character.isprintable():
        return "a non-ASCII character"
    return f"a character of Unicode category {unicodedata.category(character)}"


def selector_patterns(style_sheet: str) -> Iterator[Pattern]:
    for before_brace in style_sheet.split("{", _SELECTORS_A_SHEET)[:-1]:
        selector = " ".join(before_brace.rpartition("}")[2].split())[-60:]
        yield weights.SELECTOR, f"CSS {_NUMBERED.sub('1', selector)} {{}}"
