"""Requests for URLs that the survey has guessed. Their answers are evidence, and never pages."""

import asyncio
from collections.abc import Awaitable, Callable

from scrapy.http import Response

from analysis.feed.records import GuessRecord, LinkKind, Outcome, UrlRecord
from analysis.feed.state import CrawlState
from analysis.order.survey import Question
from analysis.web.site import Site
from sitemeasure.fetching import Fetcher, FetchError
from sitemeasure.policy.scope import Scope
from sitemeasure.visits import Store, Visit


class Guesser:
    def __init__(
        self,
        site: Site,
        fetcher: Fetcher,
        scope: Scope,
        read: Callable[[str, Response], Awaitable[Visit]],
        store: Store,
        news: asyncio.Event,
    ) -> None:
        """`news` is set whenever a guess is done with."""
        self._site, self._fetcher, self._scope = site, fetcher, scope
        self._read, self._store, self._news = read, store, news
        self._tasks: set[asyncio.Task[None]] = set()

    def in_flight(self) -> int:
        """Raises what broke off a guess."""
        for task in [task for task in self._tasks if task.done()]:
            self._tasks.remove(task)
            task.result()
        return len(self._tasks)

    def send(self, question: Question, state: CrawlState) -> None:
        self._tasks.add(task := asyncio.create_task(self._guess(question, state)))
        task.add_done_callback(lambda _: self._news.set())

    def close(self) -> None:
        for task in self._tasks:
            task.cancel()

    async def _guess(self, question: Question, state: CrawlState) -> None:
        url = question.url
        try:
            row = UrlRecord(url, Outcome.LEFT_OUT)
            if self._site.locate(url) == (url, LinkKind.SITE) and await self._scope.admits_guess(
                url
            ):
                row = (await self._read(url, await self._fetcher.get(url))).row
            guess = GuessRecord.of(row, question.pick)
            # The survey counts and may request these, so they pass the same rules as any link.
            new = {target for target in guess.targets if target not in state.ids}
            barred = {
                each
                for each in new
                if each in row.actions or not await self._scope.admits_guess(each)
            }
            guess.targets = tuple(target for target in guess.targets if target not in barred)
        except FetchError as error:
            guess = GuessRecord.of(error.row(url), question.pick)
        await self._store(guess)
