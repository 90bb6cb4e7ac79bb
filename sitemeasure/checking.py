"""Asking for what a feed's pages embed, and for their links to other hosts."""

import asyncio
import re
import time
from collections import defaultdict
from collections.abc import Awaitable, Callable, Iterable, Mapping
from typing import Any

from analysis.check.result import Check, Kind
from analysis.check.uses import Trouble, Use, Uses
from analysis.feed.reading import Feed
from analysis.feed.records import Ending, Outcome, fault_in_words
from analysis.web import urls
from analysis.web.responses import Answer, BadResponse
from sitemeasure.client import SiteClient
from sitemeasure.fetching import FetchError, answer_of
from sitemeasure.handlers.http import BadCertificate, CannotConnect
from sitemeasure.runner import Stop, project_settings, run_crawl

_SCOPE_OPTIONS = ("keep", "subdomains", "ignore_robots")
_HOSTS_AT_ONCE = 16
_OUTSIDE_INTERVAL = 0.5  # between two requests to one other host, times RETRY_WAIT
_OUTSIDE_TIMEOUT = 20
_ENOUGH_BYTES = 2**21
_CANNOT_BE_HTML = {Kind.IMAGE, Kind.SCRIPT, Kind.STYLE}
_GONE = {404, 410}
_UNKNOWN_HOST = "host name not found"


def check_feed(feed: Feed, options: Mapping[str, Any], stop: Stop, *, outside: bool) -> Check:
    """Check the site, and keep the result in its feed. Raises KeyboardInterrupt on `stop`."""
    manifest = feed.manifest
    arguments = {
        "domain": manifest.starts[0],
        "rate": manifest.settings.get("rate"),
        **{name: manifest.scope.get(name) for name in _SCOPE_OPTIONS},
        **options,
    }
    checks: list[Check] = []
    own = {"_feed": feed, "_outside": outside, "_report": checks.append}
    result = run_crawl(arguments | own, stop, project_settings(), CheckSpider)
    if not checks:
        raise result.error or KeyboardInterrupt
    checks[0].save(feed)
    return checks[0]


