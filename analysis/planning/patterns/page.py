"""The patterns of a page: its tokens', and those of how they nest and refer to each other."""

import re
from collections.abc import Callable

from turbohtml import tokenize

from analysis.planning.patterns import weights
from analysis.planning.patterns.nesting import Nesting
from analysis.planning.patterns.tokens import Shape
from analysis.planning.patterns.values import character_kind
from analysis.planning.patterns.weights import Pattern

_INVISIBLE = re.compile(
    "[\0-\x08\x0b\x0e-\x1f\x7f-\x9f\u200b-\u200f\u202a-\u202e\ue000-\uf8ff\ufeff\ufffd]"
)


def page_patterns(html: str, shape_of: Callable[[str], Shape]) -> tuple[set[Pattern], int]:
    """The page's patterns, and its cost."""
    nesting = Nesting()
    shapes: dict[str, Shape] = {}
    cost = 0
    for token in tokenize(
        html, capture_source=True, capture_attributes=False, resolve_references=False
    ):
        if (source := token.source) is None:
            if (text := token.data) and not text.isspace():
                nesting.text(text)
            continue
        if (shape := shapes.get(source)) is None:
            shape = shapes[source] = shape_of(source)
        cost += shape.cost
        if shape.is_end:
            nesting.end(shape.element)
        elif shape.element:
            nesting.start(shape)
        elif source[0] == "&":
            nesting.text(source)
    patterns = nesting.finish()
    for shape in shapes.values():
        patterns.update(shape.patterns)
        for attribute, target in shape.references:
            if target not in nesting.ids:
                patterns.add((weights.IRREGULAR, f"[{attribute}] naming no id"))
    for character in set(_INVISIBLE.findall(html)):
        patterns.add((weights.IRREGULAR, character_kind(character)))
    return patterns, cost
