"""Showing a crawl's progress: as a bar on a terminal, and now and then as a line in a log."""

import sys
from contextlib import ExitStack, suppress
from typing import Self

from scrapy import signals
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured
from scrapy.utils.asyncio import create_looping_call

from analysis.command import tell
from analysis.feed.records import Outcome
from analysis.output import counted
from analysis.progress import progress_bar
from sitemeasure.spider import SiteSpider

_BAR_SECONDS, _LOG_SECONDS = 0.2, 15


class Progress:
    """The setting PROGRESS is `bar`, `log` or `none`. A bar needs a terminal."""

    def __init__(self, spider: SiteSpider, *, has_bar: bool) -> None:
        self._spider, self._has_bar = spider, has_bar
        self._timer, self._shown = create_looping_call(self._show), ExitStack()

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        kind = crawler.settings["PROGRESS"]
        if kind not in {"bar", "log"} or not isinstance(crawler.spider, SiteSpider):
            raise NotConfigured
        progress = cls(crawler.spider, has_bar=kind == "bar" and sys.stderr.isatty())
        crawler.signals.connect(progress._start, signals.spider_opened)
        crawler.signals.connect(progress._stop, signals.spider_closed)
        return progress

    def _start(self) -> None:
        if self._has_bar:
            self._bar = self._shown.enter_context(progress_bar())
        self._timer.start(_BAR_SECONDS if self._has_bar else _LOG_SECONDS, now=False)
        self._shown.callback(self._timer.stop)

    def _stop(self) -> None:
        with suppress(OSError):
            self._shown.close()

    def _show(self) -> None:
        if not (crawl := self._spider.supervisor):
            return
        pages, size = crawl.size.content_fetched(), crawl.size.content_pages()
        total = None if size.high is None else max(size.estimate, pages)
        about = f" of about {total:,}" if total else ""
        with suppress(OSError):  # a closed terminal is no reason to lose a crawl
            if self._has_bar:
                self._bar(f"Content pages{about}", pages, total)
            else:
                waiting = crawl.state.count(Outcome.WAITING)
                found = counted(pages, "content page")
                tell(f"{crawl.feed.site}: {found}{about}, {waiting:,} URLs waiting")