class CheckSpider(SiteClient):
    """It crawls nothing, but its requests keep all the rules of a crawl."""

    name = "check"
    _feed: Feed
    _outside: bool
    _report: Callable[[Check], None]

    async def run(self) -> Ending:
        self._site = self.site_of(self._feed)
        uses = await asyncio.to_thread(Uses, self._feed, self._site)
        self._troubles: dict[Use, Trouble] = {}
        self._next_turn: dict[str, float] = defaultdict(float)  # by other host
        self._answering_hosts: set[str] = set()
        self._limiting_hosts: set[str] = set()
        await self._ask_the_site(uses, _by_url(uses.unasked(outside=False)))
        if self._outside:
            await self._ask_other_hosts(_by_url(uses.unasked(outside=True)))
        self._report(uses.check(self._troubles, outside=self._outside))
        return Ending.COMPLETE

    async def _ask_the_site(self, uses: Uses, kinds_by_url: dict[str, list[Kind]]) -> None:
        async def ask(url: str) -> None:
            referrer = uses.places[Use(kinds_by_url[url][0], url)][0].page  # against hotlink rules
            kinds = kinds_by_url[url]
            # HEAD spares the server, but some servers answer it wrongly, so GET has the last word.
            if await self._troubles_of(url, kinds, referrer=referrer, method="HEAD"):
                self._troubles.update(await self._troubles_of(url, kinds, referrer=referrer))

        await _in_parallel(ask, kinds_by_url, self.settings.getint("CONCURRENT_REQUESTS"))
        if self._troubles:  # an outage or a log-in wall would break them all: this raises then
            await self.find_site(needs_a_page=self._feed.state.outcome(0) is not Outcome.BROKEN)

    async def _ask_other_hosts(self, kinds_by_url: dict[str, list[Kind]]) -> None:
        by_host = defaultdict(list)
        for url in kinds_by_url:
            by_host[urls.host_of(url)].append(url)

        async def ask(host: str) -> None:
            for url in by_host[host]:
                troubles = await self._troubles_of(
                    url,
                    kinds_by_url[url],
                    is_outside=True,
                    dont_retry=True,
                    download_timeout=_OUTSIDE_TIMEOUT,
                )
                self._troubles.update(troubles)

        await _in_parallel(ask, by_host, _HOSTS_AT_ONCE)
        if not any(map(_is_a_name, [urls.host_of(self._site.home), *self._answering_hosts])):
            for use, trouble in self._troubles.items():  # this machine may have no name server
                if trouble.reason == _UNKNOWN_HOST:
                    self._troubles[use] = Trouble(_UNKNOWN_HOST, is_certain=False)

    async def _troubles_of(self, url: str, kinds: list[Kind], **meta: Any) -> dict[Use, Trouble]:
        answer, is_own = await self._answer(url, meta), self._site.serves(url)
        judged = (
            _judge(answer, kind, is_own) if isinstance(answer, Answer) else answer for kind in kinds
        )
        return {
            Use(kind, url): trouble for kind, trouble in zip(kinds, judged, strict=True) if trouble
        }

    async def _answer(self, url: str, meta: dict[str, Any]) -> Answer | Trouble | None:
        """None if there is more of the answer than it takes to know that the URL works."""
        refusals = []

        async def may_ask(_source: str, url: str) -> bool:
            if reason := await self._wait_or_refuse(url):
                refusals.append(Trouble(f"not requested: {reason}", is_certain=False))
            return not reason

        try:
            if await may_ask("", url):
                chain = await self.fetcher.follow(
                    url, may_ask, download_maxsize=_ENOUGH_BYTES, **meta
                )
                self._answering_hosts.add(urls.host_of(url))
                if chain[-1].status == 429:
                    self._limiting_hosts.add(urls.host_of(chain[-1].url))
                return refusals[0] if refusals else answer_of(chain[-1])
        except FetchError as error:
            return _judge_failure(error, self._site.serves(url))
        return refusals[0]

    async def _wait_or_refuse(self, url: str) -> str | None:
        if self._site.serves(url):
            return await self.scope.forbids(url)
        if not self._outside:
            return "it leads to another host"
        if not await self.scope.is_harmless("", url):
            return "its URL may act"
        if (host := urls.host_of(url)) in self._limiting_hosts:
            return "its host limits the rate"
        turn = max(self._next_turn[host], now := time.monotonic())
        self._next_turn[host] = turn + _OUTSIDE_INTERVAL * self.settings.getfloat("RETRY_WAIT")
        await asyncio.sleep(turn - now)
        return None


def _judge(answer: Answer, kind: Kind, is_own: bool) -> Trouble | None:
    outcome, reason = answer.outcome()
    if outcome is Outcome.PAGE and kind in _CANNOT_BE_HTML:
        return Trouble("answers with a page")
    if outcome is Outcome.REDIRECT:
        return Trouble("redirect loop")
    if not reason:
        return None
    # Many hosts refuse a crawler, and would serve a visitor.
    is_certain = answer.status in _GONE or (is_own and answer.status != 429)
    reason = fault_in_words(outcome, reason)
    return Trouble(reason, is_certain and outcome is not Outcome.BLOCKED)


def _judge_failure(error: FetchError, is_own: bool) -> Trouble | None:
    cause = error.__cause__
    if str(error).startswith("body over the limit"):
        return None
    if isinstance(cause, BadCertificate):  # a browser fetches a missing intermediate itself
        return Trouble(str(error), is_certain=not cause.lacks_issuer)
    is_dead = str(error) in {_UNKNOWN_HOST, "connection refused"}
    is_ours = cause is None or isinstance(cause, BadResponse | CannotConnect)
    return Trouble(str(error), is_certain=is_dead or (is_own and not is_ours))


def _is_a_name(host: str) -> bool:
    return bool(re.search(r"\.[a-z][\w-]*$", urls.host_name(host)))


def _by_url(uses: Iterable[Use]) -> dict[str, list[Kind]]:
    kinds = defaultdict(list)
    for use in uses:
        kinds[use.url].append(use.kind)
    return dict(kinds)


async def _in_parallel(
    work: Callable[[str], Awaitable[None]], things: Iterable[str], at_once: int
) -> None:
    waiting = iter(things)

    async def worker() -> None:
        for thing in waiting:
            await work(thing)

    try:
        async with asyncio.TaskGroup() as workers:
            for _ in range(at_once):
                workers.create_task(worker())
    except ExceptionGroup as group:
        raise group.exceptions[0] from None
