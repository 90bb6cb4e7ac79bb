"""How a page's elements nest, as they are written. A browser's repairs would hide the irregular."""

from collections import defaultdict
from dataclasses import dataclass, field

from analysis.planning.elements import ENDED_BY, HEADINGS, REGIONS, VOID
from analysis.planning.patterns import weights
from analysis.planning.patterns.contexts import TEXT, Context, context_patterns
from analysis.planning.patterns.tokens import Shape
from analysis.planning.patterns.values import selector_patterns
from analysis.planning.patterns.weights import Pattern


@dataclass(slots=True)
class _Open:
    element: str
    region: str  # the nearest of REGIONS, which may be the element itself
    last_child: str = ""


@dataclass
class _Table:
    row_widths: set[int] = field(default_factory=set)
    columns: int = 0  # of the open row


class Nesting:
    def __init__(self) -> None:
        self.ids: set[str] = set()
        self._patterns: set[Pattern] = set()
        self._contexts: set[Context] = set()
        self._stack = [_Open("#document", "")]
        self._open: defaultdict[str, int] = defaultdict(int)
        self._tables = [_Table()]
        self._heading = ""

    def text(self, text: str) -> None:
        parent = self._place(TEXT).element
        if parent == "style":
            self._patterns.update(selector_patterns(text))
        elif "<" in text and parent != "script":
            self._patterns.add((weights.SPELLING, "bare < in text"))

    def start(self, tag: Shape) -> None:
        element = tag.element
        while element in ENDED_BY.get(self._stack[-1].element, ()):
            self._close_without_end_tag(element)
        parent = self._place(element)
        if tag.id:
            if tag.id in self.ids:
                self._patterns.add((weights.IRREGULAR, "id repeated"))
            self.ids.add(tag.id)
        if element in HEADINGS:
            weight = weights.OUTLINE if "" < self._heading < element else weights.DETAIL
            self._patterns.add((weight, f"{element} after {self._heading or 'no heading'}"))
            self._heading = element
        elif parent.element == "tr":
            self._tables[-1].columns += tag.columns
        if element in VOID or (tag.self_closing and self._slash_closes(element)):
            return
        self._stack.append(_Open(element, element if element in REGIONS else parent.region))
        self._open[element] += 1
        if element == "table":
            self._tables.append(_Table())

    def end(self, element: str) -> None:
        if not self._open[element]:
            self._patterns.add((weights.IRREGULAR, f"</{element}> without a start"))
            return
        while self._stack[-1].element != element:
            self._close_without_end_tag(f"</{element}>")
        self._close()

    def finish(self) -> set[Pattern]:
        while len(self._stack) > 1:
            self._close_without_end_tag("the end")
        return self._patterns.union(*map(context_patterns, self._contexts))

    def _place(self, child: str) -> _Open:
        """Note where the child stands, and return its parent."""
        parent = self._stack[-1]
        self._contexts.add((parent.region, parent.element, parent.last_child, child))
        parent.last_child = child
        return parent

    def _slash_closes(self, element: str) -> bool:
        return any(element == root or self._open[root] for root in ("svg", "math"))

    def _close_without_end_tag(self, place: str) -> None:
        element = self._stack[-1].element
        if element in ENDED_BY:
            self._patterns.add((weights.DETAIL, f"{element} without its end tag"))
        else:
            self._patterns.add((weights.IRREGULAR, f"{element} open at {place}"))
        self._close()

    def _close(self) -> None:
        element = self._place("").element
        self._stack.pop()
        self._open[element] -= 1
        if element == "tr":
            table = self._tables[-1]
            table.row_widths.add(table.columns)
            table.columns = 0
        elif element == "table" and len(self._tables.pop().row_widths) > 1:
            self._patterns.add((weights.IRREGULAR, "table with rows of different widths"))
