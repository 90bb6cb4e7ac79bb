"""Asking for what a feed's pages embed, and for their links to other hosts."""

import asyncio
import re
import time
from collections import Counter, defaultdict
from collections.abc import Mapping
from typing import Any, NamedTuple

from analysis.check.result import Check, Kind
from analysis.check.uses import Trouble, Use, Uses
from analysis.feed.journal import Journal
from analysis.feed.reading import Feed
from analysis.feed.records import TOO_LARGE, Outcome, fault_in_words
from analysis.progress import Progress, silent
from analysis.web import urls
from analysis.web.responses import Answer, BadResponse
from sitemeasure.fetching import FetchError, answer_of
from sitemeasure.handlers.http import BadCertificate, CannotConnect, TimedOut
from sitemeasure.revisit import Revisit, in_parallel, options_as_crawled, revisit
from sitemeasure.runner import Stop, run_until

JOURNAL_NAME = "check.jsonl"
_REUSED_SECONDS = 7 * 24 * 3600  # what a stopped check found to work
_MOST_ROUNDS = 3
_TROUBLES_IN_A_ROW = 20  # after so many, the site itself may be down
_HOSTS_AT_ONCE = 16
_OUTSIDE_INTERVAL = 0.5  # between two requests to one other host, times RETRY_WAIT
_MOST_SILENCES = 3  # in a row, before another host is given up
_ONE_TRY = {"dont_retry": True, "download_timeout": 20}
_ENOUGH_BYTES = 2**21
_CANNOT_BE_HTML = {Kind.IMAGE, Kind.SCRIPT, Kind.STYLE}
_GONE, _TRY_LATER = {404, 410}, {429, 503}
_UNKNOWN_HOST, _REFUSED = "host name not found", "connection refused"


class _Working(NamedTuple):
    url: str
    kinds: list[Kind]
    time: float


def check_feed(
    feed: Feed, given: Mapping[str, Any], stop: Stop, *, outside: bool, progress: Progress = silent
) -> Check:
    """Check the site, and keep the result in its feed. Raises KeyboardInterrupt on `stop`."""
    options, journal = options_as_crawled(feed, given), Journal(feed.path / JOURNAL_NAME, _Working)

    async def run() -> Check:
        async with revisit(feed, options) as client:
            uses = Uses(feed, client.site)
            for done in uses.read():
                progress("Reading pages", done, feed.state.count(Outcome.PAGE))
                await asyncio.sleep(0)  # so that it can be stopped
            asker = _Asker(client, uses, journal, progress, outside=outside)
            await asker.ask_the_site()
            if outside:
                await asker.ask_other_hosts()
        return uses.check(asker.troubles(), outside=outside)

    check = run_until(stop, run())
    check.save(feed)
    journal.remove()  # the next check asks anew
    return check


