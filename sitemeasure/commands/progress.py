"""The progress line: redrawn on a terminal, and now and then in a log."""

import shutil
import sys
import time
from datetime import timedelta

from analysis.feed.records import Outcome
from analysis.output import counted, printable
from sitemeasure.crawling.session import Session

_LOG_INTERVAL = 15
_CLEAR_LINE = "\r\x1b[K"


class Progress:
    def __init__(self, *, live: bool = False) -> None:
        self._live = live
        self._shown = time.monotonic()
        self._first: tuple[float, int] | None = None  # the time and the pages at this run's start

    def __call__(self, session: Session) -> None:
        now = time.monotonic()
        if session.crawl and not self._first:
            self._first = now, session.crawl.state.count(Outcome.PAGE)
        if self._live:
            line = printable(self._line(session, now))[: shutil.get_terminal_size().columns - 1]
            print(_CLEAR_LINE + line, end="", file=sys.stderr, flush=True)
        elif now - self._shown >= _LOG_INTERVAL:
            self._shown = now
            print(f"{session.start.name}: {self._line(session, now)}", file=sys.stderr, flush=True)

    def clear(self) -> None:
        if self._live:
            print(_CLEAR_LINE, end="", file=sys.stderr, flush=True)

    def _line(self, session: Session, now: float) -> str:
        if not (session.crawl and self._first):
            return "reading robots.txt and the start page"
        state, total = session.crawl.state, session.crawl.size.latest().pages
        pages, waiting = state.count(Outcome.PAGE), state.count(Outcome.WAITING)
        began, pages_before = self._first
        speed = (pages - pages_before) / (now - began) if now > began else 0
        parts = [counted(pages, "page"), f"{waiting:,} waiting", f"{speed:,.1f}/s"]
        if total.high is not None and session.options.depth is None:
            estimate = max(total.estimate, pages)
            parts[0] += f" of about {estimate:,}"
            if speed:
                goal = min(estimate, session.options.max_pages or estimate)
                most = "at most " if session.options.within else ""
                parts.append(f"{most}{timedelta(seconds=round((goal - pages) / speed))} left")
        return ", ".join(parts)
