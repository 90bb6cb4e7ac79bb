"""Finding Chrome or Chromium, and starting it without a network of its own."""

import asyncio
import os
import shlex
import shutil
import sys
from collections.abc import Iterator
from contextlib import AsyncExitStack, suppress
from importlib.util import find_spec
from itertools import chain, product
from pathlib import Path
from typing import TYPE_CHECKING

from analysis.errors import SitemeasureError, UsageError

if TYPE_CHECKING:
    from playwright.async_api import Browser, Playwright

SETTING = "SITEMEASURE_BROWSER"  # of Scrapy, or in the environment
GET_THE_EXTRA = "Install sitemeasure with its extra `browser`: pip install 'sitemeasure[browser]'"

_USUAL_PLACES = (
    "chromium",
    "chromium-browser",
    "google-chrome",
    "google-chrome-stable",
    "chrome",
    "/opt/google/chrome/chrome",
    "/snap/bin/chromium",
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
    "/Applications/Chromium.app/Contents/MacOS/Chromium",
    r"$PROGRAMFILES\Google\Chrome\Application\chrome.exe",
    r"${PROGRAMFILES(X86)}\Google\Chrome\Application\chrome.exe",
    r"$LOCALAPPDATA\Google\Chrome\Application\chrome.exe",
    "microsoft-edge",
    r"${PROGRAMFILES(X86)}\Microsoft\Edge\Application\msedge.exe",
)
# Where `playwright install chromium` puts its browser, on Linux, macOS and Windows.
_PLAYWRIGHT_FOLDERS = (
    "$PLAYWRIGHT_BROWSERS_PATH",
    "$XDG_CACHE_HOME/ms-playwright",
    "~/.cache/ms-playwright",
    "~/Library/Caches/ms-playwright",
    "$LOCALAPPDATA/ms-playwright",
)
_PLAYWRIGHT_PROGRAMS = ("chrome", "*.app/Contents/MacOS/*", "chrome.exe")
_FLAGS = (
    # A request that we do not answer fails, even for a numeric address.
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--no-proxy-server",
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--js-flags=--max-old-space-size=512",
    "--disable-gpu",
    # This replaces Playwright's list. The first six touch requests, and the rest cost time.
    "--disable-features=HttpsUpgrades,HttpsFirstBalancedModeAutoEnable,OptimizationHints,Translate,"
    "AvoidCorsURLLoaderRestartOnRedirect,NetworkTimeServiceQuerying,"
    "AimEnabled,InitialWebUI,LensOverlay,MediaRouter,PaintHolding,RenderDocument,"
    "SpareRendererForSitePerProcess,WebUIOmniboxAimPopup,WebUIOmniboxPopup",
)


class NoBrowser(SitemeasureError):
    """The message says what is missing, and how to get it."""


def find_chromium(named: str | None = None) -> str:
    """The program to start. Raises NoBrowser if that or Playwright is missing."""
    if not find_spec("playwright"):
        raise NoBrowser(f"Playwright is missing. {GET_THE_EXTRA}")
    if named := named or os.environ.get(SETTING):
        if program := shutil.which(named):
            return program
        raise UsageError(f"{SETTING} is {named}, which is no program. Name Chrome or Chromium.")
    for place in chain(map(os.path.expandvars, _USUAL_PLACES), _installed_by_playwright()):
        if program := shutil.which(place):
            return program
    raise NoBrowser(
        f"No Chrome or Chromium was found. Name yours in {SETTING}, or get one with: "
        f"{shlex.quote(sys.executable)} -m playwright install chromium"
    )


def _installed_by_playwright() -> Iterator[str]:
    """The newest first."""
    for folder, program in product(_PLAYWRIGHT_FOLDERS, _PLAYWRIGHT_PROGRAMS):
        found = Path(os.path.expandvars(folder)).expanduser().glob(f"chromium-*/chrome-*/{program}")
        yield from sorted(map(str, found), reverse=True)


class Chromium:
    """Starts when first needed, and again if it has died. It ends with this process."""

    def __init__(self, program: str, *, pictures: bool) -> None:
        self._program = program
        self._flags = [*_FLAGS, f"--blink-settings=imagesEnabled={str(pictures).lower()}"]
        self._driver: Playwright | None = None
        self._browser: Browser | None = None
        self._starting = asyncio.Lock()
        self._running = AsyncExitStack()

    async def browser(self) -> "Browser":
        from playwright.async_api import Error, async_playwright

        async with self._starting:
            if self._browser and self._browser.is_connected():
                return self._browser
            if not self._driver:
                self._driver = await self._running.enter_async_context(async_playwright())
            try:
                self._browser = await self._driver.chromium.launch(
                    executable_path=self._program,
                    args=self._flags,
                    ignore_default_args=["--disable-popup-blocking"],
                    chromium_sandbox=os.name != "posix" or os.geteuid() != 0,  # root cannot have it
                    handle_sigint=False,  # the crawl ends in order, and closes it
                )
            except Error as error:
                cause = error.message.partition("\n")[0].removeprefix("BrowserType.launch: ")
                if "sandboxing failed" in error.message:
                    cause = "this system gives it no sandbox, which an installed Chrome brings"
                raise NoBrowser(
                    f"{self._program} did not start ({cause}). Name another browser in {SETTING}."
                ) from None
            return self._browser

    async def close(self) -> None:
        async with self._starting:
            with suppress(Exception):  # it may have died
                await self._running.aclose()
