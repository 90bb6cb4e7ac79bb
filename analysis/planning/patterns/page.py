"""The patterns of a page.

A site repeats most of its markup. So each outline is read once, as a `Tag`, and each element is
examined once, as a `Node`, however many pages have them.
"""

import re
import struct
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, fields
from html import unescape
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from analysis.planning.elements import ENDED_BY
from analysis.planning.patterns import nesting, weights
from analysis.planning.patterns.tokens import Tag, character_kind, read_tag, selector_patterns
from analysis.planning.patterns.tree import DOCUMENT, TEXT, Summary, examine
from analysis.planning.patterns.weights import Pattern
from analysis.planning.scanner import MOST_CACHED_BYTES, scan
from analysis.planning.tags import TagSet

_MOST_CACHED = 2**16  # outlines and elements
_PLAIN_ASCII = bytes([9, 10, 12, 13, *range(32, 127)])
_INVISIBLE = re.compile("[\0-\x1f\x7f-\x9f\u200b-\u200f\u202a-\u202e\ue000-\uf8ff\ufeff\ufffd]")
_LONGEST_TITLE = 200

_values_of = attrgetter(*(each.name for each in fields(Tag)))
_ROW = struct.Struct(f"{len(nesting.Role._fields) + 1}i")  # a role and a cost

Shown = frozenset[int]  # patterns, by their numbers


class PageMarkup(NamedTuple):
    patterns: set[int]  # by their numbers
    cost: int
    title: str


class _KnownTag(NamedTuple):
    tag: Tag
    patterns: Shown
    row: bytes


@dataclass(eq=False, slots=True)
class _Node:
    """A summary that is hashed by its identity, which is much faster."""

    summary: Summary


_Element = tuple[Tag | _Node, ...]  # a start tag and its children
_TEXT = _Node(Summary(Tag(element=TEXT), has_name=True, has_content=True))
_NO_BREAK_SPACE = _Node(Summary(Tag(element=TEXT)))


