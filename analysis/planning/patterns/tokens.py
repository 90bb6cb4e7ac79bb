"""The patterns that one token shows by itself, wherever it stands."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from turbohtml import Token, TokenType, tokenize

from analysis.planning.elements import VOID
from analysis.planning.patterns import weights
from analysis.planning.patterns.attributes import NAMING, REFERRING, attribute_kind
from analysis.planning.patterns.values import value_patterns
from analysis.planning.patterns.weights import Pattern
from analysis.planning.tags import TagSet, tag_cost

_ATTRIBUTE = re.compile(r"""[^\s"'<>/=]+(?:\s*=\s*(?:"[^"]*"|'[^']*'|([^\s>"'=<`]+)))?""")
_COMMENT_OPENING = re.compile(r"<!--\[?|<!\[|<.")


class Shape(NamedTuple):
    """What `Nesting` needs of a token. Only a tag has an element."""

    patterns: tuple[Pattern, ...] = ()
    cost: int = 0
    element: str = ""
    is_end: bool = False
    self_closing: bool = False
    id: str | None = None
    references: tuple[tuple[str, str], ...] = ()  # an attribute, and the id that it names
    columns: int = 1


def token_shape(source: str, ignored: TagSet) -> Shape:
    token = next(tokenize(source, resolve_references=False), None)
    if token is None or not (element := token.tag):
        return Shape(((weights.SPELLING, _other_token(token, source)),))
    is_end = token.type is TokenType.END_TAG
    cost = 0 if "/" * is_end + element in ignored else tag_cost(token)
    if element in ignored:
        return Shape(cost=cost)
    spellings = [(weights.SPELLING, name) for name in _spellings(token, element, source)]
    if is_end:
        return Shape(tuple(spellings), cost, element, is_end=True)
    attributes = dict(token.attrs or ())
    columns = attributes.get("colspan", "")[:4]
    return Shape(
        (*spellings, *_start_tag_patterns(element, attributes)),
        cost,
        element,
        self_closing=token.self_closing,
        id=attributes.get("id") or (attributes.get("name") if element == "map" else None),
        references=tuple(
            (name, target)
            for name in REFERRING.intersection(attributes)
            for target in attributes[name].removeprefix("#").split()
        ),
        columns=int(columns) if columns.isdecimal() else 1,
    )


def _start_tag_patterns(element: str, attributes: dict[str, str]) -> Iterator[Pattern]:
    yield weights.ELEMENT, element
    naming = ", ".join(sorted(NAMING.intersection(attributes)))
    yield weights.PURPOSE, f"{element} named by {naming}" if naming else f"{element} unnamed"
    for written, value in attributes.items():
        if (name := attribute_kind(written)) is None:
            yield weights.IRREGULAR, f"{element} with an unfamiliar attribute"
        else:
            yield weights.ATTRIBUTE, f"{element}[{name}]"
            yield from value_patterns(element, name, value)


def _spellings(tag: Token, element: str, source: str) -> Iterator[str]:
    """How the tag is written, which the tokenizer has smoothed over."""
    inside = source.lstrip("</")[len(element) : -1].removesuffix("/")
    if tag.self_closing and element not in VOID:
        yield "self-closing tag"
    if tag.type is TokenType.END_TAG:
        if inside.strip():
            yield "end tag with attributes"
        return
    parts = _ATTRIBUTE.split(inside)
    between, unquoted = parts[::2], parts[1::2]
    if len(unquoted) > len(tag.attrs or ()):
        yield "attribute repeated"
    if any(unquoted):
        yield "value without quotes"
    if "" in between[1:-1]:
        yield "attributes without space between"
    yield from (
        f"loose {character} in a tag"
        for character in set("".join(between))
        if not character.isspace()
    )


def _other_token(token: Token | None, source: str) -> str:
    if token and token.type is TokenType.DOCTYPE:
        return " ".join(source.lower().split())[:120]
    if opening := _COMMENT_OPENING.match(source):
        return f"{opening[0]} ...{' -- ...' if '--' in source[4:-3] else ''} >"
    return "reference like " + re.sub(r"\w+", "x", source)
