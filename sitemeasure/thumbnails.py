"""A small picture of each page type, from the live site."""

import asyncio
from base64 import b64decode
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import partial
from typing import Any

from analysis.errors import SitemeasureError
from analysis.feed.reading import Feed
from analysis.types.counting import PageType
from analysis.web.responses import BadResponse
from sitemeasure.browser.live import LiveBrowser, open_browser
from sitemeasure.revisit import in_parallel, options_as_crawled
from sitemeasure.runner import Stop, run_until

_AT_ONCE = 3
_MOST_FAILURES = 3
_MOST_SECONDS = 90
_CLIP = {"x": 0, "y": 0, "width": 1280, "height": 960, "scale": 0.5}


def take_thumbnails(
    feed: Feed, types: Sequence[PageType], given: Mapping[str, Any], stop: Stop
) -> dict[str, bytes]:
    """A JPEG of 640 by 480 pixels for each type's name, as far as they can be had.

    `given` are options of a crawl. Raises a SitemeasureError if no picture can be taken.
    """
    if "access" not in feed.manifest.settings:
        raise SitemeasureError("The feed does not say if its crawl used a proxy. Crawl it again.")
    options = options_as_crawled(feed, given)
    thumbnails: dict[str, bytes] = {}
    failures: list[str] = []

    async def take(browser: LiveBrowser, page_type: PageType) -> None:
        if len(failures) < _MOST_FAILURES:
            try:
                thumbnails[page_type.name] = await _photograph(browser, page_type.examples[0])
            except BadResponse as failure:
                failures.append(f"{page_type.examples[0]} could not be opened: {failure}.")

    async def take_all() -> None:
        with suppress(TimeoutError):
            async with asyncio.timeout(_MOST_SECONDS), open_browser(feed, options) as browser:
                await in_parallel(partial(take, browser), types, _AT_ONCE)

    run_until(stop, take_all())
    if types and not thumbnails:
        raise SitemeasureError(failures[0] if failures else "The site took too long.")
    return thumbnails


async def _photograph(browser: LiveBrowser, url: str) -> bytes:
    async with browser.page(url) as page:
        # Playwright's own screenshots cannot be scaled down.
        session = await page.context.new_cdp_session(page)
        asked = {"format": "jpeg", "quality": 60, "clip": _CLIP, "captureBeyondViewport": True}
        return b64decode((await session.send("Page.captureScreenshot", asked))["data"])
