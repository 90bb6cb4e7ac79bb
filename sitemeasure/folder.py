"""A site's folder under feeds/: its name, its lock, and the feed that a crawl writes there."""

import hashlib
import re
import shutil
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from analysis.errors import SitemeasureError, UsageError
from analysis.feed.reading import Feed, is_feed
from analysis.feed.records import LinkKind, Manifest
from analysis.feed.writing import FeedWriter
from analysis.userfiles import quoted
from analysis.web.scripts import hash_route
from analysis.web.site import Site
from analysis.web.urls import past_origin, with_route, without_www
from sitemeasure.options import ACCESS_OPTIONS, CrawlOptions
from sitemeasure.start import Start

PREVIOUS = "previous"
_LOCK_NAME = "lock"
_LONGEST_NAME = 200
_SCOPE_OPTIONS = ("include", "exclude", "depth", "subdomains", "keep", "ignore_robots")
_RECORDED_OPTIONS = ("rate", "max_pages", "max_time", "within", "render")


def feed_path(feeds: Path, start: Start) -> Path:
    """Named as the site was asked for, unless its `www.` twin has a feed already."""
    name = re.sub(r"[^\w.%-]+", "_", start.name).strip("_")[:_LONGEST_NAME]
    twin = without_www(name) if name.startswith("www.") else f"www.{name}"
    return feeds / (twin if is_feed(feeds / twin) and not is_feed(feeds / name) else name)


class FeedFolder:
    """Held by one crawl at a time. The system frees the lock when its holder dies."""

    def __init__(self, start: Start, listed: list[str], options: CrawlOptions) -> None:
        """`listed` are the further starts, as the user wrote them."""
        self.path = feed_path(Path(options.feeds), start)
        self.moved_aside: Path | None = None
        self._listed, self._options = listed, options
        digest = hashlib.sha256("\n".join(sorted(listed)).encode()).hexdigest()[:16]
        # What must be the same for a rerun to go on from the feed.
        self._scope: dict[str, Any] = {
            "start": without_www(start.host) + past_origin(start.url),
            "urls": digest if listed else None,
            **{name: getattr(options, name) for name in _SCOPE_OPTIONS},
        }
        self._lock = self._acquire()

    def earlier_feed(self) -> Feed | None:
        """The feed to go on from, if there is one."""
        if self._options.fresh or not is_feed(self.path):
            return None
        scope = self._scope
        feed = Feed.open(self.path)
        if changed := [name for name in scope if scope[name] != feed.manifest.scope.get(name)]:
            raise SitemeasureError(
                f"{self.path} holds a crawl with another scope ({', '.join(changed)}). Repeat the "
                "scope in its manifest.json, name another feeds folder, or start over with `fresh`."
            )
        return feed if feed.state.order else None

    def new_feed(self, site: Site) -> Feed:
        starts = [site.home, *(self._listed_url(site, address) for address in self._listed)]
        self.moved_aside = self._move_aside() if self._options.fresh else None
        started = datetime.now(UTC).isoformat(timespec="seconds")
        starts = list(dict.fromkeys(starts))
        manifest = Manifest(site=site.name, starts=starts, scope=self._scope, started=started)
        return Feed.new(self.path, manifest)

    def writer(self, feed: Feed, user_agent: str) -> FeedWriter:
        options, manifest = self._options, feed.manifest
        if options.seed is not None:
            manifest.seed = options.seed
        manifest.settings = {name: getattr(options, name) for name in _RECORDED_OPTIONS}
        manifest.settings["user_agent"] = user_agent
        manifest.settings["access"] = [name for name in ACCESS_OPTIONS if getattr(options, name)]
        return FeedWriter(feed)

    def release(self) -> None:
        if not is_feed(self.path):  # a crawl that never began leaves nothing behind
            with suppress(OSError):
                (self.path / _LOCK_NAME).unlink()
                self.path.rmdir()
        self._lock.release()

    def _listed_url(self, site: Site, address: str) -> str:
        first, slash, _ = address.partition("/")
        has_bare_host = site.serves(f"http://{first.lower()}/") or (slash and "." in first[2:])
        link = site.link(site.home, f"//{address}" if has_bare_host else address, "start")
        if link.kind is not LinkKind.SITE or not link.target:
            raise UsageError(
                f"{self._options.urls} lists {quoted(address)}, which is not on {site.name}. "
                "Remove it, or crawl the other site by itself."
            )
        return with_route(Start.parse(link.target).url, hash_route(address) or "")

    def _move_aside(self) -> Path | None:
        if not is_feed(self.path):
            return None
        shelf = self.path.parent / PREVIOUS
        shelf.mkdir(exist_ok=True)
        aside = shelf / f"{self.path.name}-{datetime.now(UTC):%Y-%m-%dT%H%M%S.%f}"
        shutil.move(self.path, aside)
        old_lock, self._lock = self._lock, self._acquire()
        old_lock.release()
        return aside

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
