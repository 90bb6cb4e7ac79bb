"""What a URL's spelling says about it, and how to spell its numbered neighbours."""

import re
from datetime import date
from functools import lru_cache
from typing import NamedTuple

from analysis.web.urls import origin_of, past_origin

NO_NUMBER = -1
LARGEST_NUMBER = 10**12  # beyond it, digits are taken for a time or a hash

_NUMBER = re.compile(r"([0-9]+)")
_DAY = re.compile(r"(?<![0-9])((?:19|20)\d\d)([-/])(\d\d)\2(\d\d)(?=[^0-9]{0,6}$)", re.ASCII)
_NAMED_SEGMENT = re.compile(r"/(?!#(?:/|$))[^/]+")
_QUERY_VALUE = re.compile(r"=[^&;]*")
_EXTENSION = re.compile(r"[a-z][a-z#]{0,4}")
_FILE_TYPE = re.compile(
    r"pdf|docx?|xlsx?|pptx?|od[tsp]|rtf|e?ps|epub|txt|csv|json|xml|rss|atom|ics|vcf|bib|ris|tex"
    r"|png|jpe?g|gif|svg|webp|bmp|tiff?|ico|mp#|m#[av]|wav|ogg|avi|mov|wmv|flv|swf|webm"
    r"|zip|t?gz|bz#|xz|tar|rar|exe|msi|dmg|deb|rpm|iso|jar|apk|css|js|py|ipynb|rst|c|cpp|h"
)
_LISTING = re.compile(
    r"index|list|archiv|categor|tag|term|forum|overview|summary|search|author|site.?map"
)
_PAGING = re.compile(
    r"(?<!per)[/?&;@_-](?:page(?:d|_?no|_?num(?:ber)?)?|(?:limit)?start|offset|skip|seite|pagina|pg)"
    r"[-_=/]?#(?![%+])"
)
_MAYBE_PAGING = re.compile(r"[?&;](?:from|pn|[pos])=#")


class Groups(NamedTuple):
    """URLs with an equal key form a group. The examples are for /blog/2024/title?page=2."""

    shape: int  # /w/#/w?page
    section: int  # the top folder, and the shape
    folder: int  # /blog/#, and the shape
    masked: int  # /blog/#/title?page=#


class Hints(NamedTuple):
    file: bool  # by its extension
    depth: int
    parameters: int
    folder: bool
    listing: bool
    paging: bool


class Spelling(NamedTuple):
    """Keys are hashes, to save memory."""

    groups: Groups
    hints: Hints
    series: int  # the key of the URLs that differ from it only in `number`
    number: int  # its page number, else its date as a count of days, else its last number
    prefix: int  # the character before that number


def spell(url: str) -> Spelling:
    origin = origin_of(url)
    parts = _NUMBER.split(url[len(origin) :])
    groups, hints, place = _spell_masked(origin, _mask(parts))
    if len(parts) > 1:
        before, number, after = _split_at_number(parts, place)
        if number <= LARGEST_NUMBER:
            series = hash((origin, before, after.removesuffix("/")))
            return Spelling(groups, hints, series, number, ord(before[-1]) % 256)
    return Spelling(groups, hints, 0, NO_NUMBER, 0)


def renumber(url: str, number: int) -> str | None:
    """The member of the URL's series that has this number, if it can have one."""
    guess = _with_number(url, number)
    spelled = spell(guess)
    return guess if (spelled.series, spelled.number) == (spell(url).series, number) else None


def _with_number(url: str, number: int) -> str:
    origin, address = origin_of(url), past_origin(url)
    parts = _NUMBER.split(address)
    place = _spell_masked(origin, _mask(parts))[2]
    before, _, after = _split_at_number(parts, place)
    old = address[len(before) : len(address) - len(after)]
    if old.isdigit():
        return f"{origin}{before}{number:0{len(old) if old[0] == '0' else 1}}{after}"
    day = date.fromordinal(min(max(number, 1), date.max.toordinal()))
    return origin + before + day.isoformat().replace("-", old[4]) + after


def _mask(parts: list[str]) -> str:
    """With # for each number, and for nothing else: a hash route has one of its own."""
    return "\0".join(parts[::2]).replace("#", "!").replace("\0", "#").lower()


def _split_at_number(parts: list[str], place: int | None) -> tuple[str, int, str]:
    """`parts` are text and digits in turn, and `place` is that of a page number among them."""
    if place is None and len(parts) > 5 and (day := _DAY.search(address := "".join(parts))):
        try:
            number = date(int(day[1]), int(day[3]), int(day[4])).toordinal()
            return address[: day.start()], number, address[day.end() :]
        except ValueError:
            pass  # three numbers, but no date
    at = place or len(parts) - 2
    return "".join(parts[:at]), int(parts[at][:20]), "".join(parts[at + 1 :])


@lru_cache(4096)
def _spell_masked(origin: str, masked: str) -> tuple[Groups, Hints, int | None]:
    path, _, query = masked.partition("?")
    stem, _, extension = path.rpartition(".")
    if not _EXTENSION.fullmatch(extension):
        stem, extension = path, ""
    bare = stem.removesuffix("/index").rstrip("/")
    folder, _, name = bare.rpartition("/")
    top = folder[1:].partition("/")[0] or (name if query else "")
    parameters = _QUERY_VALUE.sub("", query) if query else ""
    shape = hash((_NAMED_SEGMENT.sub("/w", bare), stem[len(bare) :], extension, parameters))
    section = hash((shape, origin, top))
    in_folder = hash((section, folder))
    is_numbered = "#" in masked
    groups = Groups(shape, section, in_folder, hash((in_folder, masked if is_numbered else "")))
    paging = _PAGING.search(masked) if is_numbered else None
    hints = Hints(
        bool(_FILE_TYPE.fullmatch(extension)),
        min(bare.count("/"), 6),
        min(query.count("="), 4),
        bare != stem,
        bool(_LISTING.search(f"{top}/{name}?{query}")),
        bool(paging),
    )
    page = paging or (_MAYBE_PAGING.search(masked) if query else None)
    return groups, hints, 2 * masked.count("#", 0, page.end()) - 1 if page else None
