"""The options of a plan, for the command and the API alike. Checked before any page is read."""

# ruff: noqa: RUF009  (`_option` is `field`)

import argparse
import math
import time
from collections.abc import Iterable
from dataclasses import dataclass, field, fields
from numbers import Integral
from pathlib import Path
from typing import Any, TypeVar

from analysis.errors import UsageError

METHODS = ("exact", "paper")
COVERS = ("pages", "patterns")
AUDITED_PAGES = 100  # by `sitemeasure audit`, unless it is told otherwise
MAX_SECONDS = 10**6

PageNames = str | Path | Iterable[str | Path]
T = TypeVar("T")


def _option(default: T, help: str, **for_argparse: Any) -> T:
    return field(default=default, metadata={"help": help, **for_argparse})


@dataclass(frozen=True, kw_only=True)
class PlanOptions:
    budget: int | None = _option(
        None, "the most tags and attributes to check", type=int, metavar="COST"
    )
    pages: int | None = _option(None, "or the most pages to check", type=int, metavar="N")
    cover: str | None = _option(
        None,
        "different markup (default with --pages), or the pages that the selected ones contain",
        choices=COVERS,
    )
    method: str = _option("exact", "default: exact", choices=METHODS)
    ignore_tags: str | Path | frozenset[str] | None = _option(
        None, "default: TG0, no tag", metavar="TG0..TG9|FILE"
    )
    time_limit: float | None = _option(
        None,
        "search until a proof or this time is up (default: a fixed amount of work)",
        type=float,
        metavar="SECONDS",
    )
    include: PageNames = _option((), "must be in the sample", action="append", metavar="PAGE|FILE")
    checked: PageNames = _option(
        (),
        "checked already, such as an earlier plan's output",
        action="append",
        metavar="PAGE|FILE",
    )
    add_random: bool = _option(False, "add 10%% at random, as WCAG-EM asks", action="store_true")
    seed: int = _option(0, "of the random pages (default: 0)", type=int, metavar="N")
    curve: bool = _option(True, "add the coverage at other budgets", action="store_true")

    def __post_init__(self) -> None:
        if (self.budget is None) == (self.pages is None):
            raise UsageError("Give either a budget or a number of pages.")
        if not isinstance(self.limit, Integral):
            raise UsageError(f"The limit is {self.limit!r}. Give a whole number.")
        if self.budget is not None and self.budget < 0:
            raise UsageError(f"The budget is {self.budget}. Give a cost of 0 or more.")
        if self.pages is not None and self.pages < 1:
            raise UsageError(f"The number of pages is {self.pages}. Give 1 or more.")
        if self.method not in METHODS:
            raise UsageError(f"{self.method!r} is no method. Give {' or '.join(METHODS)}.")
        if self.cover not in (None, *COVERS):
            raise UsageError(f"Cannot cover {self.cover!r}. Give {' or '.join(COVERS)}.")
        if self.method == "paper" and self.cover == "patterns":
            raise UsageError("The paper's method covers only pages. Use the exact method.")
        if self.seed < 0:
            raise UsageError(f"The seed is {self.seed}. Give 0 or more.")
        if self.time_limit is not None and not 0 <= self.time_limit <= MAX_SECONDS:
            raise UsageError(f"The time limit is {self.time_limit}. Give 0 to {MAX_SECONDS:,} s.")

    @property
    def limit(self) -> int:
        """The budget, in whichever unit it was given."""
        return self.pages or self.budget or 0

    @property
    def covers_patterns(self) -> bool:
        if self.cover is None:
            return self.pages is not None and self.method != "paper"
        return self.cover == "patterns"

    def deadline(self) -> float:
        """When a plan that starts now is due, on the monotonic clock."""
        return math.inf if self.time_limit is None else time.monotonic() + self.time_limit


def add_plan_arguments(
    parser: argparse.ArgumentParser, *names: str, needs_limit: bool = False
) -> None:
    """Give a command these options of a plan, or all of them."""
    limit = parser.add_mutually_exclusive_group(required=needs_limit)
    for option in fields(PlanOptions):
        if option.name in names or not names:
            group = limit if option.name in ("budget", "pages") else parser
            group.add_argument(f"--{option.name.replace('_', '-')}", **option.metadata)


def given_plan_options(arguments: argparse.Namespace, *names: str) -> dict[str, Any]:
    """The values that the user gave for these options, or for all of them."""
    values = {name: getattr(arguments, name) for name in names or PlanOptions.__dataclass_fields__}
    return {name: value for name, value in values.items() if value is not None}
