"""Kinds of value. They describe how a value looks, and say nothing of whether it is valid."""

import re
import unicodedata
from collections.abc import Iterator

from analysis.planning.patterns import weights
from analysis.planning.patterns.attributes import ADDRESSES, KEYWORDS, PROSE, REFERRING
from analysis.planning.patterns.weights import Pattern

_WORD = re.compile(r"[a-z][a-z/+-]{0,24}|-?\d")
_NUMBER = re.compile(r"([-+]?)\d+(\.\d*)?([a-z%]{0,4})")
_SCHEME = re.compile(r"[a-z][a-z0-9+.-]{0,15}:/{0,3}|//|#")
# What names and addresses seldom hold.
_UNUSUAL = re.compile(r"[^a-z0-9/._~:?=&#%+,;@()!*'$-]|%(?![0-9a-f]{2})|#(?=[^#]*#)")
_SELECTORS_A_SHEET = 16  # more would drown out the markup
_NUMBERED = re.compile(r"\b(?!h\d\b)\w*\d\w*")  # as in post-123 or css-1x9k2: no kind of its own
_CSS_PROPERTY = re.compile(r"(?:^|;)\s*([a-z*_-]{1,40})\s*:")


def value_patterns(element: str, name: str, value: str) -> Iterator[Pattern]:
    trimmed = value.strip().lower()
    place = f"{element}[{name}]"
    if not trimmed:
        yield weights.IRREGULAR, f"{place} empty"
    elif name == "style":
        yield from ((weights.DETAIL, f"CSS {css}:") for css in _CSS_PROPERTY.findall(trimmed))
    elif name == "class":
        # The first class names a component. Later ones often name the article or its topics.
        yield weights.DETAIL, f"class {_NUMBERED.sub('1', trimmed.split()[0][:60])}"
    elif name in PROSE or name.startswith("on"):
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
