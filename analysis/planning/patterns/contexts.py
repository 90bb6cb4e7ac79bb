"""The patterns of where an element or a text stands."""

from collections.abc import Iterator
from functools import lru_cache

from analysis.planning.elements import SKELETONS, TEXT_HOLDERS, TEXT_LEVEL
from analysis.planning.patterns import weights
from analysis.planning.patterns.weights import Pattern

TEXT = "#text"
# A region, a parent, and two of its children in a row. "" stands for the parent's start or end.
Context = tuple[str, str, str, str]


@lru_cache(maxsize=2**16)
def context_patterns(context: Context) -> tuple[Pattern, ...]:
    return tuple(_patterns(*context))


def _patterns(region: str, parent: str, before: str, child: str) -> Iterator[Pattern]:
    if child:
        yield _weight_of_child(parent, child), f"{parent} > {child}"
        if region not in ("", parent) and child != TEXT:
            yield weights.LAYOUT if region == child else weights.DETAIL, f"{child} within {region}"
    elif not before:
        yield weights.SKELETON if parent in SKELETONS else weights.LAYOUT, f"{parent} empty"
    if parent in SKELETONS and parent != "head" and (before or child):
        yield weights.DETAIL, f"{parent}: {before or 'start'} then {child or 'end'}"


def _weight_of_child(parent: str, child: str) -> int:
    if parent in SKELETONS:
        return weights.SKELETON
    if child in TEXT_LEVEL:
        return weights.LAYOUT if parent == child else weights.DETAIL
    return weights.SKELETON if parent in TEXT_HOLDERS else weights.LAYOUT
