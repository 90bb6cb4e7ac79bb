"""The robots.txt of each origin, fetched when first needed."""

import time
from collections.abc import Awaitable, Callable

from scrapy.crawler import Crawler

from analysis.errors import SitemeasureError
from analysis.feed.records import DISALLOWED
from analysis.web import urls
from analysis.web.robots import RobotsTxt
from sitemeasure.fetching import Fetcher, FetchError
from sitemeasure.handlers.http import BadCertificate, CannotConnect, HostNotFound
from sitemeasure.middlewares.pacing import PacingMiddleware

_KEPT_SECONDS = 24 * 3600


class Robots:
    def __init__(
        self,
        crawler: Crawler,
        fetcher: Fetcher,
        may_follow: Callable[[str, str], Awaitable[bool]],
        *,
        obeyed: bool,
    ) -> None:
        self._crawler, self._fetcher, self._may_follow = crawler, fetcher, may_follow
        self.obeyed = obeyed
        self._files: dict[str, RobotsTxt | FetchError] = {}
        self._since = time.monotonic()

    async def allows(self, url: str) -> bool:
        """Raises FetchError if the rules cannot be read, since then nothing is allowed."""
        if not self.obeyed:
            return True
        if isinstance(file := await self._file(urls.origin_of(url)), FetchError):
            raise FetchError(f"{DISALLOWED} cannot be read: {file}")
        return file.allows(urls.past_origin(url))

    async def sitemaps(self, origin: str) -> list[str]:
        file = await self._file(origin)
        return file.sitemaps if isinstance(file, RobotsTxt) else []

    async def failure(self, origin: str) -> FetchError | None:
        file = await self._file(origin)
        return file if isinstance(file, FetchError) else None

    async def require_readable(self, origin: str) -> None:
        if not (self.obeyed and (failure := await self.failure(origin))):
            return
        if isinstance(failure.__cause__, BadCertificate | CannotConnect | HostNotFound):
            raise failure.explained(origin)
        raise SitemeasureError(
            f"{origin}/robots.txt cannot be read ({failure}), so nothing may be fetched. "
            "Try again later."
        )

    def forget_if_old(self) -> bool:
        if is_old := time.monotonic() - self._since > _KEPT_SECONDS:
            self._files.clear()
            self._since = time.monotonic()
        return is_old

    async def _file(self, origin: str) -> RobotsTxt | FetchError:
        if origin not in self._files:
            try:
                self._files[origin] = await self._fetch(origin)
            except FetchError as error:
                self._files[origin] = error
        return self._files[origin]

    async def _fetch(self, origin: str) -> RobotsTxt:
        url, settings = f"{origin}/robots.txt", self._crawler.settings
        *_, response = await self._fetcher.follow(url, self._may_follow, pages_only=False)
        if response.status >= 500 or response.status == 429:
            raise FetchError(f"status {response.status}")
        if response.status // 100 != 2:  # redirects that lead nowhere count as absent (2.3.1.2)
            return RobotsTxt()
        agent = settings["ROBOTSTXT_USER_AGENT"] or settings["USER_AGENT"] or ""
        file = RobotsTxt.parse(response.body, agent)
        if self.obeyed and (pacing := self._crawler.get_downloader_middleware(PacingMiddleware)):
            pacing.obey_crawl_delay(file.crawl_delay)
        return file
