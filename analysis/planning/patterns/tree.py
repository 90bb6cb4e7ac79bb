"""The patterns of one element: how its children stand in it."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from analysis.planning.elements import (
    BLOCKS,
    CHILDREN,
    ELEMENTS,
    HEADINGS,
    PARENTS,
    REGIONS,
    TEXT_HOLDERS,
    TEXT_LEVEL,
    words,
)
from analysis.planning.patterns import weights
from analysis.planning.patterns.tokens import Tag
from analysis.planning.patterns.weights import Pattern, Risk

FORM = "a form with "  # and the names of its fields
TEXT = "#text"
DOCUMENT = "#document"

_MOST_NAMES = 200
_NONE: frozenset[str] = frozenset()
_LISTS, _ITEMS = words("ul ol dl"), words("li dt dd")
_TRANSPARENT = words("a del ins")  # may hold whatever their parent may
_NEVER_WITHIN = {"a": words("a button input select"), "button": words("a button"), "form": {"form"}}
_NOTABLE = REGIONS | words("iframe img input main select table textarea title")


class Heading(NamedTuple):
    element: str
    place: str


class Summary(NamedTuple):
    """All that an element's ancestors need to know of it and of what it holds."""

    tag: Tag
    risks: tuple[Risk, ...] = ()
    has_name: bool = False  # text, or an attribute such as alt
    has_content: bool = False
    holds_landmark: bool = False  # or anything else that needs no landmark around it
    outside_landmarks: frozenset[str] = _NONE  # places in it that are in no landmark so far
    notable: frozenset[str] = _NONE  # descendants that matter at any depth
    fields: frozenset[str] = _NONE
    row_widths: frozenset[int] = frozenset()  # the least and the most columns
    first_heading: Heading | None = None
    last_heading: str = ""


def examine(tag: Tag, children: Sequence[Summary]) -> tuple[Summary, frozenset[Pattern]]:
    """An element's summary, and the patterns that it adds to those of its children."""
    element, distinct = tag.element, set(children)
    shown = [child for child in distinct if not child.tag.is_hidden]
    patterns = {
        *_order_patterns(element, [child.tag.element for child in children]),
        *(pattern for child in distinct for pattern in _child_patterns(element, child)),
    }
    has_name = tag.has_name or any(child.has_name for child in shown)
    first_heading, last_heading = _follow_headings(element, children, patterns)

    fields = _join([tag.field] if tag.field else [], *(child.fields for child in distinct))
    if element == "form":
        if fields:
            patterns.add((weights.FORM, FORM + ", ".join(sorted(fields))))
        fields = _NONE

    widths = sorted(width for child in distinct for width in child.row_widths)
    row_widths = frozenset(widths[:1] + widths[-1:])
    if element == "tr":
        row_widths = frozenset([sum(child.tag.columns for child in children)])
    elif element == "table":
        if len(row_widths) > 1:
            patterns.add((weights.IRREGULAR, "table with rows of different widths"))
        row_widths = frozenset()

    holds_landmark, outside_landmarks = _find_outside_landmarks(tag, distinct)
    summary = Summary(
        tag,
        (*tag.risks, *_risks_of_contents(tag, shown, has_name)),
        has_name,
        tag.is_visible or any(child.has_content for child in shown),
        holds_landmark,
        outside_landmarks,
        _NONE.union(_NOTABLE & {element}, *(child.notable for child in distinct)),
        fields,
        row_widths,
        Heading(element, tag.label) if element in HEADINGS else first_heading,
        element if element in HEADINGS else last_heading,
    )
    if element == DOCUMENT:
        patterns.update(_page_patterns(summary))
    return summary, frozenset(patterns)


def _join(*groups: Iterable[str]) -> frozenset[str]:
    """With a limit, since each ancestor copies the set, and a page may nest without end."""
    names = _NONE.union(*groups)
    return names if len(names) <= _MOST_NAMES else frozenset(sorted(names)[:_MOST_NAMES])


def _order_patterns(parent: str, children: list[str]) -> Iterator[Pattern]:
    if not children:
        yield weights.STRUCTURE if parent in CHILDREN else weights.LAYOUT, f"{parent} empty"
    elif parent in CHILDREN and parent != "head":
        for before, after in set(pairwise(["start", *children, "end"])):
            yield weights.DETAIL, f"{parent}: {before} then {after}"