class PageReader:
    """Reads the pages of one site."""

    def __init__(self, ignored: TagSet) -> None:
        self.numbers: dict[Pattern, int] = {}  # of all the patterns found so far
        self._ignored = ignored
        self._forget()

    def _forget(self) -> None:
        self._cached_bytes = 0
        self._names: dict[str, int] = {}  # of elements
        self._tags: dict[tuple[object, ...], _KnownTag] = {}
        self._outlines = {b"": self._known(Tag(element=DOCUMENT))}
        self._style_sheets: dict[bytes, Shown] = {}
        self._elements: dict[_Element, tuple[_Node, Shown]] = {}
        self._nodes: dict[Summary, _Node] = {}

    def read(self, html: str) -> PageMarkup:
        cached = len(self._outlines) + len(self._elements)
        if cached > _MOST_CACHED or self._cached_bytes > MOST_CACHED_BYTES:
            self._forget()
        source = html.encode(errors="replace")
        outlines, tokens, values = scan(source)
        known = self._outlines.get
        tags, shown, rows = zip(*[known(o) or self._learn_tag(o) for o in outlines], strict=True)
        table = np.frombuffer(b"".join(rows), np.int32).reshape(len(rows), -1)
        nested = nesting.nest(tokens, table, len(self._names))

        ids = [value[3:] for value in values if value.startswith(b"id=")]
        others = [value.partition(b"=")[::2] for value in values if not value.startswith(b"id=")]
        irregular = [
            *_nesting_patterns(nested, tags),
            *_id_patterns(ids, others, tags),
            *_character_patterns(source),
        ]
        patterns = set(self._number(irregular)).union(
            *shown,
            *self._examine(nested, tags),
            *[self._style_sheet(text) for name, text in others if name == b"style"],
        )
        title = next((text.decode() for name, text in others if name == b"title"), "")
        cost = int(table[:, -1].take(tokens).sum())
        return PageMarkup(patterns, cost, " ".join(unescape(title).split())[:_LONGEST_TITLE])

    def _examine(self, nested: nesting.Nesting, tags: tuple[Tag, ...]) -> set[Shown]:
        """The patterns of each element. This is the reader's inner loop."""
        nodes, found = [_TEXT, _NO_BREAK_SPACE], set()
        known, node_at, children = self._elements.get, nodes.__getitem__, nested.children
        for tag, _, first, end in nested.elements:
            key: _Element = (tags[tag], *map(node_at, children[first:end]))
            node, patterns = known(key) or self._learn_element(key)
            nodes.append(node)
            found.add(patterns)
        return found

    def _learn_tag(self, outline: bytes) -> _KnownTag:
        self._cached_bytes += len(outline)
        self._outlines[outline] = self._known(read_tag(outline.decode(), self._ignored))
        return self._outlines[outline]

    def _known(self, tag: Tag) -> _KnownTag:
        """Tags that differ in nothing that we look at become one."""
        if (values := _values_of(tag)) not in self._tags:
            kind = nesting.END if tag.is_end else nesting.EMPTY if tag.is_empty else nesting.START
            element = self._names.setdefault(tag.element, len(self._names))
            role = nesting.role_of(
                kind if tag.element else nesting.NO_ELEMENT, len(self._tags), element, tag.element
            )
            row = _ROW.pack(*role, tag.cost)
            self._tags[values] = _KnownTag(tag, self._number(tag.patterns), row)
        return self._tags[values]

    def _learn_element(self, key: _Element) -> tuple[_Node, Shown]:
        assert isinstance(key[0], Tag)
        summary, patterns = examine(key[0], [each.summary for each in key if type(each) is _Node])
        self._cached_bytes += 8 * len(key)
        self._elements[key] = (
            self._nodes.setdefault(summary, _Node(summary)),
            self._number(patterns),
        )
        return self._elements[key]

    def _style_sheet(self, text: bytes) -> Shown:
        if text not in self._style_sheets:
            self._cached_bytes += len(text)
            self._style_sheets[text] = self._number(selector_patterns(text.decode()))
        return self._style_sheets[text]

    def _number(self, patterns: Iterable[Pattern]) -> Shown:
        numbers = self.numbers
        # Sorted, since a set's order differs between runs.
        return frozenset([numbers.setdefault(each, len(numbers)) for each in sorted(patterns)])


def _nesting_patterns(nested: nesting.Nesting, tags: tuple[Tag, ...]) -> Iterator[Pattern]:
    for stray in nested.stray_end_tags:
        yield weights.invalid(f"</{tags[stray].element}> without a start")
    unended = {(tag, by) for tag, by, _, _ in nested.elements if by != nesting.ITS_OWN_END}
    for tag, closer in unended:
        if (element := tags[tag].element) in ENDED_BY:
            yield weights.DETAIL, f"{element} without its end tag"
        else:
            place = "the end" if closer == nesting.THE_PAGES_END else f"</{tags[closer].element}>"
            yield weights.invalid(f"{element} without its end tag")
            yield weights.IRREGULAR, f"{element} open at {place}"


def _id_patterns(
    ids: list[bytes], others: list[tuple[bytes, bytes]], tags: tuple[Tag, ...]
) -> Iterator[Pattern]:
    distinct = set(ids) - {b""}
    if len(distinct) < len(ids) - ids.count(b""):
        yield weights.invalid("id repeated")
    for name, value in others:
        if name == b"usemap":
            is_found = value.decode().removeprefix("#") in {tag.map_name for tag in tags}
        else:
            is_found = name in (b"title", b"style") or distinct.issuperset(value.split())
        if not is_found:
            yield weights.invalid(f"[{name.decode()}] naming no id")


def _character_patterns(source: bytes) -> Iterator[Pattern]:
    # Dropping plain ASCII first is much faster than searching all of the text.
    rest = source.translate(None, _PLAIN_ASCII).decode()
    for character in set(_INVISIBLE.findall(rest)):
        kind, is_control = character_kind(character), character <= "\x9f"
        yield weights.invalid(kind) if is_control else (weights.IRREGULAR, kind)
