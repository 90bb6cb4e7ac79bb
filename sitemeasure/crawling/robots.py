"""robots.txt, after RFC 9309."""

import math
import re
import time
from dataclasses import dataclass

from protego import Protego

from analysis.web import urls
from sitemeasure.crawling.documents import fetch_document
from sitemeasure.network.failures import FetchError, TooManyRedirects
from sitemeasure.network.fetcher import Fetcher

AGENT = "sitemeasure"
DISALLOWED = "robots.txt"
MAX_BYTES = 2**20  # the RFC asks for 500 KiB at least
_OUR_GROUP = re.compile(rf"user.?agent[:\s]+{AGENT}\b", re.IGNORECASE)
_KEPT_FOR = 24 * 3600
_TOO_MANY_REQUESTS = 429


@dataclass(frozen=True)
class Rules:
    parsed: Protego
    unreachable: FetchError | None = None
    agent: str = "*"  # whose group applies


class Robots:
    """The rules of each origin, fetched when first needed."""

    def __init__(self, fetcher: Fetcher, *, obeyed: bool) -> None:
        self._fetcher, self.obeyed = fetcher, obeyed
        self._rules: dict[str, Rules] = {}
        self._since = time.monotonic()

    async def rules(self, origin: str) -> Rules:
        if origin not in self._rules:
            self._rules[origin] = rules = await self._fetch(origin)
            delay = rules.parsed.crawl_delay(rules.agent)
            if self.obeyed and delay and math.isfinite(delay):
                self._fetcher.pacing.obey_crawl_delay(delay)
        return self._rules[origin]

    async def objection(self, url: str) -> str | None:
        """Why the URL may not be fetched, if so."""
        if not self.obeyed:
            return None
        rules = await self.rules(urls.origin_of(url))
        if rules.unreachable:
            return f"robots.txt cannot be read: {rules.unreachable}"
        return None if rules.parsed.can_fetch(url, rules.agent) else DISALLOWED

    def forget_if_old(self) -> bool:
        if old := time.monotonic() - self._since > _KEPT_FOR:
            self._rules.clear()
            self._since = time.monotonic()
        return old

    async def _fetch(self, origin: str) -> Rules:
        no_rules = Protego.parse("")
        try:
            response = await fetch_document(f"{origin}/robots.txt", self._fetcher)
        except TooManyRedirects:
            return Rules(no_rules)  # 2.3.1.2: it may be taken as absent
        except FetchError as error:
            return Rules(no_rules, unreachable=error)
        status = response.status
        if status >= 500 or status == _TOO_MANY_REQUESTS:
            return Rules(no_rules, unreachable=FetchError(f"status {status}"))
        text = response.body[:MAX_BYTES].decode("utf-8-sig", errors="replace")
        # Protego would also take a group for "site" as ours, where the RFC matches whole names.
        return Rules(Protego.parse(text), agent=AGENT if _OUR_GROUP.search(text) else "*")
