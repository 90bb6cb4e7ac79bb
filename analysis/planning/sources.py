"""One site's pages, from a feed, a folder of HTML files or an archive."""

import os
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from itertools import starmap
from pathlib import Path
from typing import Generic, NoReturn, TypeVar

from analysis.errors import SitemeasureError, explain
from analysis.feed.reading import Feed, find_feeds, is_feed
from analysis.feed.records import Outcome
from analysis.feed.warc import read_page
from analysis.output import counted
from analysis.planning.result import Unfinished
from analysis.progress import Progress
from analysis.web.responses import decode_html

MAX_PAGE_BYTES = 64 * 2**20
TOO_LARGE = f"is over the limit of {MAX_PAGE_BYTES >> 20} MiB a page"
_WHAT_TO_NAME = "Name a feed, a folder of HTML files or a WARC file, or crawl a site first."

Summary = TypeVar("Summary")


@dataclass(frozen=True)
class Page:
    url: str  # in a folder, the relative path
    html: str


@dataclass(frozen=True)
class Unreadable:
    what: str
    why: str


@dataclass(frozen=True)
class Summaries(Generic[Summary]):
    urls: list[str]  # sorted
    by_page: list[Summary]
    notes: tuple[str, ...]


@dataclass(frozen=True)
class Source:
    site: str
    pages: Callable[[], Iterator[Page | Unreadable]]
    page_count: int | None = None  # an archive's is not known before it is read
    redirects: Callable[[], Mapping[str, str]] = dict  # from URL to URL
    feed: Feed | None = None
    unfinished: Unfinished | None = None
    folder: Path | None = None  # if the pages are files
    base_url: str | None = None  # where that folder is served

    @classmethod
    def of_html(cls, site: str, html_by_url: Mapping[str, str]) -> "Source":
        return cls(site, lambda: starmap(Page, html_by_url.items()), len(html_by_url))

    def read(self, summarize: Callable[[str], Summary], progress: Progress) -> Summaries[Summary]:
        """One pass, which keeps of each page only what `summarize` makes of its HTML."""
        summaries: dict[str, Summary] = {}
        unreadable: dict[str, list[str]] = {}
        for page in self.pages():
            if isinstance(page, Unreadable):
                unreadable.setdefault(page.why, []).append(page.what)
            else:
                summaries[page.url] = summarize(page.html)
                progress("Reading pages", len(summaries), self.page_count)
        notes = [_left_out(names, why) for why, names in unreadable.items()]
        if not summaries:
            advice = notes[0] if notes else "Crawl it again, or name another source."
            raise SitemeasureError(f"{self.site} has no page to plan for. {advice}")
        if self.unfinished:
            notes.insert(0, self.unfinished.note())
        urls = sorted(summaries)
        return Summaries(urls, [summaries[url] for url in urls], tuple(notes))


def _left_out(names: list[str], why: str) -> str:
    others = f", and {counted(len(names) - 1, 'other')} like it" if len(names) > 1 else ""
    return f"Left out: {names[0]}, which {why}{others}."


def find_sources(path: Path) -> list[Source]:
    """The sites at `path`: one, or one for each feed in a folder of feeds."""
    if not path.exists():
        raise SitemeasureError(f"{path} does not exist. {_WHAT_TO_NAME}")
    if not path.is_dir():
        from analysis.planning.archives import archive_source  # warcio is slow to import

        return [archive_source(path)]
    if is_feed(path) or any(map(is_feed, path.iterdir())):
        return [_open_feed(feed) for feed in find_feeds(path)]
    return [folder_source(path)]


def _open_feed(path: Path) -> Source:
    """A damaged feed fails only when it is read, so that the feeds beside it get their plans."""
    try:
        return feed_source(Feed.open(path))
    except (SitemeasureError, OSError) as error:
        return Source(path.name, partial(_reraise, explain(error)))


def feed_source(feed: Feed) -> Source:
    state = feed.state
    rows = [row for row in state.rows if row and row.outcome is Outcome.PAGE]
    rows.sort(key=lambda row: row.url)  # so that the plan does not depend on the fetch order

    def pages() -> Iterator[Page | Unreadable]:
        with feed.open_warc() as warc:
            for row in rows:
                if row.script_shell:
                    yield Unreadable(row.url, "is empty until a crawl with a browser builds it")
                else:
                    yield Page(row.url, decode_html(*read_page(warc, row))[1])

    def redirects() -> dict[str, str]:
        return {state.urls[old]: state.urls[new] for old, new in state.redirects.items()}

    unfinished = None if feed.complete else _unfinished(feed)
    return Source(feed.site, pages, len(rows), redirects, feed, unfinished)


def _unfinished(feed: Feed) -> Unfinished:
    from analysis.size.verdict import feed_size  # which a finished crawl has no use for

    state = feed.state
    waiting, pages = state.count(Outcome.WAITING), feed_size(feed).pages
    estimate = pages.estimate if waiting and pages.high is not None else None
    return Unfinished(state.count(Outcome.PAGE), waiting, estimate)


def folder_source(folder: Path) -> Source:
    """A folder's pages are all its .html and .htm files."""
    paths = sorted(_html_paths(folder))
    if not paths:
        raise SitemeasureError(f"{folder} holds no feed and no HTML file. {_WHAT_TO_NAME}")
    root = folder.resolve()
    return Source(root.name, lambda: (_file(root, path) for path in paths), len(paths), folder=root)


def _html_paths(folder: Path) -> Iterator[str]:
    for parent, _, names in os.walk(folder, onerror=_reraise):
        inside = "".join(f"{step}/" for step in Path(parent).relative_to(folder).parts)
        for name in names:
            # macOS keeps a file's metadata in `._NAME` on foreign disks and in archives.
            if name.lower().endswith((".html", ".htm")) and not name.startswith("._"):
                yield inside + name


def _reraise(error: Exception) -> NoReturn:
    raise error


def _file(folder: Path, path: str) -> Page | Unreadable:
    url, file = os.fsencode(path).decode(errors="backslashreplace"), folder / path
    if not file.is_file():
        return Unreadable(url, "is a broken link or no regular file")
    if file.stat().st_size > MAX_PAGE_BYTES:
        return Unreadable(url, TOO_LARGE)
    return Page(url, decode_html(file.read_bytes())[1])
