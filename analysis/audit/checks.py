"""What axe-core found on each page. A feed keeps it, so that an audit can go on after a stop."""

import os
import re
import time
from pathlib import Path
from typing import Literal, get_args

import msgspec
from msgspec import Struct

from analysis.planning.patterns.tokens import label

LOG_NAME = "audit.jsonl"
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


def read_checks(feed: Path) -> dict[str, PageCheck]:
    """The checks of the last day that succeeded. A torn line is a page to check again."""
    checks = {}
    if (feed / LOG_NAME).exists():
        for line in (feed / LOG_NAME).read_bytes().splitlines():
            try:
                check = msgspec.json.decode(line, type=PageCheck)
            except (msgspec.DecodeError, UnicodeDecodeError):
                continue
            if not check.error and time.time() - check.time < _REUSED_SECONDS:
                checks[check.url] = check
    return checks


def add_check(feed: Path, check: PageCheck) -> None:
    with (feed / LOG_NAME).open("ab+") as log:
        log.seek(max(log.tell() - 1, 0), os.SEEK_SET)
        is_torn = log.read(1) not in (b"", b"\n")
        log.write(b"\n" * is_torn + msgspec.json.encode(check) + b"\n")
