"""The result of a check, which is kept in the site's feed."""

from collections.abc import Iterator
from enum import StrEnum
from typing import Any

import msgspec
from msgspec import Struct

from analysis.errors import SitemeasureError
from analysis.feed.reading import Feed
from analysis.output import counted, printable, replacing

FILE_NAME = "check.json"
_PLACES_SHOWN = 3
_SOFTWARE_FAULTS_SHOWN = 3  # a wiki has some for each of its articles


class Kind(StrEnum):
    """What a URL is to the page that uses it."""

    LINK = "link"
    FRAGMENT = "fragment"
    IMAGE = "image"
    SCRIPT = "script"
    STYLE = "style"
    MEDIA = "media"
    OUTSIDE = "outside link"


class Place(Struct, frozen=True, gc=False):
    page: str
    href: str  # as written
    text: str  # of the link, or the image's `alt`


class Fault(Struct, frozen=True):
    kind: Kind
    url: str
    reason: str
    places: list[Place]  # those on content pages first
    in_software: bool  # it is in the software's own screens or links, which no editor can mend


class Check(Struct, frozen=True):
    site: str
    date: str
    pages_checked: int
    urls_waiting: int  # of an unfinished crawl: links to these were not checked
    outside: bool  # whether other hosts were asked
    outside_urls: int
    broken: list[Fault]
    could_not_tell: list[Fault]
    log_bytes: int  # of the feed, when it was checked

    def to_json(self) -> dict[str, Any]:
        fields: dict[str, Any] = msgspec.to_builtins(self)
        return fields

    def save(self, feed: Feed) -> None:
        with replacing(feed.path / FILE_NAME) as file:
            file.write(msgspec.json.encode(self))

    @classmethod
    def of_feed(cls, feed: Feed) -> "Check | None":
        """The last check, unless the crawl has gone on since."""
        path = feed.path / FILE_NAME
        try:
            check = msgspec.json.decode(path.read_bytes(), type=cls)
        except FileNotFoundError:
            return None
        except (msgspec.DecodeError, UnicodeDecodeError):
            raise SitemeasureError(f"{path} is damaged. Run `sitemeasure check` again.") from None
        return check if check.log_bytes == feed.log_bytes else None

    def text(self) -> str:
        return "\n".join(map(printable, self._lines()))

    def _lines(self) -> Iterator[str]:
        places = sum(len(fault.places) for fault in self.broken)
        found = f"{counted(len(self.broken), 'broken URL')} in {counted(places, 'place')}"
        on = counted(self.pages_checked, "page")
        yield f"{self.site}: {found if self.broken else 'nothing is broken'}, on {on} checked."
        own = [fault for fault in self.broken if not fault.in_software]
        in_software = [fault for fault in self.broken if fault.in_software]
        for fault in [*own, *in_software[:_SOFTWARE_FAULTS_SHOWN]]:
            yield from _describe(fault)
        if rest := in_software[_SOFTWARE_FAULTS_SHOWN:]:
            yield ""
            yield f"--json lists {len(rest):,} more in the software's own links."
        if self.could_not_tell:
            yield ""
            yield f"Could not tell, for {counted(len(self.could_not_tell), 'URL')}:"
            yield from (f"  {fault.url} ({fault.reason})" for fault in self.could_not_tell)
        if self.urls_waiting:
            yield ""
            yield f"The crawl is unfinished, with {counted(self.urls_waiting, 'URL')} not checked."
        if self.outside_urls and not self.outside:
            yield ""
            yield f"Add --outside to check {counted(self.outside_urls, 'URL')} on other hosts too."


def _describe(fault: Fault) -> Iterator[str]:
    yield ""
    whose = ", in the software's own links" if fault.in_software else ""
    yield f"{fault.kind}: {fault.url} ({fault.reason}{whose})"
    for place in fault.places[:_PLACES_SHOWN]:
        yield f"  on {place.page}" + (f', "{place.text}"' if place.text else "")
    if (others := len(fault.places) - _PLACES_SHOWN) > 0:
        yield f"  and in {counted(others, 'more place')}, which --json lists"
