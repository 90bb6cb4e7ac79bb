"""How a page's tags nest as written. A browser's repairs would hide faults."""

from typing import NamedTuple

import numpy as np

from analysis.planning.compiling import (
    HASH_START,
    Hashes,
    Numbers,
    compiled,
    compiled_part,
    hashed,
    new_numbering,
    number_of,
)
from analysis.planning.elements import ENDED_BY
from analysis.planning.scanner import NO_BREAK_SPACE, TEXT

# What a token does, and what closed an element if no token did.
NO_ELEMENT, START, EMPTY, END = range(4)
ITS_OWN_END, THE_PAGES_END = -1, -2

_BITS = {element: 1 << bit for bit, element in enumerate(ENDED_BY)}


class Role(NamedTuple):
    """What nesting needs to know of a tag."""

    kind: int
    tag: int  # a number that equal tags share
    element: int  # a number for its name
    bit: int  # if its end tag may be left out
    ends: int  # the bits of the elements that it ends by starting


def role_of(kind: int, tag: int, element: int, name: str) -> Role:
    ends = sum(bit for other, bit in _BITS.items() if name in ENDED_BY[other])
    return Role(kind, tag, element, _BITS.get(name, 0), ends)


class Nesting(NamedTuple):
    """The page's distinct elements, each after its children, and the document last.

    Children are numbered in that order, after TEXT and NO_BREAK_SPACE. A tag is an index of
    the page's outlines.
    """

    elements: list[list[int]]  # start tag, what closed it, and its slice of `children`
    children: list[int]
    stray_end_tags: list[int]


def nest(tokens: Numbers, roles: Numbers, element_count: int) -> Nesting:
    """`roles` has a `Role` for each outline. That of TEXT stands for the document's start tag."""
    most = len(tokens) + 2
    elements, stack = np.empty((2, most, 4), np.int32)
    children, pending = np.empty((2, most), np.int32)
    open_counts, strays = np.zeros(element_count, np.int32), np.zeros(len(roles), np.int32)
    arrays = elements, children, stack, pending, open_counts, strays
    count = _nest(tokens, roles, *arrays, *new_numbering(most))
    return Nesting(
        elements[:count].tolist(),
        children[: elements[count - 1, 3]].tolist(),
        strays.nonzero()[0].tolist(),
    )


_KIND, _TAG, _ELEMENT, _BIT, _ENDS = range(len(Role._fields))
_FIRST_ELEMENT = NO_BREAK_SPACE + 1


@compiled
def _nest(
    tokens: Numbers,
    roles: Numbers,
    elements: Numbers,
    children: Numbers,
    stack: Numbers,
    pending: Numbers,
    open_counts: Numbers,
    strays: Numbers,
    slots: Numbers,
    keys: Hashes,
) -> int:
    """A row of `stack` has an open element's tag, and where in `pending` its children begin."""
    stack[0, 0], stack[0, 1] = TEXT, 0
    at = depth = held = count = written = 0
    while depth >= 0:
        top, first = stack[depth, 0], stack[depth, 1]
        if roles[top, _KIND] == EMPTY:
            closer = ITS_OWN_END
        elif at == len(tokens):
            closer = THE_PAGES_END if depth else ITS_OWN_END
        else:
            token = closer = tokens[at]
            kind, element = roles[token, _KIND], roles[token, _ELEMENT]
            if kind == END and open_counts[element]:
                if element == roles[top, _ELEMENT]:
                    at, closer = at + 1, ITS_OWN_END
            elif kind == END or not roles[token, _ENDS] & roles[top, _BIT]:  # nothing closes
                at += 1
                if token <= NO_BREAK_SPACE:
                    if held == first or pending[held - 1] != TEXT:
                        pending[held] = token
                        held += 1
                elif kind == END:
                    strays[token] = True
                elif kind != NO_ELEMENT:
                    depth += 1
                    stack[depth, 0], stack[depth, 1] = token, held
                    open_counts[element] += 1
                continue

        # Close the innermost element, and make it a child of the next.
        key = _hash_of(roles[top, _TAG], closer, pending, first, held)
        number = number_of(key, _FIRST_ELEMENT + count, slots, keys)
        if number == _FIRST_ELEMENT + count:
            elements[count, 0], elements[count, 1], elements[count, 2] = top, closer, written
            for child in range(first, held):
                children[written] = pending[child]
                written += 1
            elements[count, 3] = written
            count += 1
        open_counts[roles[top, _ELEMENT]] -= 1
        pending[first], held, depth = number, first + 1, depth - 1
    return count


@compiled_part
def _hash_of(tag: int, closer: int, pending: Numbers, first: int, end: int) -> np.uint64:
    key = hashed(hashed(HASH_START, tag), closer - THE_PAGES_END)
    for child in range(first, end):
        key = hashed(key, pending[child])
    return key
