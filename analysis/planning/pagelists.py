"""Finding the pages that a user names, as URLs or as paths."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cache
from os.path import exists, isdir
from pathlib import Path
from urllib.parse import unquote

import msgspec
from ada_url import URL

from analysis.errors import UsageError
from analysis.feed.reading import Feed
from analysis.feed.records import LinkKind, Outcome
from analysis.planning.options import PageNames
from analysis.planning.sources import Source
from analysis.userfiles import quoted, read_list, read_text
from analysis.web.site import Site
from analysis.web.urls import clean, resolve

_LIST_SUFFIXES = {".txt", ".csv", ".tsv", ".lst", ".list", ".json", ".xlsx"}
_MOST_REDIRECTS = 20
_NO_TARGETS = {Outcome.BROKEN, Outcome.SOFT_404, Outcome.REDIRECT}  # one that loops or leaves


class _SavedPage(msgspec.Struct):
    url: str


class _SavedPlan(msgspec.Struct):
    selected: list[_SavedPage]


def read_names(arguments: PageNames) -> tuple[list[str], list[str]]:
    """The pages named, and notes on the rows of a list that were skipped.

    Each argument is a page, a file that lists pages, or an earlier plan's JSON.
    """
    names, notes = [], []
    for argument in [arguments] if isinstance(arguments, str | Path) else arguments:
        path = Path(argument)
        if "://" in str(argument) or not _is_list(path):
            names.append(str(argument))
        elif path.suffix.lower() == ".json":
            names += _selected_in(path)
        else:
            listed = read_list(path)
            names += listed.addresses
            notes += listed.notes
    return names, notes


def _is_list(path: Path) -> bool:
    if (suffix := path.suffix.lower()) in (".html", ".htm"):
        return False
    # Unlike Path's, these two do not raise when a page's name is too long for a file.
    return suffix in _LIST_SUFFIXES or (exists(path) and not isdir(path))  # noqa: PTH110, PTH112


def _selected_in(path: Path) -> list[str]:
    try:
        plans = msgspec.json.decode(read_text(path), type=list[_SavedPlan])
    except (msgspec.DecodeError, RecursionError) as error:
        raise UsageError(f"{path} is no plan ({error}). Give the output of --json.") from None
    return [page.url for plan in plans for page in plan.selected]


@dataclass
class NamedPages:
    pages: list[int] = field(default_factory=list)  # each once
    unread: list[str] = field(default_factory=list)  # the site's documents and unfetched URLs
    unknown: list[str] = field(default_factory=list)  # names that mean neither


def find_pages(source: Source, urls: list[str], names: Iterable[str]) -> NamedPages:
    """What the names mean, after any redirects. `urls` are the source's pages."""
    found = NamedPages()
    if not (names := list(names)):
        return found
    pages = {url: page for page, url in enumerate(urls)}
    index = _index(urls)
    # These two are costly to build, and seldom needed.
    redirects = cache(source.redirects)
    wider = cache(
        lambda: _index([*urls, *(source.feed.state.urls if source.feed else redirects())])
    )
    for name in dict.fromkeys(names):
        url = _look_up(name, source, index)
        if url is None and not source.folder:
            url = _look_up(name, source, wider())
        for _ in range(_MOST_REDIRECTS):
            if url and url not in pages:
                url = redirects().get(url, url)
        if url in pages:
            found.pages.append(pages[url])
        elif source.feed and (unread := _unread_url(source.feed, url, name)):
            found.unread.append(unread)
        else:
            found.unknown.append(quoted(name))
    return NamedPages([*dict.fromkeys(found.pages)], [*dict.fromkeys(found.unread)], found.unknown)


def _index(urls: list[str]) -> dict[str, str]:
    index: dict[str, str] = {}
    for spell in (str, _address, _path):  # the most exact spelling wins
        for url in urls:
            index.setdefault(spell(url), url)
    return index


def _look_up(name: str, source: Source, index: dict[str, str]) -> str | None:
    return next((index[key] for key in _spellings(name, source) if key in index), None)


def _unread_url(feed: Feed, known_url: str | None, name: str) -> str | None:
    """A URL of the site that is not known to be broken, even if the crawl saw no link to it."""
    if known_url:
        row = feed.state.rows[feed.state.ids[known_url]]
        return None if row and row.outcome in _NO_TARGETS else known_url
    home = feed.manifest.starts[0]
    url = resolve(home, name if name.startswith("/") or "://" in name else f"//{name}")
    url, kind = Site(home, home, "/", subdomains=False).locate(url or "")
    return url if kind is LinkKind.SITE else None


def _spellings(name: str, source: Source) -> Iterator[str]:
    yield name
    plain = name.strip().replace("\\", "/")
    keys, path = [_address(plain)], _path(plain)
    if "://" not in plain:
        keys += [_address(f"http://{plain}"), path]
    if source.folder:  # a file's URL may have any host, and its path may lead to the folder first
        keys.append(path.removeprefix(_path(source.base_url or "").rstrip("/")))
        lead_ins = re.finditer(f"/{re.escape(source.folder.name)}(?=/)", path)
        keys += [path[lead_in.end() :] for lead_in in lead_ins]
    for key in keys:
        bare = key.removesuffix("/")
        yield from (key, bare, f"{bare}/", f"{bare}/index.html", f"{bare}/index.htm")


def _address(url: str) -> str:
    """Host and path. The scheme, `www.`, a fragment and tracking parameters make no other page."""
    try:
        parsed = URL(url)
    except ValueError:
        return url
    return parsed.host.removeprefix("www.") + _spelled_out(clean(parsed.pathname + parsed.search))


def _path(url: str) -> str:
    if "://" in url:
        return "/" + _address(url).partition("/")[2]
    return "/" + _spelled_out(clean(re.sub(r"^\.?/|#.*", "", url)))


def _spelled_out(path: str) -> str:
    return unicodedata.normalize("NFC", unquote(path))  # macOS splits the accents off a name
