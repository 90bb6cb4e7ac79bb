"""Opening feeds, also while their crawl runs or after it was killed."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import msgspec

from analysis.errors import RECRAWL, SitemeasureError
from analysis.feed.records import (
    FORMAT_VERSION,
    LOG_NAME,
    MANIFEST_NAME,
    WARC_NAME,
    Ending,
    Manifest,
    Outcome,
    Record,
)
from analysis.feed.state import CrawlState


class _Version(msgspec.Struct):
    format_version: int


@dataclass(frozen=True)
class Feed:
    """One site's crawl, as it stood when it was opened."""

    path: Path
    manifest: Manifest
    log_bytes: int

    @classmethod
    def open(cls, path: Path) -> "Feed":
        manifest = _read_manifest(path / MANIFEST_NAME)
        if not (path / LOG_NAME).is_file():
            raise SitemeasureError(f"{path / LOG_NAME} is missing. {RECRAWL}")
        return cls(path, manifest, (path / LOG_NAME).stat().st_size)

    @classmethod
    def of_state(cls, path: Path, manifest: Manifest, state: CrawlState) -> "Feed":
        """The feed that a crawl has just written, whose state is at hand."""
        feed = cls(path, manifest, (path / LOG_NAME).stat().st_size)
        vars(feed)["state"] = state
        return feed

    @property
    def site(self) -> str:
        return self.manifest.site

    @property
    def warc_path(self) -> Path:
        return self.path / WARC_NAME

    @property
    def complete(self) -> bool:
        return (
            self.manifest.ended is Ending.COMPLETE
            and self.log_bytes >= self.manifest.log_bytes
            and not self.state.count(Outcome.WAITING)
        )

    @cached_property
    def state(self) -> CrawlState:
        state = CrawlState(self.manifest.starts)
        for record in self.records():
            state.add(record)
        return state

    def records(self) -> Iterator[Record]:
        """The log in order. Verdicts are not applied here: `state` has the final outcomes."""
        decode = msgspec.json.Decoder(Record).decode
        remaining = self.log_bytes
        with (self.path / LOG_NAME).open("rb", buffering=2**20) as log:
            for number, line in enumerate(log, start=1):
                remaining -= len(line)
                if remaining < 0 or not line.endswith(b"\n"):
                    return  # a torn tail, or what a running crawl has added since
                try:
                    yield decode(line)
                except (msgspec.DecodeError, UnicodeDecodeError) as error:
                    raise SitemeasureError(
                        f"{log.name} is damaged at line {number} ({error}). {RECRAWL}"
                    ) from None


def is_feed(path: Path) -> bool:
    # A saved site may well have a manifest.json of its own.
    return (path / LOG_NAME).is_file() or (path / WARC_NAME).is_file()


def find_feeds(path: Path) -> list[Path]:
    """The feed at `path`, or the feeds directly inside it."""
    if is_feed(path):
        return [path]
    if not path.is_dir():
        raise SitemeasureError(f"{path} is no folder. Name a feed, or crawl a site first.")
    if found := sorted(filter(is_feed, path.iterdir())):
        return found
    raise SitemeasureError(f"{path} holds no feed. Crawl a site first.")


def _read_manifest(path: Path) -> Manifest:
    try:
        content = path.read_bytes()
        version = msgspec.json.decode(content, type=_Version).format_version
        if version != FORMAT_VERSION:
            raise SitemeasureError(
                f"{path.parent} has format version {version}, and this release reads version "
                f"{FORMAT_VERSION}. Upgrade sitemeasure."
            )
        return msgspec.json.decode(content, type=Manifest)
    except FileNotFoundError:
        raise SitemeasureError(f"{path} is missing. {RECRAWL}") from None
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise SitemeasureError(f"{path} is damaged ({error}). {RECRAWL}") from None
