"""The patterns of a page. Its elements nest as written: a browser's repairs would hide faults.

A site repeats most of its markup, so each step keeps a cache. A page is cut before each `<div`
into chunks. A chunk's tokens become `Tag`s, and its well-formed elements become `Node`s. What
stays open across chunks, or is irregular, is nested last.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field, fields
from operator import attrgetter
from typing import NamedTuple

from turbohtml import Token, tokenize

from analysis.planning.elements import ENDED_BY
from analysis.planning.patterns import weights
from analysis.planning.patterns.tokens import (
    Tag,
    character_kind,
    read_tag,
    selector_patterns,
    without_plain_links,
    without_plain_values,
)
from analysis.planning.patterns.tree import DOCUMENT, TEXT, Node, Summary, examine
from analysis.planning.patterns.weights import Pattern
from analysis.planning.tags import TagSet

_CUT = "<div"
_PROBE = "<div>"
_CACHED_CHARACTERS = 2**24
_CACHED_ELEMENTS = 2**16
_PLAIN_ASCII = bytes([9, 10, 12, 13, *range(32, 127)])
_INVISIBLE = re.compile("[\0-\x1f\x7f-\x9f\u200b-\u200f\u202a-\u202e\ue000-\uf8ff\ufeff\ufffd]")
_LONGEST_TITLE = 200

_TEXT = Node(Summary(Tag(element=TEXT), has_name=True, has_content=True), TEXT)
_SPACE = Node(Summary(Tag(element=TEXT)), TEXT)  # &nbsp;
_DOCUMENT = Tag(element=DOCUMENT)

Item = Tag | Node
_values_of = attrgetter(*(each.name for each in fields(Tag)))


class PageMarkup(NamedTuple):
    patterns: set[Pattern]
    cost: int
    title: str


@dataclass(slots=True)
class _Chunk:
    items: list[Item] = field(default_factory=list)
    patterns: set[Pattern] = field(default_factory=set)
    cost: int = 0
    ids: list[str] = field(default_factory=list)
    references: list[tuple[str, str]] = field(default_factory=list)  # an attribute, and an id
    title: str = ""


class PageReader:
    """Reads the pages of one site."""

    def __init__(self, ignored: TagSet) -> None:
        self._ignored = ignored
        self._characters = 0
        self._chunks: dict[str, _Chunk | None] = {}
        self._tags: dict[str, Tag] = {}  # by their source
        self._outlines: dict[str, Tag] = {}  # by their source without plain values
        self._distinct_tags: dict[tuple[object, ...], Tag] = {}
        self._patterns: dict[Pattern, Pattern] = {}
        self._elements: dict[tuple[Item, ...], tuple[Node, frozenset[Pattern], bool]] = {}
        self._nodes: dict[Summary, Node] = {}

    def read(self, html: str) -> PageMarkup:
        if self._characters > _CACHED_CHARACTERS:
            self._characters, self._chunks, self._tags = 0, {}, {}
        if len(self._outlines) + len(self._elements) > _CACHED_ELEMENTS:
            self._chunks, self._tags, self._outlines = {}, {}, {}
            self._distinct_tags, self._elements, self._nodes = {}, {}, {}
        chunks = list(self._cut(without_plain_links(html)))
        patterns = self._nest([item for chunk in chunks for item in chunk.items])
        patterns.update(*[chunk.patterns for chunk in chunks])
        ids = [id for chunk in chunks for id in chunk.ids]
        if len(distinct_ids := set(ids)) < len(ids):
            patterns.add((weights.IRREGULAR, "id repeated"))
        for chunk in chunks:
            for attribute, target in chunk.references:
                if target not in distinct_ids:
                    patterns.add((weights.IRREGULAR, f"[{attribute}] naming no id"))
        title = " ".join(chunks[0].title.split())[:_LONGEST_TITLE]
        return PageMarkup(patterns, sum([chunk.cost for chunk in chunks]), title)

    def _cut(self, html: str) -> Iterator[_Chunk]:
        first, *others = html.split(_CUT)
        pieces = [first, *[_CUT + piece for piece in others]]
        start, length = 0, 1
        while start < len(pieces):
            text = pieces[start] if length == 1 else "".join(pieces[start : start + length])
            if chunk := self._chunks.get(text) or self._learn_chunk(text):
                yield chunk
                start, length = start + length, 1
            elif start + length < len(pieces):
                length *= 2
            else:
                yield self._fold(text, _tokens(text))
                return

    def _learn_chunk(self, text: str) -> _Chunk | None:
        """None if the text ends inside a tag, a comment or a script, where no cut may be made."""
        if text not in self._chunks:
            tokens = _tokens(text + _PROBE)
            is_whole = tokens and tokens.pop().source == _PROBE
            self._chunks[text] = self._fold(text, tokens) if is_whole else None
            self._characters += len(text)
        return self._chunks[text]

    def _fold(self, text: str, tokens: list[Token]) -> _Chunk:
        """Replace each well-formed element with its node. This is the reader's inner loop."""
        chunk = _Chunk(patterns=set(_character_patterns(text)))
        items, known_tag, known_element = chunk.items, self._tags.get, self._elements.get
        starts: list[int] = []  # of the open elements, in `items`
        tags, found = [], set()
        parent, last = "", None  # the last tag's element if it is open, and the last item
        for token in tokens:
            if (source := token.source) is None or source[0] == "&":
                data = source or token.data or " "
                if data.isspace():
                    continue
                if last is not _TEXT:
                    items.append(last := _SPACE if data.startswith("&nbsp") else _TEXT)
                if parent == "style":
                    chunk.patterns.update(selector_patterns(data))
                elif parent == "title":
                    chunk.title += token.data or " "
                elif source:
                    tags.append(known_tag(source) or self._learn_tag(source))
                elif parent != "script" and "<" in data:
                    chunk.patterns.add((weights.SPELLING, "bare < in text"))
                continue
            tags.append(tag := known_tag(source) or self._learn_tag(source))
            if not tag.element:
                continue
            parent, last = "", None
            if not tag.is_end:
                if tag.id_attributes:
                    _note_ids(chunk, tag, token)
                starts.append(len(items))
                items.append(tag)
                if not tag.is_empty:
                    parent = tag.element
                    continue
            if starts and items[starts[-1]].element == tag.element:
                start = starts.pop()
                key = tuple(items[start:])
                node, patterns, is_well_formed = known_element(key) or self._learn_element(key)
                if is_well_formed:
                    items[start:] = (node,)
                    found.add(patterns)
                    continue
            items.append(tag)
            starts.clear()
        chunk.cost = sum([tag.cost for tag in tags])
        chunk.patterns.update(*found, *[tag.patterns for tag in set(tags)])
        return chunk

    def _learn_tag(self, source: str) -> Tag:
        outline = without_plain_values(source)
        if (tag := self._outlines.get(outline)) is None:
            tag = read_tag(outline, self._ignored)
            tag.patterns = self._shared(tag.patterns)
            tag = self._distinct_tags.setdefault(_values_of(tag), tag)
        self._tags[source] = self._outlines[outline] = tag
        return tag

    def _learn_element(self, key: tuple[Item, ...]) -> tuple[Node, frozenset[Pattern], bool]:
        """`key` is a start tag and its children. In `<p><div></div></p>`, the div is no child."""
        tag, children = key[0], [item for item in key if isinstance(item, Node)]
        assert isinstance(tag, Tag)
        summary, patterns = examine(tag, [child.summary for child in children])
        node = self._nodes.setdefault(summary, Node(summary, tag.element))
        enders = ENDED_BY.get(tag.element, ())
        is_well_formed = not any(child.element in enders for child in children)
        self._elements[key] = node, self._shared(patterns), is_well_formed
        return self._elements[key]

    def _shared(self, patterns: frozenset[Pattern]) -> frozenset[Pattern]:
        """Sets join faster when their equal members are one object."""
        return frozenset([self._patterns.setdefault(pattern, pattern) for pattern in patterns])

    def _nest(self, items: list[Item]) -> set[Pattern]:
        """The patterns of the elements that the chunks left open, and of their irregularities."""
        stack: list[list[Item]] = [[_DOCUMENT]]  # each open element's start tag and children
        open_count: defaultdict[str, int] = defaultdict(int)
        found, patterns = set(), set()

        def close(missing_end_at: str = "") -> None:
            key = tuple(stack.pop())
            node, own_patterns, _ = self._elements.get(key) or self._learn_element(key)
            found.add(own_patterns)
            open_count[node.element] -= 1
            if stack:
                stack[-1].append(node)
            if missing_end_at and node.element in ENDED_BY:
                patterns.add((weights.DETAIL, f"{node.element} without its end tag"))
            elif missing_end_at:
                patterns.add((weights.MISNESTED, f"{node.element} open at {missing_end_at}"))

        for item in items:
            element = item.element
            if not (type(item) is Tag and item.is_end):
                while element in ENDED_BY.get(stack[-1][0].element, ()):
                    close(element)
                if type(item) is Node:
                    stack[-1].append(item)
                else:
                    stack.append([item])
                    open_count[element] += 1
            elif open_count[element]:
                while stack[-1][0].element != element:
                    close(f"</{element}>")
                close()
            else:
                patterns.add((weights.MISNESTED, f"</{element}> without a start"))
        while stack:
            close("the end" if len(stack) > 1 else "")
        return patterns.union(*found)


def _tokens(html: str) -> list[Token]:
    return list(tokenize(html, capture_source=True, resolve_references=False))


def _note_ids(chunk: _Chunk, tag: Tag, token: Token) -> None:
    for attribute in tag.id_attributes:
        value = token.attr(attribute) or ""
        if attribute not in ("id", "name"):
            chunk.references += [(attribute, id) for id in value.removeprefix("#").split()]
        elif value:
            chunk.ids.append(value)


def _character_patterns(html: str) -> Iterator[Pattern]:
    # Dropping plain ASCII first is much faster than searching all of the text.
    rest = html.encode(errors="replace").translate(None, _PLAIN_ASCII).decode()
    return ((weights.IRREGULAR, character_kind(each)) for each in set(_INVISIBLE.findall(rest)))