class _Asker:
    def __init__(
        self,
        client: Revisit,
        uses: Uses,
        journal: Journal[_Working],
        progress: Progress,
        *,
        outside: bool,
    ) -> None:
        self._client, self._uses, self._journal, self._progress = client, uses, journal, progress
        self._site, self._outside = client.site, outside
        recent = (each for each in journal if time.time() - each.time < _REUSED_SECONDS)
        self._worked = {Use(kind, each.url) for each in recent for kind in each.kinds}
        self._kinds: dict[str, list[Kind]] = defaultdict(list)  # by URL
        self._troubles: dict[str, dict[Kind, Trouble]] = {}  # by URL, as of its last answer
        self._stage, self._done, self._total = "", 0, 0
        # Of other hosts.
        self._next_turn: dict[str, float] = defaultdict(float)
        self._answering = {urls.host_of(use.url) for use in self._worked}
        self._limiting: set[str] = set()
        self._silences: Counter[str] = Counter()  # by origin
        self._last_silence: dict[str, Trouble] = {}

    def troubles(self) -> dict[Use, Trouble]:
        # If no host's name could be looked up, this machine may have no name server.
        has_names = any(map(_is_a_name, [urls.host_of(self._site.home), *self._answering]))
        return {
            Use(kind, url): trouble
            if has_names or trouble.reason != _UNKNOWN_HOST
            else trouble._replace(is_certain=False)
            for url, by_kind in self._troubles.items()
            for kind, trouble in by_kind.items()
        }

    async def ask_the_site(self) -> None:
        """A fault counts once it has shown in two rounds, with the site up in between.

        The first round is by HEAD, which spares the server, but which some servers answer wrongly.
        """
        left = self._unasked(outside=False)
        for number in range(_MOST_ROUNDS):
            before = {url: self._troubles.get(url) for url in left}
            self._begin("Confirming faults" if number else "Asking the site", len(left))
            await self._ask_round(left, {} if number else {"method": "HEAD", **_ONE_TRY})
            if troubled := [url for url in left if url in self._troubles]:
                await self._client.require_up()
            left = [url for url in troubled if self._troubles[url] != before[url]]

    async def _ask_round(self, asked: list[str], meta: dict[str, Any]) -> None:
        in_a_row = 0

        async def ask(url: str) -> None:
            nonlocal in_a_row
            referrer = self._uses.first_page(Use(self._kinds[url][0], url))  # for hotlink rules
            await self._ask(url, {"referrer": referrer, **meta})
            in_a_row = in_a_row + 1 if url in self._troubles else 0
            if in_a_row and not in_a_row % _TROUBLES_IN_A_ROW:
                await self._client.require_up()

        await in_parallel(ask, asked, self._client.settings.getint("CONCURRENT_REQUESTS"))

    async def ask_other_hosts(self) -> None:
        await self._ask_by_host("Asking other hosts", self._unasked(outside=True))
        # Our own network may have been down for a while. No host has seen these requests.
        unreached = [
            url
            for url, by_kind in self._troubles.items()
            if not self._site.serves(url)
            and any(each.reason in {_UNKNOWN_HOST, _REFUSED} for each in by_kind.values())
        ]
        if unreached:
            await self._client.require_up()
            self._silences.clear()
            await self._ask_by_host("Confirming dead hosts", unreached)
            await self._client.require_up()

    async def _ask_by_host(self, stage: str, asked: list[str]) -> None:
        self._begin(stage, len(asked))
        by_host = defaultdict(list)
        for url in asked:
            by_host[urls.host_of(url)].append(url)

        async def ask(of_one_host: list[str]) -> None:
            for url in of_one_host:
                await self._ask(url, {"is_outside": True, **_ONE_TRY})

        # The hosts with most URLs take longest, and so go first.
        await in_parallel(ask, sorted(by_host.values(), key=len, reverse=True), _HOSTS_AT_ONCE)

    def _unasked(self, *, outside: bool) -> list[str]:
        uses = [use for use in self._uses.to_ask(outside=outside) if use not in self._worked]
        for use in uses:
            self._kinds[use.url].append(use.kind)
        return list(dict.fromkeys(use.url for use in uses))

    def _begin(self, stage: str, total: int) -> None:
        self._stage, self._done, self._total = stage, 0, total

    async def _ask(self, url: str, meta: dict[str, Any]) -> None:
        answer, is_own = await self._answer(url, meta), self._site.serves(url)
        judged = {
            kind: _judge(answer, kind, is_own) if isinstance(answer, Answer) else answer
            for kind in self._kinds[url]
        }
        if troubles := {kind: trouble for kind, trouble in judged.items() if trouble}:
            self._troubles[url] = troubles
        else:
            self._troubles.pop(url, None)
            self._journal.add(_Working(url, self._kinds[url], time.time()))
        self._done += 1
        self._progress(self._stage, self._done, self._total)

    async def _answer(self, url: str, meta: dict[str, Any]) -> Answer | Trouble | None:
        """None if there is more of the answer than it takes to know that the URL works."""
        refusal, last = None, url

        async def may_ask(_source: str, url: str) -> bool:
            nonlocal refusal, last
            refusal, last = await self._wait_or_refuse(url), url
            return not refusal

        try:
            if not await may_ask("", url):
                return refusal
            fetcher = self._client.fetcher
            chain = await fetcher.follow(url, may_ask, download_maxsize=_ENOUGH_BYTES, **meta)
        except FetchError as error:
            trouble = _judge_failure(error, self._site.serves(last))
            is_silent = isinstance(error.__cause__, CannotConnect | TimedOut)
            if trouble and (is_silent or trouble.reason == _UNKNOWN_HOST):
                self._silences[urls.origin_of(last)] += 1
                self._last_silence[urls.origin_of(last)] = trouble
            return trouble
        self._answering.add(urls.host_of(url))
        del self._silences[urls.origin_of(url)]
        if chain[-1].status == 429:
            self._limiting.add(urls.host_of(chain[-1].url))
        return refusal or answer_of(chain[-1])

    async def _wait_or_refuse(self, url: str) -> Trouble | None:
        scope, host, origin = self._client.scope, urls.host_of(url), urls.origin_of(url)
        if self._site.serves(url):
            return _not_requested(reason) if (reason := await scope.forbids(url)) else None
        if not self._outside:
            return _not_requested("it leads to another host")
        if not await scope.is_harmless("", url):
            return _not_requested("its URL may act")
        if host in self._limiting:
            return _not_requested("its host limits the rate")
        if self._silences[origin] >= _MOST_SILENCES:
            return self._last_silence[origin]
        interval = _OUTSIDE_INTERVAL * self._client.settings.getfloat("RETRY_WAIT")
        turn = max(self._next_turn[host], now := time.monotonic())
        self._next_turn[host] = turn + interval
        await asyncio.sleep(turn - now)
        return None


def _not_requested(reason: str) -> Trouble:
    return Trouble(f"not requested: {reason}", is_certain=False)


def _judge(answer: Answer, kind: Kind, is_own: bool) -> Trouble | None:
    outcome, reason = answer.outcome()
    if outcome is Outcome.PAGE and kind in _CANNOT_BE_HTML:
        return Trouble("answers with a page")
    if outcome is Outcome.REDIRECT:
        return Trouble("redirect loop")
    if not reason:
        return None
    # Many hosts refuse a crawler, and would serve a visitor.
    is_certain = answer.status in _GONE or (is_own and answer.status not in _TRY_LATER)
    reason = fault_in_words(outcome, reason)
    return Trouble(reason, is_certain and outcome is not Outcome.BLOCKED)


def _judge_failure(error: FetchError, is_own: bool) -> Trouble | None:
    cause = error.__cause__
    if str(error).startswith(TOO_LARGE):
        return None
    if isinstance(cause, BadCertificate):  # a browser fetches a missing intermediate itself
        return Trouble(str(error), is_certain=not cause.lacks_issuer)
    is_dead = str(error) in {_UNKNOWN_HOST, _REFUSED}
    is_ours = cause is None or isinstance(cause, BadResponse | CannotConnect)
    return Trouble(str(error), is_certain=is_dead or (is_own and not is_ours))


def _is_a_name(host: str) -> bool:
    return bool(re.search(r"\.[a-z][\w-]*$", urls.host_name(host)))
