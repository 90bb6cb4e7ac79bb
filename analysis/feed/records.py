"""The manifest and the records of the log."""

from enum import StrEnum
from functools import cached_property
from typing import Any, get_args

from msgspec import UNSET, Struct, UnsetType

FORMAT_VERSION = 2
MANIFEST_NAME = "manifest.json"
WARC_NAME = "pages.warc.gz"

# Reasons that readers of a feed act on.
DISALLOWED = "robots.txt"
DROPPED = "dropped by a middleware or a pipeline"
TOO_LARGE = "body over the limit"  # the limit may follow
PROXY_DOWN = "cannot connect to the proxy"
NOT_RUN = "no script was run"  # the remedy follows
NO_SITEMAP = "no sitemap"
FOREIGN_SITEMAP = "on another host than this private site"


class Outcome(StrEnum):
    """What came of a URL."""

    @cached_property
    def code(self) -> int:
        """Its number in arrays."""
        return list(Outcome).index(self)

    @property
    def is_verdict(self) -> bool:
        """Whether the crawl decided it, rather than the site's answer alone."""
        return self in {Outcome.SOFT_404, Outcome.TRAP, Outcome.LEFT_OUT, Outcome.SKIPPED}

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
    SKIPPED = "skipped"  # never requested, since URLs like it gave only variants


def fault_in_words(outcome: Outcome, reason: str | None) -> str:
    """The reason for a blocked URL is only the firewall's name."""
    return f"blocked by {reason}" if outcome is Outcome.BLOCKED else reason or ""


class LinkKind(StrEnum):
    SITE = "site"
    SELF = "self"  # an href that is empty or only a fragment
    EXTERNAL = "external"
    NON_HTTP = "non_http"
    INVALID = "invalid"
    INERT = "inert"  # inside a template element, where no visitor can follow it


class Sign(StrEnum):
    """What suggests, in the HTML as served, that scripts build a page."""

    SHELL = "shell"
    GROWING_LIST = "growing_list"
    HASH_ROUTES = "hash_routes"
    EMPTY_MENU = "empty_menu"


class Added(StrEnum):
    """What a page's scripts added to it in the browser."""

    NOTHING = "nothing"
    LINKS = "links"
    TEXT = "text"


class Link(Struct, frozen=True, gc=False):
    """One hyperlink, as it stands in a page's source."""

    href: str
    target: str | None
    kind: LinkKind
    tag: str = "a"
    rel: str = ""
    text: str = ""
    by_script: bool | UnsetType = UNSET  # only rendering found it; unset, it takes no room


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
    scripts: bytes = b""  # a hash of each
    script_shell: bool = False
    script_sign: Sign | None = None
    scripts_added: Added | None = None  # None unless the browser has run them
    script_fault: str | None = None  # why they may yet hide pages
    size: int | None = None
    content_hash: str | None = None
    gist: int | None = None  # a hash of its title and hrefs, less what repeats its URL
    markup_sketch: bytes = b""
    text_sketch: bytes = b""
    warc_offset: int | None = None
    warc_length: int | None = None
    dom_length: int | None = None  # the end of those bytes that is the rendered page's record
    links: tuple[Link, ...] = ()
    actions: tuple[str, ...] = ()  # targets that its links present as actions, such as "Delete"
    references: tuple[str, ...] = ()  # pages that it names, but not by a hyperlink

    @property
    def is_refusal(self) -> bool:
        """An error that a ban or an outage gives too, unlike "not found"."""
        return self.outcome is Outcome.BROKEN and self.status not in {404, 410}

    @property
    def is_fault_of_the_crawl(self) -> bool:
        """Whether it failed by a limit or a rule that a visitor would not meet."""
        is_ours = (self.reason or "").startswith((TOO_LARGE, PROXY_DOWN, DISALLOWED))
        return is_ours or self.status == 429

    @property
    def is_rendered(self) -> bool:
        """Whether it describes the page as the browser built it, rather than as served."""
        return self.scripts_added is Added.TEXT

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

    @property
    def may_hide_pages(self) -> bool:
        """Whether it is unread, although it may exist."""
        if self.reason in {None, NO_SITEMAP, FOREIGN_SITEMAP, "status 404", "status 410"}:
            return False
        # Where we only guessed that there is one, some servers answer 403 for a missing file.
        is_refused = self.reason in {"status 400", "status 401", "status 403", "status 406"}
        return not (is_refused and self.url.endswith("/sitemap.xml"))


class ProbeRecord(Struct, tag_field="record", tag="probe", omit_defaults=True):
    """A request that the crawl made to learn how the site behaves."""

    url: str
    purpose: str
    status: int | None = None


class GuessRecord(Struct, tag_field="record", tag="guess", omit_defaults=True):
    """What came of a URL that no page of the crawl links to. It is evidence of the site's size."""

    url: str
    outcome: Outcome
    pick: str  # why the frontier chose this URL
    status: int | None = None
    canonical: str | None = None
    targets: tuple[str, ...] = ()  # of its hyperlinks to the site

    @classmethod
    def of(cls, answer: UrlRecord, pick: str) -> "GuessRecord":
        targets = tuple(answer.site_targets())
        return cls(answer.url, answer.outcome, pick, answer.status, answer.canonical, targets)


class VerdictRecord(Struct, tag_field="record", tag="verdict"):
    """A new outcome for URLs that were waiting, or were taken for pages."""

    outcome: Outcome
    pattern: str
    reason: str
    urls: tuple[str, ...]


Record = UrlRecord | SitemapRecord | ProbeRecord | GuessRecord | VerdictRecord
RECORD_KINDS = {kind.__struct_config__.tag: kind for kind in get_args(Record)}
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
    CLOSED = "closed"  # by a Scrapy extension, or by a subclass of the spider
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

    @property
    def folder(self) -> str:
        """The path that limits the site."""
        return "/" + self.site.partition("/")[2]
