"""What a URL's spelling says about it."""

import re
from functools import lru_cache
from typing import NamedTuple

from analysis.web.urls import origin_of, past_origin

_NUMBER = re.compile(r"[0-9]+")
_LAST_NUMBER = re.compile(r"(.*[^0-9])([0-9]{1,9})([^0-9]*)", re.DOTALL)
_NAMED_SEGMENT = re.compile(r"/(?!#(?:/|$))[^/]+")
_QUERY_VALUE = re.compile(r"=[^&;]*")
_EXTENSION = re.compile(r"[a-z][a-z#]{0,4}")
_FILE_TYPE = re.compile(
    r"pdf|docx?|xlsx?|pptx?|od[tsp]|rtf|e?ps|epub|txt|csv|json|xml|rss|atom|ics|vcf|bib|ris|tex"
    r"|png|jpe?g|gif|svg|webp|bmp|tiff?|ico|mp#|m#[av]|wav|ogg|avi|mov|wmv|flv|swf|webm"
    r"|zip|t?gz|bz#|xz|tar|rar|exe|msi|dmg|deb|rpm|iso|jar|apk|css|js|py|ipynb|rst|c|cpp|h"
)
_LISTING = re.compile(r"index|list|archiv|categor|tag|term|forum|overview|summary|search|author")
_CONTENTS = re.compile(r"site.?map|contents$|genindex$|(?:toc|tree|files|classes)$|all(?![aeiouy])")
_PAGING = re.compile(r"[/?&_-](?:paged?|start|offset|from|seite|pagina|pg)[-_=/]?#[^#]*$")


class Keys(NamedTuple):
    """URLs with an equal key form a group. The examples are for /blog/2024/title?page=2."""

    shape: int  # /w/#/w?page
    section: int  # the top folder, and the shape
    folder: int  # /blog/#, and the shape
    masked: int  # /blog/#/title?page=#


class Traits(NamedTuple):
    file: bool  # by its extension
    depth: int
    parameters: int
    folder: bool
    listing: bool
    contents: bool
    paging: bool


def spell(url: str) -> tuple[Keys, Traits, int, int, str]:
    """The URL's keys and traits, its series' key and its number there or -1, and its top folder.

    A series is the URLs that differ in their last number alone. Keys are hashes, to save memory.
    """
    origin, address = origin_of(url), past_origin(url)
    masked = _NUMBER.sub("#", address)
    last = _LAST_NUMBER.fullmatch(address) if "#" in masked else None
    series, number = (hash((origin, last[1], last[3])), int(last[2])) if last else (0, -1)
    top_folder = address[: address.partition("?")[0].find("/", 1) + 1] or "/"
    return *_spell_masked(origin, masked.lower()), series, number, origin + top_folder


@lru_cache(4096)
def _spell_masked(origin: str, masked: str) -> tuple[Keys, Traits]:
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
    keys = Keys(shape, section, in_folder, hash((in_folder, masked if is_numbered else "")))
    traits = Traits(
        bool(_FILE_TYPE.fullmatch(extension)),
        min(bare.count("/"), 6),
        min(query.count("="), 4),
        bare != stem,
        bool(_LISTING.search(f"{top}/{name}?{query}")),
        bool(_CONTENTS.match(name)),
        is_numbered and bool(_PAGING.search(masked)),
    )
    return keys, traits
