"""What the URLs of a type have in common."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple
from urllib.parse import unquote

ANY = "…"
WORD = re.compile(r"[^\W\d_]+")

_ORIGIN = re.compile(r"https?://[^/]*")
_NUMBER = re.compile(r"[0-9]+")
_YEAR = re.compile(r"(?:19|20)[0-9]{2}")
_EXTENSION = re.compile(r"\.(?:[sx]?html?|php|aspx?|jsp|cgi)$")
_INDEX = re.compile(r"(?<=/)index\.\w+$")
_PAGING = re.compile(r"(?:/page[-/]?|[?&](?:paged?|start|offset)=)[0-9]+")
# Steps that lead to the same templates as their absence: a language, or the site's one script.
_PASSAGE = re.compile(r"[a-z]{2}(?:[-_][a-z]{2})?|index\.php|")
_NAMESPACE = re.compile(r"(?:^|=)(\w+):")
_MOST = 0.8  # the share of a type's URLs that decides what its pattern says


class Outline(NamedTuple):
    """A URL as far as it hints at a template. The examples are for /en/blog/2024/title/page/2."""

    address: str  # all of it but the origin
    family: tuple[str, int, str]  # the top folder, the depth and a wiki's namespace: blog, 3, none
    folder: str  # /en/blog/0
    name: str  # title
    is_further_page: bool

    @property
    def is_home(self) -> bool:
        return self.family[1] == 0 and "?" not in self.address and not self.is_further_page


def outline_of(url: str) -> Outline:
    """`url` may also be a file's path within a saved site."""
    address = _address(url)
    first_page, pagers = _PAGING.subn("", address.lower())
    path, _, query = first_page.partition("?")
    folder, _, name = _EXTENSION.sub("", _INDEX.sub("", path)).rstrip("/").rpartition("/")
    top, depth, folder = _outline_folder(folder)
    namespace = _NAMESPACE.search(f"{name}?{query}") if ":" in address else None
    family = (top, min(depth + bool(name), 3), namespace[1] if namespace else "")
    return Outline(address, family, folder, name, pagers > 0)


def common_pattern(urls: Sequence[str]) -> str:
    """The pattern that most of the URLs follow, such as /YYYY/N/…/ or /shop/…?page=N."""
    # A list's further pages stand for it only where the list has no address of its own.
    first_pages = [url for url in urls if not outline_of(url).is_further_page]
    urls = first_pages if len(first_pages) > 1 else urls
    layouts: dict[tuple[str, ...], list[list[str]]] = {}
    for url in urls:
        separators, parts = _take_apart(_address(url))
        layouts.setdefault(separators, []).append(parts)
    separators, fitting = max(layouts.items(), key=lambda layout: len(layout[1]))
    if 2 * len(fitting) <= len(urls):
        return _common_folder([_address(url) for url in urls]) + ANY
    columns = map(_generalize, zip(*fitting, strict=True))
    return "".join(separator + part for separator, part in zip(separators, columns, strict=True))


def held_by_most(values: Iterable[str], among: int) -> list[str]:
    """The values that nearly all of `among` things have."""
    return [value for value, count in Counter(values).items() if count >= _MOST * among]


def _address(url: str) -> str:
    origin = _ORIGIN.match(url)
    return unquote(url[origin.end() :]) or "/" if origin else f"/{url}"


@lru_cache(4096)
def _outline_folder(folder: str) -> tuple[str, int, str]:
    masked = _NUMBER.sub("0", folder)
    steps = [step for step in masked.split("/") if not _PASSAGE.fullmatch(step)]
    return steps[0] if steps else "", len(steps), masked


def _take_apart(address: str) -> tuple[tuple[str, ...], list[str]]:
    """The fixed text of an address, and the part that follows each piece of it."""
    path, _, query = address.partition("?")
    pairs = [("/", step) for step in path.split("/")[1:]]
    for place, parameter in enumerate(query.split("&") if query else ()):
        key, equals, value = parameter.partition("=")
        pairs.append((f"{'&' if place else '?'}{key}{equals}", value))
    return tuple(separator for separator, _ in pairs), [part for _, part in pairs]


def _generalize(parts: Sequence[str]) -> str:
    if (same := held_by_most(parts, len(parts))) and not same[0].isdigit():
        return same[0]
    if all(map(_YEAR.fullmatch, parts)):
        return "YYYY"
    if numbered := held_by_most((_NUMBER.sub("N", part) for part in parts), len(parts)):
        return numbered[0]
    starts = (re.match(r"[^\W\d_]+[-_:.]", part) for part in parts)
    endings = map(_EXTENSION.search, parts)
    start, ending = (
        "".join(held_by_most((match[0] for match in matches if match), len(parts)))
        for matches in (starts, endings)
    )
    return start + ANY + ending


def _common_folder(addresses: list[str]) -> str:
    folder = "/"
    while step := held_by_most(_next_folders(addresses, folder), len(addresses)):
        folder += step[0]
    return folder


def _next_folders(addresses: list[str], folder: str) -> Iterable[str]:
    for address in addresses:
        step, slash, _ = address.partition("?")[0].removeprefix(folder).partition("/")
        if slash and address.startswith(folder):
            yield step + slash
