"""Finding and reading the site's sitemaps (sitemaps.org, and its text, RSS and Atom forms)."""

import re
from collections import deque
from collections.abc import AsyncIterator

from parsel import Selector

from analysis.feed.records import LinkKind, SitemapRecord
from analysis.feed.state import CrawlState
from analysis.web import urls
from analysis.web.site import Site
from sitemeasure.crawling.documents import fetch_document
from sitemeasure.crawling.robots import Robots
from sitemeasure.network import bodies
from sitemeasure.network.failures import BadResponse, FetchError
from sitemeasure.network.fetcher import Fetcher

MAX_BYTES = 64 * 2**20  # the protocol allows 50 MiB
MAX_NESTING = 5  # the protocol allows one index
MAX_FILES = 10_000
MAX_URLS = 5_000_000

_BARE_AMPERSAND = re.compile(r"(<!\[CDATA\[(?:.*?\]\]>|.*))|&(?!#?\w+;)", re.DOTALL)
_ROOT = re.compile(r"<(?:\w{1,20}:)?(?:urlset|sitemapindex|rss|feed)[\s>/]")
_ENTRIES = {
    "urlset": "/*/*/*[local-name() = 'loc']/text()",
    "rss": "/*/*/item/link/text()",
    "feed": "/*/*[local-name() = 'entry']/*[local-name() = 'link']"
    "[not(@rel) or @rel = 'alternate']/@href",
}


class Sitemaps:
    def __init__(self, site: Site, fetcher: Fetcher, robots: Robots) -> None:
        self._site, self._fetcher, self._robots = site, fetcher, robots

    async def unread(self, state: CrawlState) -> AsyncIterator[SitemapRecord]:
        """A record for each sitemap that the log does not hold yet."""
        known = {record.url: record for record in state.sitemaps}
        queue = deque((url, 0) for url in await self._roots())
        queued = {url for url, _ in queue}
        files = 0
        while queue:
            url, nesting = queue.popleft()
            files += 1
            if not (record := known.get(url)):
                limit = _passed_limit(nesting, files, len(state.urls))
                record = SitemapRecord(url, reason=limit) if limit else await self._read(url)
                yield record
            if files > MAX_FILES:
                return
            queue.extend((child, nesting + 1) for child in record.sitemaps if child not in queued)
            queued.update(record.sitemaps)

    async def _roots(self) -> list[str]:
        origin = self._site.origin
        named = (await self._robots.rules(origin)).parsed.sitemaps
        usual = [f"{origin}{folder}sitemap.xml" for folder in ("/", self._site.folder)]
        allowed = [url for url in usual if not await self._robots.objection(url)]
        return self._addresses(f"{origin}/robots.txt", [*named, *allowed])

    async def _read(self, url: str) -> SitemapRecord:
        record = SitemapRecord(url)
        try:
            # A staging copy names the live site's sitemaps, which say nothing about the copy.
            resolver = self._fetcher.connection.resolver
            if not self._site.serves(url) and await resolver.site_is_private():
                raise BadResponse("on another host than this private site")
            response = await fetch_document(url, self._fetcher)
            record.status = response.status
            if response.status // 100 != 2:
                raise BadResponse(f"status {response.status}")
            entries, sitemaps = parse_sitemap(response.body)
        except FetchError as error:
            record.reason = str(error)
            return record
        links = (self._site.link(response.url, entry, "loc") for entry in entries)
        ours = (link.target for link in links if link.kind is LinkKind.SITE and link.target)
        record.entries = tuple(dict.fromkeys(ours))
        record.sitemaps = tuple(self._addresses(response.url, sitemaps))
        return record

    def _addresses(self, base: str, hrefs: list[str]) -> list[str]:
        targets = (self._site.link(base, href, "loc").target for href in hrefs)
        return list(dict.fromkeys(url for url in targets if url and urls.split(url)))


def _passed_limit(nesting: int, files: int, known_urls: int) -> str | None:
    if nesting > MAX_NESTING:
        return f"nested past the limit of {MAX_NESTING} indexes"
    if files > MAX_FILES:
        return f"past the limit of {MAX_FILES:,} sitemaps"
    return f"past the limit of {MAX_URLS:,} URLs" if known_urls > MAX_URLS else None


def parse_sitemap(body: bytes) -> tuple[list[str], list[str]]:
    """The URLs that a sitemap lists, and the sitemaps that it lists."""
    if body.startswith(bodies.GZIP_MAGIC):
        body = bodies.inflate(body, MAX_BYTES)
    text = body.decode("utf-8-sig", errors="replace").strip()
    if text.startswith(("http://", "https://")):
        return [line for line in map(str.strip, text.splitlines()) if "://" in line], []
    if "&" in text:
        text = _BARE_AMPERSAND.sub(lambda match: match[1] or "&amp;", text)
    if not (root := _ROOT.search(text)):  # a script's warnings may come before it
        raise BadResponse("no sitemap")
    document = Selector(text=text[root.start() :], type="xml")
    kind = document.xpath("local-name(/*)").get()
    if kind == "sitemapindex":
        return [], _values(document, _ENTRIES["urlset"])
    if kind in _ENTRIES:
        return _values(document, _ENTRIES[kind]), []
    raise BadResponse("no sitemap")


def _values(document: Selector, xpath: str) -> list[str]:
    return [value for text in document.root.xpath(xpath) if (value := text.strip())]
