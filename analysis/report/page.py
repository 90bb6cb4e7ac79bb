"""Laying a report out as one HTML file that needs no other, and runs no script."""

import re
import sys
from base64 import b64encode
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from http.client import responses as status_phrases
from typing import TYPE_CHECKING, NamedTuple
from urllib.parse import unquote

from jinja2 import Environment, PackageLoader, StrictUndefined

from analysis.output import counted, printable
from analysis.size.estimator import Interval
from analysis.web.urls import origin_of

if TYPE_CHECKING:
    from analysis.report.site import SiteDescription

MOST_MEGABYTES = 5
_LONGEST_TEXT = 160
_LONGEST_HREF = 600


class ListLengths(NamedTuple):
    rows: int  # of a list, such as the broken links
    nested: int  # of a list within a row, such as the pages that hold one link


# The first of these with which the file fits is used.
_LIST_LENGTHS = [
    ListLengths(*lengths)
    for lengths in (
        (sys.maxsize // 2, sys.maxsize // 2),
        *((10_000, nested) for nested in (10_000, 3000, 1000, 100, 10)),
        *((rows, 3) for rows in (3000, 1000, 100, 20)),
    )
]


class _NoRoom(Exception):
    pass


@dataclass
class _Room:
    """Ends an attempt as soon as its links alone would fill the file."""

    left: int

    def take(self, url: str) -> str:
        self.left -= len(url) + len('<li><a href=""></a>')
        if self.left < 0:
            raise _NoRoom
        return url


def render_report(sites: Sequence["SiteDescription"]) -> bytes:
    largest_first = sorted(sites, key=lambda site: -_shown(site.size.content_pages))
    return render("report.html", sites=largest_first)


def render(template: str, **context: object) -> bytes:
    """A template that extends base.html, with its lists as long as the size limit allows."""
    page = _environment().get_template(template)
    context["megabytes"] = MOST_MEGABYTES
    for most in _LIST_LENGTHS:
        with suppress(_NoRoom):
            room = _Room(MOST_MEGABYTES * 10**6)
            html = page.render(**context, most=most, room=room).encode(errors="replace")
            if len(html) < MOST_MEGABYTES * 10**6:
                return html
    # A file of very many sites is large however short its lists are.
    return page.render(**context, most=most, room=_Room(sys.maxsize)).encode(errors="replace")


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader("analysis.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {
        "number": "{:,}".format,
        "counted": counted,
        "share": lambda part, whole: f"{part / max(whole, 1):.1%}",
        # Rounded down, so that 100% means all.
        "share_down": lambda part, whole: f"{100 * part // max(whole, 1)}%",
        "shown": _shown,
        "upper_end": lambda count: min(count.high or count.low, 2 * count.estimate),
        "short": _short,
        "sentence": lambda text: _short(text[:1].upper() + text[1:], _LONGEST_HREF),
        "explained": _explained,
        "path": _path,
        "base64": lambda content: b64encode(content).decode(),
    }
    environment.tests["linkable"] = _is_linkable
    return environment


def _shown(count: Interval) -> int:
    """The number that stands for a count: with no upper end, only the lower one is known."""
    return count.low if count.high is None else count.estimate


def _short(text: str, longest: int = _LONGEST_TEXT) -> str:
    return printable(text if len(text) <= longest else f"{text[:longest]}…")


def _explained(reason: str) -> str:
    """The reason, with a status such as 404 in words."""
    return re.sub(
        r"status ([0-9]+)$",
        lambda status: f"{status_phrases.get(int(status[1]), 'error').lower()} ({status[1]})",
        reason,
    )


def _path(url: str, home: str) -> str:
    """A URL as a reader likes it: unescaped, and without the site's own origin."""
    origin = origin_of(home)
    if url == f"{origin}/":
        return "/ (home page)"
    return _short(unquote(url[len(origin) :] if url.startswith(f"{origin}/") else url))


def _is_linkable(url: str) -> bool:
    return url.startswith(("http://", "https://")) and len(url) <= _LONGEST_HREF
