"""A site's folder under feeds/: its name, its lock, and what a rerun may do to it."""

import re
import shutil
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from analysis.errors import SitemeasureError
from analysis.feed.reading import Feed, is_feed
from analysis.web.site import without_www
from sitemeasure.crawling.start import Start

PREVIOUS = "previous"
_LOCK_NAME = "lock"
_LONGEST_NAME = 200


def feed_path(feeds: Path, start: Start) -> Path:
    """Named as the site was asked for, unless its `www.` twin has a feed already."""
    name = re.sub(r"[^\w.%-]+", "_", start.name).strip("_")[:_LONGEST_NAME]
    twin = without_www(name) if name.startswith("www.") else f"www.{name}"
    return feeds / (twin if is_feed(feeds / twin) and not is_feed(feeds / name) else name)


class FeedFolder:
    """Held by one crawl at a time. The system frees the lock when its holder dies."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._lock = self._acquire()

    def earlier_crawl(self, scope: dict[str, Any]) -> Feed | None:
        """The feed to go on from, if there is one."""
        if not is_feed(self.path):
            return None
        feed = Feed.open(self.path)
        if changed := [name for name in scope if scope[name] != feed.manifest.scope.get(name)]:
            raise SitemeasureError(
                f"{self.path} holds a crawl with another scope ({', '.join(changed)}). Repeat the "
                "scope in its manifest.json, name another feeds folder, or start over with `fresh`."
            )
        return feed

    def move_aside(self) -> Path | None:
        if not is_feed(self.path):
            return None
        shelf = self.path.parent / PREVIOUS
        shelf.mkdir(exist_ok=True)
        aside = shelf / f"{self.path.name}-{datetime.now(UTC):%Y-%m-%dT%H%M%S.%f}"
        shutil.move(self.path, aside)
        old_lock, self._lock = self._lock, self._acquire()
        old_lock.release()
        return aside

    def release(self) -> None:
        if not is_feed(self.path):  # a crawl that never began leaves nothing behind
            with suppress(OSError):
                (self.path / _LOCK_NAME).unlink()
                self.path.rmdir()
        self._lock.release()

    def _acquire(self) -> FileLock:
        self.path.mkdir(parents=True, exist_ok=True)
        lock = FileLock(self.path / _LOCK_NAME, blocking=False)
        try:
            lock.acquire()
        except Timeout:
            raise SitemeasureError(
                f"Another crawl is writing to {self.path}. Wait for it, or stop it."
            ) from None
        return lock
