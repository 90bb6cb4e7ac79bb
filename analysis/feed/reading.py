"""Opening feeds, also while their crawl runs or after it was killed."""

import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, islice
from pathlib import Path
from typing import BinaryIO

import msgspec

from analysis.errors import RECRAWL, SitemeasureError, UsageError
from analysis.feed.log import log_path, read_log
from analysis.feed.records import (
    FORMAT_VERSION,
    MANIFEST_NAME,
    WARC_NAME,
    Ending,
    Manifest,
    Outcome,
    Record,
    UrlRecord,
)
from analysis.feed.state import CrawlState
from analysis.feed.warc import read_page

UNSYNCED_BYTES = 2**23  # a writer has the disk catch up at least this often
_DOUBTFUL_IF_CLOSED = 2**17  # a closed feed was synced, but a disk may have lied about its end


class _Version(msgspec.Struct):
    format_version: int


@dataclass
class Feed:
    """One site's crawl, as it stood when it was opened."""

    path: Path
    manifest: Manifest
    log_bytes: int  # how much of the log counts

    @classmethod
    def open(cls, path: Path) -> "Feed":
        manifest = _read_manifest(path / MANIFEST_NAME)
        if not (log := log_path(path)).is_file():
            raise SitemeasureError(f"{log} is missing. {RECRAWL}")
        return cls(path, manifest, log.stat().st_size)

    @classmethod
    def new(cls, path: Path, manifest: Manifest) -> "Feed":
        """An empty feed, which a `FeedWriter` will put on disk."""
        return cls(path, manifest, 0)

    @property
    def site(self) -> str:
        return self.manifest.site

    @cached_property
    def log_path(self) -> Path:
        return log_path(self.path)

    @property
    def warc_path(self) -> Path:
        return self.path / WARC_NAME

    @property
    def complete(self) -> bool:
        """Whether nothing is waiting. `analysis.size.verdict` says if the count is exact."""
        return (
            not self.state.count(Outcome.WAITING)
            and self.manifest.ended is Ending.COMPLETE
            and self.log_bytes >= self.manifest.log_bytes
        )

    @property
    def dates(self) -> tuple[str, str]:
        """The days of the first and the last fetch, in UTC."""
        rows = (self.state.rows[url_id] for url_id in reversed(self.state.order))
        last = next((row.time for row in rows if row and row.time), None)
        started = self.manifest.started[:10]
        return started, _day_of(last) if last else started

    @property
    def is_from_an_earlier_day(self) -> bool:
        return "" < min(self.dates) < _day_of(time.time())

    @cached_property
    def state(self) -> CrawlState:
        """The log, folded. It ends where a power cut has damaged the log or the WARC file."""
        state = self._fold()
        if (turn := self._first_lost_page(state)) is not None:
            self.log_bytes = self.offset_of(turn)
            return self._fold()
        return state

    def open_warc(self) -> BinaryIO:
        if not self.warc_path.is_file():
            raise SitemeasureError(f"{self.warc_path} is missing. {RECRAWL}")
        return self.warc_path.open("rb")

    def records(self) -> Iterator[Record]:
        """The log in order. Verdicts are not applied here: `state` has the final outcomes."""
        return (record for record, _ in self._records_and_ends())

    def offset_of(self, turn: int) -> int:
        """The log's length when it had `turn` rows, without the other records that followed."""
        rows = (end for record, end in self._records_and_ends() if isinstance(record, UrlRecord))
        return next(islice(chain([0], rows), turn, None))

    def _fold(self) -> CrawlState:
        state, last_end = CrawlState(self.manifest.starts), 0
        for record, end in self._records_and_ends():
            state.add(record)
            last_end = end
        self.log_bytes = last_end
        if old := [row for row in state.rows if row and row.warc_length and not row.markup_sketch]:
            self._bring_up_to_date(old)
        return state

    def _bring_up_to_date(self, pages: list[UrlRecord]) -> None:
        """Give the pages of format 1 what format 2 records. Those without their HTML go without."""
        from analysis.web.reading import read_again
        from analysis.web.site import Site

        home, has_subdomains = self.manifest.starts[0], bool(self.manifest.scope.get("subdomains"))
        site = Site(home, home, self.manifest.folder, subdomains=has_subdomains)
        with suppress(FileNotFoundError), self.warc_path.open("rb") as warc:
            for page in pages:
                with suppress(SitemeasureError):
                    read_again(page, *read_page(warc, page), site)

    def _records_and_ends(self) -> Iterator[tuple[Record, int]]:
        return read_log(self.log_path, self.log_bytes) if self.log_bytes else iter(())

    def _first_lost_page(self, state: CrawlState) -> int | None:
        """The turn of the first of the last pages whose WARC record is not whole."""
        end = state.warc_bytes
        if not self.warc_path.is_file() or self.warc_path.stat().st_size < end - UNSYNCED_BYTES:
            return None  # no power cut did this, and the log alone still gives the size
        doubtful = _DOUBTFUL_IF_CLOSED if self.manifest.ended else UNSYNCED_BYTES
        lost = None
        with self.warc_path.open("rb") as warc:
            for turn in reversed(range(len(state.order))):
                row = state.rows[state.order[turn]]
                if not (row and row.warc_length):
                    continue
                try:
                    read_page(warc, row)
                except SitemeasureError:
                    lost, end = turn, row.warc_offset or 0
                if (row.warc_offset or 0) < end - doubtful:
                    break
        return lost


def is_feed(path: Path) -> bool:
    # A saved site may well have a manifest.json of its own.
    return log_path(path).is_file() or (path / WARC_NAME).is_file()


def find_feeds(path: Path) -> list[Path]:
    """The feed at `path`, or the feeds directly inside it."""
    if is_feed(path):
        return [path]
    if not path.is_dir():
        raise SitemeasureError(f"{path} is no folder. Name a feed, or crawl a site first.")
    if found := sorted(filter(is_feed, path.iterdir())):
        return found
    raise SitemeasureError(f"{path} holds no feed. Crawl a site first.")


def _day_of(seconds: float) -> str:
    return time.strftime("%Y-%m-%d", time.gmtime(seconds))


def only_feed(path: Path) -> Feed:
    """The feed at `path`, or the one directly inside it."""
    if len(found := find_feeds(path)) > 1:
        raise UsageError(f"{path} holds {len(found):,} feeds. Name one of them.")
    return Feed.open(found[0])


def _read_manifest(path: Path) -> Manifest:
    try:
        content = path.read_bytes()
        version = msgspec.json.decode(content, type=_Version).format_version
        if not 1 <= version <= FORMAT_VERSION:
            raise SitemeasureError(
                f"{path.parent} has format version {version}, and this release reads up to "
                f"{FORMAT_VERSION}. Upgrade sitemeasure."
            )
        return msgspec.json.decode(content, type=Manifest)
    except FileNotFoundError:
        raise SitemeasureError(f"{path} is missing. {RECRAWL}") from None
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise SitemeasureError(f"{path} is damaged ({error}). {RECRAWL}") from None