def _child_patterns(parent: str, child: Summary) -> Iterator[Pattern]:
    element, place = child.tag.element, f"{child.tag.label} in {parent}"
    yield _weight_of_child(parent, element), f"{parent} > {element}"
    if not _is_allowed(parent, element):
        yield weights.invalid(f"{element} in {parent}")
    for inner in child.notable.intersection(_NEVER_WITHIN.get(parent, ())):
        yield weights.invalid(f"{inner} in {parent}")
    if child.tag.label not in ("", element):
        yield weights.DETAIL, place
    if parent in REGIONS:
        for inner in child.notable - {element}:
            yield weights.LAYOUT if inner == parent else weights.DETAIL, f"{inner} within {parent}"
    yield from (risk.on(place) for risk in child.risks)
    if element in _ITEMS and parent not in PARENTS[element]:
        yield Risk.STRAY_ITEM.on(place)


def _weight_of_child(parent: str, child: str) -> int:
    if parent in CHILDREN:
        return weights.STRUCTURE
    if child in TEXT_LEVEL:
        return weights.LAYOUT if parent == child else weights.DETAIL
    return weights.STRUCTURE if parent in TEXT_HOLDERS else weights.LAYOUT


def _is_allowed(parent: str, child: str) -> bool:
    """By the commonest of the standard's content models. SVG and custom elements pass."""
    if parent in CHILDREN:
        return child in CHILDREN[parent] or child in ("script", "template")
    if parent not in ELEMENTS or parent in ("svg", "math", "template"):
        return True
    if child in PARENTS:
        return parent in PARENTS[child]
    if child in BLOCKS:
        return parent not in TEXT_HOLDERS or parent in _TRANSPARENT
    return child in ELEMENTS or "-" in child


def _risks_of_contents(tag: Tag, shown: list[Summary], has_name: bool) -> Iterator[Risk]:
    if tag.risk_if_nameless and not has_name and not tag.is_hidden:
        yield tag.risk_if_nameless
    if tag.element in _LISTS:
        children = {child.tag.element for child in shown}
        if children - CHILDREN[tag.element] or len(children & {"dt", "dd"}) == 1:
            yield Risk.BROKEN_LIST


def _follow_headings(
    parent: str, children: Sequence[Summary], patterns: set[Pattern]
) -> tuple[Heading | None, str]:
    """The first and the last heading in the children. The steps between are added to patterns."""
    first, last = None, ""
    for child in children:
        if (heading := child.first_heading) is None:
            continue
        if child.tag.element in HEADINGS:
            heading = Heading(heading.element, f"{heading.place} in {parent}")
        if last:
            step = int(heading.element[1]) - int(last[1])
            weight = weights.STRUCTURE if step > 0 else weights.DETAIL
            patterns.add((weight, f"{heading.element} after {last}"))
            if step > 1:
                patterns.add(weights.invalid(f"{heading.element} after {last}"))
                patterns.add(Risk.SKIPPED_HEADING.on(heading.place))
        first, last = first or heading, child.last_heading
    return first, last


def _find_outside_landmarks(tag: Tag, children: set[Summary]) -> tuple[bool, frozenset[str]]:
    """Like checkers, name the largest elements that have content and hold no landmark."""
    if tag.needs_no_landmark:
        return True, _NONE
    is_root = tag.element in ("body", "html", DOCUMENT)
    has_text = any(child.tag.element == TEXT and child.has_content for child in children)
    if not is_root and (has_text or not any(child.holds_landmark for child in children)):
        return False, _NONE
    places = [
        f"{child.tag.label} in {tag.element}"
        for child in children
        if child.has_content and not child.holds_landmark and child.tag.element != TEXT
    ]
    return True, _join(places, *(child.outside_landmarks for child in children))


def _page_patterns(page: Summary) -> Iterator[Pattern]:
    yield from map(Risk.OUTSIDE_LANDMARKS.on, page.outside_landmarks)
    yield from map(Risk.MISSING_PART.on, {"title", "h1", "main"} - page.notable)
    if page.first_heading:
        yield weights.DETAIL, f"{page.first_heading.element} after no heading"
