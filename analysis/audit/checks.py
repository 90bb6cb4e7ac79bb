"""What axe-core found on each page. A feed keeps it, so that an audit can go on after a stop."""

import re
import time
from pathlib import Path
from typing import Literal, get_args

from msgspec import Struct

from analysis.feed.journal import Journal
from analysis.planning.patterns.tokens import label

JOURNAL_NAME = "audit.jsonl"
Impact = Literal["critical", "serious", "moderate", "minor"]
IMPACTS = get_args(Impact)
_REUSED_SECONDS = 24 * 3600


class Failure(Struct, frozen=True):
    """The elements of one page that fail a rule, and have the same tag, first class and parent."""

    rule: str
    tag: str
    first_class: str
    parent: str
    html: str = ""  # of the first of them
    impact: Impact = "minor"
    help: str = ""
    help_url: str = ""
    rule_tags: tuple[str, ...] = ()

    @property
    def element(self) -> str:
        """As the planner's patterns name it, such as `img.logo in a`."""
        return f"{label(self.tag, self.first_class)} in {self.parent}".removesuffix(" in ")

    @property
    def criteria(self) -> tuple[str, ...]:
        """WCAG's success criteria. axe-core tags 1.4.12 as wcag1412."""
        numbers = (re.fullmatch(r"wcag(\d)(\d)(\d+)", tag) for tag in self.rule_tags)
        return tuple(".".join(number.groups()) for number in numbers if number)


class PageCheck(Struct, frozen=True):
    url: str
    time: float
    checker: str = ""  # and its version
    failures: tuple[Failure, ...] = ()
    lacks_styles: bool = False
    error: str | None = None  # why the page could not be checked


def journal_of(feed: Path) -> Journal[PageCheck]:
    return Journal(feed / JOURNAL_NAME, PageCheck)


def recent_checks(journal: Journal[PageCheck]) -> dict[str, PageCheck]:
    """Those of the last day that succeeded, by URL."""
    oldest = time.time() - _REUSED_SECONDS
    return {check.url: check for check in journal if not check.error and check.time > oldest}
