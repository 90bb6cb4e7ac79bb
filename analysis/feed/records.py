"""The manifest and the records of the log."""

from enum import StrEnum
from functools import cached_property
from typing import Any, get_args

from msgspec import Struct

FORMAT_VERSION = 1
MANIFEST_NAME = "manifest.json"
LOG_NAME = "log.jsonl"
WARC_NAME = "pages.warc.gz"


class Outcome(StrEnum):
    """What came of a URL."""

    @cached_property
    def code(self) -> int:
        """Its number in arrays."""
        return list(Outcome).index(self)

    WAITING = "waiting"
    PAGE = "page"
    REDIRECT = "redirect"
    FILE = "file"
    BROKEN = "broken"  # answered with an error status
    FAILED = "failed"  # gave no whole answer
    SOFT_404 = "soft_404"
    TRAP = "trap"
    LEFT_OUT = "left_out"  # never requested
    BLOCKED = "blocked"  # a firewall answered in the site's place


class LinkKind(StrEnum):
    SITE = "site"
    SELF = "self"  # an href that is empty or only a fragment
    EXTERNAL = "external"
    NON_HTTP = "non_http"
    INVALID = "invalid"


class Link(Struct, frozen=True, gc=False):
    """One hyperlink, as it stands in a page's source."""

    href: str
    target: str | None
    kind: LinkKind
    tag: str = "a"
    rel: str = ""
    text: str = ""


class UrlRecord(Struct, tag_field="record", tag="url", omit_defaults=True, gc=False):
    """What came of one URL."""

    url: str
    outcome: Outcome
    reason: str | None = None
    status: int | None = None
    content_type: str | None = None
    time: float | None = None
    pick: str | None = None  # why the frontier chose this URL
    redirect: Link | None = None
    title: str | None = None
    language: str | None = None
    canonical: str | None = None
    noindex: bool = False
    script_shell: bool = False
    size: int | None = None
    content_hash: str | None = None
    warc_offset: int | None = None
    warc_length: int | None = None
    links: tuple[Link, ...] = ()
    actions: tuple[str, ...] = ()  # targets that its links present as actions, such as "Delete"

    def site_targets(self) -> list[str]:
        """Where its hyperlinks to the site point, in source order and with repeats."""
        site = LinkKind.SITE
        return [url for link in self.links if link.kind is site and (url := link.target)]


class SitemapRecord(Struct, tag_field="record", tag="sitemap", omit_defaults=True):
    """One sitemap file: the site's URLs that it lists, or the sitemaps of an index."""

    url: str
    status: int | None = None
    reason: str | None = None
    entries: tuple[str, ...] = ()
    sitemaps: tuple[str, ...] = ()


class ProbeRecord(Struct, tag_field="record", tag="probe", omit_defaults=True):
    """A request that the crawl made to learn how the site behaves."""

    url: str
    purpose: str
    status: int | None = None


class VerdictRecord(Struct, tag_field="record", tag="verdict"):
    """A new outcome for URLs that were waiting, or were taken for pages."""

    outcome: Outcome
    pattern: str
    reason: str
    urls: tuple[str, ...]


Record = UrlRecord | SitemapRecord | ProbeRecord | VerdictRecord
RECORD_FIELDS = list(
    dict.fromkeys(
        ["record", *(name for kind in get_args(Record) for name in kind.__struct_fields__)]
    )
)


class Ending(StrEnum):
    COMPLETE = "complete"
    MAX_PAGES = "max_pages"
    MAX_TIME = "max_time"
    WITHIN = "within"
    INTERRUPTED = "interrupted"
    FAILED = "failed"


class Manifest(Struct, kw_only=True):
    format_version: int = FORMAT_VERSION
    site: str
    starts: list[str]  # the first is the home page
    scope: dict[str, Any] = {}
    settings: dict[str, Any] = {}
    seed: int = 0
    started: str = ""
    ended: Ending | None = None  # None while the crawl runs, and after a kill
    ended_detail: str = ""
    log_bytes: int = 0  # the log's length when the crawl ended
