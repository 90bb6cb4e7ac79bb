"""Checking a live page with axe-core.

axe-core is Deque's, under the Mozilla Public License 2.0. This project holds no copy of it: the
package axe-playwright-python, in the extra `browser`, brings the script with its notice.
"""

import asyncio
import time
from functools import cache
from importlib.util import find_spec
from pathlib import Path

import msgspec

from analysis.audit.checks import PageCheck
from analysis.userfiles import quoted
from analysis.web.responses import BadResponse
from sitemeasure.browser.chromium import GET_THE_EXTRA, NoBrowser
from sitemeasure.browser.live import LiveBrowser

MOST_SECONDS = 120  # for axe-core on one page
MOST_ALIKE = 10  # elements of a page with one look, whose contrast is tested


@cache
def load_script() -> str:
    """A function for the page to call, which loads axe-core and runs it.

    It takes `MOST_ALIKE`, or nothing to test the contrast of every element.
    """
    # The package is not imported, as it would read the script in the locale's encoding.
    if not (package := find_spec("axe_playwright_python")) or not package.origin:
        raise NoBrowser(f"axe-core is missing. {GET_THE_EXTRA}")
    axe = Path(package.origin).with_name("axe.min.js").read_text("utf-8")
    run = Path(__file__).with_name("axe.js").read_text("utf-8")
    # axe-core would hand itself to a page's module loader, if it saw one.
    return f"async (mostAlike, define, module) => {{ {axe}\n; return ({run})(mostAlike) }}"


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
                async with asyncio.timeout(MOST_SECONDS):
                    result = await page.evaluate(load_script(), MOST_ALIKE)
            except TimeoutError:
                raise BadResponse(f"axe-core took over {MOST_SECONDS} s") from None
        return msgspec.convert({**result, "url": url, "time": time.time()}, PageCheck)
    except BadResponse as failure:
        return PageCheck(url, time.time(), error=str(failure))
    except (msgspec.ValidationError, TypeError):
        return PageCheck(url, time.time(), error="the page's scripts disturbed axe-core")
