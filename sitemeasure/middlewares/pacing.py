"""Keeping to a rate that the site can bear."""

import asyncio
import math
import time
from contextlib import suppress
from datetime import UTC
from email.utils import parsedate_to_datetime
from typing import Self

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import DownloadCancelledError, DownloadTimeoutError
from scrapy.http import Response

from analysis.errors import SitemeasureError
from sitemeasure.handlers.http import TimedOut

LONGEST_PAUSE = 900
_TOO_MANY_REQUESTS = 429
_RETRIES_WHEN_TOLD_TO_WAIT = 5
_SHORTEST_BACK_OFF, _LONGEST_BACK_OFF = 0.05, 8  # times RETRY_WAIT
_RECOVERY = 0.93  # of the interval, for each good answer
_MOST_BACK_OFFS = 8  # in a row
_SLOW = 3  # times the site's best answer time


class PacingMiddleware:
    """Spaces requests evenly. A 429 doubles the interval, and good answers shrink it again."""

    def __init__(self, interval: float, retry_wait: float) -> None:
        self._shortest, self._retry_wait = interval, retry_wait
        self._backed_off = 0.0  # the interval that the site's answers call for
        self._back_offs = 0
        self._last_request = self._last_back_off = self._paused_until = -math.inf
        self._answer_time, self._best_answer_time = 0.0, math.inf
        self._queue, self._stopped = asyncio.Lock(), asyncio.Event()

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(*map(crawler.settings.getfloat, ("REQUEST_INTERVAL", "RETRY_WAIT")))

    def obey_crawl_delay(self, interval: float) -> None:
        if interval > LONGEST_PAUSE:
            raise SitemeasureError(
                f"robots.txt asks for {interval:,.0f} s between requests, over the limit of "
                f"{LONGEST_PAUSE}. On your own site, use ignore_robots."
            )
        self._shortest = max(self._shortest, interval)

    def stop(self) -> None:
        """Give up the requests that wait here, since a closing engine would wait for them."""
        self._stopped.set()

    async def process_request(self, request: Request) -> None:
        if "is_outside" in request.meta:  # another host, whose pace is the sender's to keep
            return
        if request.meta.get("is_page_part"):  # a script or its data comes in its page's turn
            await asyncio.sleep(min(max(self._paused_until - time.monotonic(), 0), LONGEST_PAUSE))
            request.meta["sent"] = time.monotonic()
            return
        async with self._queue:
            while (wait := self._time_to_next_turn()) > 0:
                with suppress(TimeoutError):
                    await asyncio.wait_for(self._stopped.wait(), wait)
                    raise DownloadCancelledError
            request.meta["sent"] = self._last_request = time.monotonic()

    def process_response(self, request: Request, response: Response) -> Response:
        status, meta = response.status, request.meta
        if "sent" not in meta:  # it came from a cache, or from another host
            return response
        if status < 400:
            if not meta.get("is_page_part"):
                self._recover(meta.get("download_latency", 0))
            return response
        self._delay_retry(request)
        pause = retry_after(response) if status in {_TOO_MANY_REQUESTS, 503} else 0
        if pause:
            self._paused_until = max(self._paused_until, time.monotonic() + pause)
        if pause or status == _TOO_MANY_REQUESTS:
            meta.setdefault("max_retry_times", _RETRIES_WHEN_TOLD_TO_WAIT)
        # Requests that left together are refused together, and one URL may be refused for ever.
        is_news = meta["sent"] > self._last_back_off and meta.get("retry_times", 0) < 3
        if status == _TOO_MANY_REQUESTS and is_news:
            self._back_off()
        return response

    def process_exception(self, request: Request, exception: Exception) -> None:
        self._delay_retry(request)
        if isinstance(exception, TimedOut | DownloadTimeoutError):
            request.meta.setdefault("max_retry_times", 1)

    def _delay_retry(self, request: Request) -> None:
        """Scrapy's retry is a copy of the request, and waits for its `delay`."""
        request.meta["delay"] = self._retry_wait * (request.meta.get("retry_times", 0) + 1) / 2

    def _back_off(self) -> None:
        doubled = 2 * max(self._backed_off, self._shortest)
        shortest, longest = (self._retry_wait * n for n in (_SHORTEST_BACK_OFF, _LONGEST_BACK_OFF))
        self._backed_off = min(max(doubled, shortest), longest)
        self._back_offs += 1
        self._last_back_off = time.monotonic()

    def _recover(self, answer_time: float) -> None:
        self._back_offs = 0
        self._backed_off *= _RECOVERY if self._backed_off > 0.001 else 0
        self._answer_time += (answer_time - self._answer_time) / (4 if self._answer_time else 1)
        self._best_answer_time = min(self._best_answer_time, self._answer_time)
        if self._shortest and self._answer_time > _SLOW * self._best_answer_time:
            # A struggling server gets one request at a time, and as long again to rest.
            self._backed_off = max(self._backed_off, min(2 * self._answer_time, _LONGEST_BACK_OFF))

    def _time_to_next_turn(self) -> float:
        now = time.monotonic()
        if (pause := self._paused_until - now) > LONGEST_PAUSE:
            raise SitemeasureError(
                f"The site asks for a pause of {pause / 60:,.0f} minutes. "
                "Run the same command after that."
            )
        if self._back_offs >= _MOST_BACK_OFFS:
            raise SitemeasureError(
                "The site has stopped answering (status 429), however slowly it is asked. "
                "Run the same command later, with a lower rate."
            )
        return max(self._last_request + max(self._shortest, self._backed_off) - now, pause)


def retry_after(response: Response) -> float:
    """The seconds that Retry-After asks for, given as a number or a date (RFC 9110, 10.2.3)."""
    value = (response.headers.get("Retry-After") or b"").decode("latin-1").strip()
    if value.isdecimal():
        return float(value[:12])
    try:
        moment = parsedate_to_datetime(value)
    except (ValueError, OverflowError):
        return 0
    return max(0, moment.replace(tzinfo=moment.tzinfo or UTC).timestamp() - time.time())
