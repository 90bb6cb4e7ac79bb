"""Finding the site's sitemaps, and fetching those that the feed has not read."""

from collections import deque
from collections.abc import AsyncIterator, Awaitable, Callable

from analysis.feed.records import FOREIGN_SITEMAP, LinkKind, SitemapRecord, fault_in_words
from analysis.feed.state import CrawlState
from analysis.web import urls
from analysis.web.responses import BadResponse
from analysis.web.site import Site
from analysis.web.sitemaps import parse_sitemap
from sitemeasure.fetching import Fetcher, FetchError, answer_of
from sitemeasure.policy.scope import Scope

MAX_NESTING = 5  # the protocol allows one index
MAX_FILES = 10_000
MAX_URLS = 5_000_000


class Sitemaps:
    def __init__(
        self, site: Site, fetcher: Fetcher, scope: Scope, is_private: Callable[[], Awaitable[bool]]
    ) -> None:
        self._site, self._fetcher, self._scope, self._is_private = site, fetcher, scope, is_private

    async def unread(self, state: CrawlState) -> AsyncIterator[SitemapRecord]:
        queue = deque((url, 0) for url in await self._roots(state))
        queued = {url for url, _ in queue}
        files = 0
        while queue and files <= MAX_FILES:
            url, nesting = queue.popleft()
            files += 1
            if not (record := state.sitemaps.get(url)) or record.may_hide_pages:
                limit = _passed_limit(nesting, files, len(state.urls))
                record = SitemapRecord(url, reason=limit) if limit else await self._read(url)
                yield record
            queue.extend((child, nesting + 1) for child in record.sitemaps if child not in queued)
            queued.update(record.sitemaps)

    async def _roots(self, state: CrawlState) -> list[str]:
        origin, robots = self._site.origin, self._scope.robots
        usual = [f"{origin}{folder}sitemap.xml" for folder in ("/", self._site.folder)]
        allowed = [url for url in usual if await robots.allows(url)]
        failed = [url for url, record in state.sitemaps.items() if record.may_hide_pages]
        return self._addresses(origin + "/", [*await robots.sitemaps(origin), *allowed, *failed])

    async def _read(self, url: str) -> SitemapRecord:
        record, is_harmless = SitemapRecord(url), self._scope.is_harmless
        try:
            # A staging copy names the live site's sitemaps, which say nothing about the copy.
            if not self._site.serves(url) and await self._is_private():
                raise BadResponse(FOREIGN_SITEMAP)
            if not await is_harmless("", url):
                raise BadResponse("its URL may act")
            *_, response = await self._fetcher.follow(url, is_harmless, pages_only=False)
            record.status = response.status
            outcome, reason = answer_of(response).outcome()
            if reason:
                raise BadResponse(fault_in_words(outcome, reason))
            entries, sitemaps = parse_sitemap(response.body)
        except (FetchError, BadResponse) as error:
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
