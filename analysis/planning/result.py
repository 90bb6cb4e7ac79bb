"""A plan, as the command, the API and the report all get it."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Any

import msgspec

from analysis.output import counted


class Role(StrEnum):
    INCLUDED = "included"  # the user asked for it
    CHOSEN = "chosen"
    RANDOM = "random"  # WCAG-EM's addition, outside the budget and the coverage


@dataclass(frozen=True)
class SelectedPage:
    url: str
    cost: int
    role: Role
    adds: int  # to what the checked pages and the selected pages before it cover
    reason: str
    stands_for: tuple[str, ...] = ()  # the pages it contains, or those of its type most like it
    patterns: tuple[str, ...] = ()  # those it adds
    type: str | None = None
    is_document: bool = False


class Status(StrEnum):
    IN_SAMPLE = "in the sample"
    CHECKED = "checked already"
    BY_HAND = "add by hand"  # a document, or a page that the crawl did not fetch
    NO_ROOM = "no room"
    NOT_FOUND = "not found"
    NOT_DRAWN = "not drawn"


@dataclass(frozen=True)
class ChecklistItem:
    """Something that WCAG-EM asks a sample to hold, such as the contact page."""

    item: str
    url: str | None
    status: Status


@dataclass(frozen=True)
class CurvePoint:
    budget: int  # a cost, or a number of pages, as the plan's own
    covered: int


@dataclass(frozen=True)
class Unfinished:
    """How much of the site an unfinished crawl saw."""

    pages_fetched: int
    urls_waiting: int
    estimated_pages: int | None  # of the whole site, where the crawl is enough to tell

    def note(self) -> str:
        seen = counted(self.pages_fetched, "page")
        if whole := self.estimated_pages:
            seen += f" of an estimated {whole:,} ({100 * self.pages_fetched // whole}%)"
        waiting = counted(self.urls_waiting, "URL")
        return f"The crawl is unfinished: the plan saw {seen}, with {waiting} still waiting."


@dataclass(frozen=True)
class Plan:
    """`total`, `covered`, `covered_before` and `upper_bound` count `unit`."""

    site: str
    method: str
    cover: str
    unit: str
    budget: int | None
    page_limit: int | None
    pages: int
    content_pages: int | None  # those whose patterns count
    sinks: int | None  # None when covering patterns, which has no use for relation R
    site_cost: int
    sink_cost: int | None
    cost: int
    total: int
    covered: int
    covered_before: int  # by the pages already checked
    upper_bound: int
    optimal: bool
    selected: tuple[SelectedPage, ...]
    checklist: tuple[ChecklistItem, ...]  # empty unless a number of pages covers patterns
    uncovered: tuple[str, ...]  # URLs, or patterns with the most widespread first
    curve: tuple[CurvePoint, ...]
    unfinished: Unfinished | None
    notes: tuple[str, ...]

    def to_json(self) -> dict[str, Any]:
        encoded = msgspec.json.encode(self, enc_hook=int)  # a budget may be numpy's
        return msgspec.json.decode(encoded, type=dict[str, Any])


@dataclass(frozen=True)
class SweepRow:
    """The columns of Table 1. Where the budget buys no page, the plan is empty."""

    site: str
    tags: str
    cost: int
    sinks: int
    selected: int
    covered: int


@dataclass(frozen=True)
class Sweep:
    site: str
    rows: tuple[SweepRow, ...]
    notes: tuple[str, ...]
