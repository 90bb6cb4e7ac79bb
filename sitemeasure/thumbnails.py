"""A small picture of each page type, from the live site."""

import asyncio
from base64 import b64decode
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

from analysis.errors import SitemeasureError
from analysis.feed.reading import Feed
from analysis.types.counting import PageType
from sitemeasure.browser.live import LiveBrowser, open_browser
from sitemeasure.browser.tab import PageFailed
from sitemeasure.options import CrawlOptions

_AT_ONCE = 3
_MOST_FAILURES = 3  # after so many, the site is taken to be out of reach
_MOST_SECONDS = 90
_CLIP = {"x": 0, "y": 0, "width": 1280, "height": 960, "scale": 0.5}


def take_thumbnails(
    feed: Feed, types: Sequence[PageType], given: Mapping[str, Any]
) -> dict[str, bytes]:
    """A JPEG of 640 by 480 pixels for each type's name, as far as they can be had.

    `given` are options of a crawl. Raises a SitemeasureError if no picture can be taken.
    """
    options = _options(feed, given)
    thumbnails: dict[str, bytes] = {}
    failures: list[str] = []
    waiting = iter(types)

    async def take_some(browser: LiveBrowser) -> None:
        while len(failures) < _MOST_FAILURES and (each := next(waiting, None)):
            try:
                thumbnails[each.name] = await _photograph(browser, each.examples[0])
            except PageFailed as failure:
                failures.append(f"{each.examples[0]} could not be opened: {failure}.")

    async def take_all() -> None:
        async with open_browser(feed, options) as browser:
            with suppress(TimeoutError):
                async with asyncio.timeout(_MOST_SECONDS):
                    await asyncio.gather(*(take_some(browser) for _ in range(_AT_ONCE)))

    asyncio.run(take_all())
    if types and not thumbnails:
        raise SitemeasureError(failures[0] if failures else "The site took too long.")
    return thumbnails


def _options(feed: Feed, given: Mapping[str, Any]) -> CrawlOptions:
    """A site that was crawled through a proxy or with credentials is not visited without them."""
    settings = feed.manifest.settings
    if "access" not in settings:
        raise SitemeasureError("The feed does not say if its crawl used a proxy. Crawl it again.")
    if missing := [name for name in settings["access"] if name not in given]:
        raise SitemeasureError(f"The crawl used --{missing[0].replace('_', '-')}. Give it again.")
    ignore_robots = feed.manifest.scope.get("ignore_robots")
    as_crawled = {"rate": settings.get("rate"), "ignore_robots": ignore_robots}
    return CrawlOptions.parse({"domain": feed.manifest.starts[0], **as_crawled, **given})


async def _photograph(browser: LiveBrowser, url: str) -> bytes:
    async with browser.page(url) as page:
        # Playwright's own screenshots cannot be scaled down.
        session = await page.context.new_cdp_session(page)
        asked = {"format": "jpeg", "quality": 60, "clip": _CLIP, "captureBeyondViewport": True}
        return b64decode((await session.send("Page.captureScreenshot", asked))["data"])
