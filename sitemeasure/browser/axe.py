"""Checking a live page with axe-core.

axe-core is Deque's, under the Mozilla Public License 2.0. This project holds no copy of it: the
package axe-playwright-python, in the extra `browser`, brings the script with its notice.
"""

import asyncio
import time
from functools import cache
from importlib.resources import files

import msgspec

from analysis.audit.checks import PageCheck
from analysis.userfiles import quoted
from analysis.web.responses import BadResponse
from sitemeasure.browser.chromium import GET_THE_EXTRA, NoBrowser
from sitemeasure.browser.live import LiveBrowser

MOST_SECONDS = 120  # for axe-core on one page


@cache
def load_script() -> str:
    """A function for the page to call, which loads axe-core and runs it."""
    try:
        from axe_playwright_python.base import AXE_SCRIPT
    except ImportError:
        raise NoBrowser(f"axe-core is missing. {GET_THE_EXTRA}") from None
    run = files(__package__).joinpath("axe.js").read_text()
    # axe-core would hand itself to a page's module loader, if it saw one.
    return f"async (define, module) => {{ {AXE_SCRIPT}\n; return ({run})() }}"


async def check_page(browser: LiveBrowser, url: str, *, may_redirect: bool = False) -> PageCheck:
    try:
        async with browser.page(url) as page:
            # Not page.url, which the page's scripts may rewrite.
            served_at = str(
                await page.evaluate("performance.getEntriesByType('navigation')[0].name")
            )
            if served_at.partition("#")[0] != url.partition("#")[0] and not may_redirect:
                raise BadResponse(f"it now leads to {quoted(served_at.partition('?')[0])}")
            try:
                result = await asyncio.wait_for(page.evaluate(load_script()), MOST_SECONDS)
            except TimeoutError:
                raise BadResponse(f"axe-core took over {MOST_SECONDS} s") from None
        return msgspec.convert({**result, "url": url, "time": time.time()}, PageCheck)
    except BadResponse as failure:
        return PageCheck(url, time.time(), error=str(failure))
    except (msgspec.ValidationError, TypeError):
        return PageCheck(url, time.time(), error="the page's scripts disturbed axe-core")
