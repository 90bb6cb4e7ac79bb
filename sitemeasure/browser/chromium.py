"""Finding Chrome or Chromium, and starting it without a network of its own."""

import asyncio
import os
import shutil
from contextlib import AsyncExitStack, suppress
from importlib.util import find_spec
from typing import TYPE_CHECKING

from analysis.errors import SitemeasureError, UsageError

if TYPE_CHECKING:
    from playwright.async_api import Browser, Playwright

SETTING = "SITEMEASURE_BROWSER"  # of Scrapy, or in the environment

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
)
_FLAGS = (
    # A request that we do not answer fails, even for a numeric address.
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--no-proxy-server",
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--js-flags=--max-old-space-size=512",
    "--disable-gpu",
    # This replaces Playwright's list. The first four touch requests, and the rest cost time.
    "--disable-features=HttpsUpgrades,HttpsFirstBalancedModeAutoEnable,OptimizationHints,Translate,"
    "AimEnabled,InitialWebUI,LensOverlay,MediaRouter,PaintHolding,RenderDocument,"
    "SpareRendererForSitePerProcess,WebUIOmniboxAimPopup,WebUIOmniboxPopup",
)


class NoBrowser(SitemeasureError):
    """The message says what is missing, and how to get it."""


def find_chromium(named: str | None = None) -> str:
    """The program to start. Raises NoBrowser if that or Playwright is missing."""
    if not find_spec("playwright"):
        raise NoBrowser("Playwright is missing. Run: pip install 'sitemeasure[browser]'")
    if named := named or os.environ.get(SETTING):
        if program := shutil.which(named):
            return program
        raise UsageError(f"{SETTING} is {named}, which is no program. Name Chrome or Chromium.")
    for place in _USUAL_PLACES:
        if program := shutil.which(os.path.expandvars(place)):
            return program
    raise NoBrowser(f"No Chrome or Chromium was found. Install one, or name it in {SETTING}.")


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
                raise NoBrowser(
                    f"{self._program} did not start ({cause}). Name another browser in {SETTING}."
                ) from None
            return self._browser

    async def close(self) -> None:
        async with self._starting:
            with suppress(Exception):  # it may have died
                await self._running.aclose()
