"""Appending to a feed so that a kill or a power cut at any moment leaves it readable."""

import os
import time
from io import FileIO

import msgspec

from analysis.errors import RECRAWL, SitemeasureError
from analysis.feed.log import log_entry
from analysis.feed.reading import UNSYNCED_BYTES, Feed
from analysis.feed.records import FORMAT_VERSION, MANIFEST_NAME, Ending, Record
from analysis.output import replacing

_SYNC_SECONDS = 5


class FeedWriter:
    """Writes a new or resumed feed, and keeps `feed` as a reader would now find it."""

    def __init__(self, feed: Feed) -> None:
        self.feed = feed
        self._failure: OSError | None = None
        feed.path.mkdir(parents=True, exist_ok=True)
        warc_bytes = feed.state.warc_bytes
        if warc_bytes and feed.warc_path.stat().st_size < warc_bytes:
            raise SitemeasureError(f"{feed.warc_path} is shorter than the log says. {RECRAWL}")
        feed.manifest.format_version = FORMAT_VERSION
        self._write_manifest(None, "")
        # Unbuffered, so that a kill loses nothing that the crawl knew.
        self._log, self._warc = FileIO(feed.log_path, "a"), FileIO(feed.warc_path, "a")
        self._cut_files()

    def add_warc_record(self, record: bytes) -> int:
        """Append one compressed WARC record, and return its offset."""
        self._append(self._warc, record)
        self._warc_bytes += len(record)
        return self._warc_bytes - len(record)

    def add(self, record: Record) -> None:
        entry = log_entry(record, self.feed.log_path)
        self._append(self._log, entry)
        self.feed.log_bytes += len(entry)
        self.feed.state.add(record)
        if self._warc_bytes > self._sync_at_bytes or time.monotonic() > self._sync_at_time:
            self._sync()

    def take_back(self, turn: int) -> None:
        """Keep the first `turn` rows, and remove all that came after them."""
        self.feed = Feed(self.feed.path, self.feed.manifest, self.feed.offset_of(turn))
        self._cut_files()

    def close(self, ending: Ending, detail: str = "") -> None:
        with self._warc, self._log:
            self._sync()
        self.feed.manifest.log_bytes = self.feed.log_bytes
        self._write_manifest(ending, detail)

    def _cut_files(self) -> None:
        self._warc_bytes = self.feed.state.warc_bytes
        self._log.truncate(self.feed.log_bytes)
        self._warc.truncate(self._warc_bytes)
        self._plan_sync()

    def _sync(self) -> None:
        os.fsync(self._warc.fileno())
        os.fsync(self._log.fileno())
        self._plan_sync()

    def _plan_sync(self) -> None:
        self._sync_at_bytes = self._warc_bytes + UNSYNCED_BYTES
        self._sync_at_time = time.monotonic() + _SYNC_SECONDS

    def _append(self, file: FileIO, data: bytes) -> None:
        if self._failure:  # a record after a torn one would damage the feed
            raise self._failure
        try:
            while data:  # a filling disk takes a part, and refuses only the next write
                data = data[file.write(data) :]
        except OSError as error:
            error.filename, self._failure = file.name, error
            raise

    def _write_manifest(self, ending: Ending | None, detail: str) -> None:
        manifest, path = self.feed.manifest, self.feed.path / MANIFEST_NAME
        manifest.ended, manifest.ended_detail = ending, detail
        with replacing(path) as file:
            file.write(msgspec.json.format(msgspec.json.encode(manifest)) + b"\n")
