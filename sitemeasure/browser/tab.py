"""One tab of the browser. It shows one page after another, and we answer all that they ask."""

import asyncio
import json
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from analysis.web.rendered import Dom
from analysis.web.responses import Answer, BadResponse
from analysis.web.scripts import BUTTONS, MORE_LABEL
from sitemeasure.browser.chromium import Chromium
from sitemeasure.browser.hidden import CRASHED, HiddenSession
from sitemeasure.browser.network import DATA, Message, Network, Refused, reply_with

if TYPE_CHECKING:
    from playwright.async_api import Browser, CDPSession, Page, ViewportSize

_VIEWPORT: "ViewportSize" = {"width": 1280, "height": 800}
_CRAWL_SCRIPTS = ("undrawn.js", "page.js", "crawl.js")
MOST_REQUESTS = 1000  # of one page
MOST_STEPS = 200  # by which one page's lists are lengthened
LIST_TOO_LONG = f"a list still grows after {MOST_STEPS} steps"
_PAGES_PER_TAB = 200  # a tab grows with use
_MOST_WAITS = 30  # an animation never ends
_AWAITED = {"Script", "Stylesheet", "Image", "Font", *DATA}
_ANSWER_SECONDS = 5
_STAY = {"responseCode": 204}  # a navigation that gets this leaves the page in place


@dataclass(frozen=True)
class Shown(Dom):
    # Why the page may lack content: the site's own requests that were refused, and other hosts'.
    lack: str | None = None
    foreign_lack: str | None = None


@contextmanager
def failing_as_page(seconds: float) -> Iterator[None]:
    """Turns Playwright's errors, and the end of a time limit, into BadResponse."""
    from playwright.async_api import Error

    try:
        yield
    except TimeoutError:
        raise BadResponse(f"the browser took over {seconds:g} s") from None
    except Error:
        raise BadResponse(CRASHED) from None


class Tab:
    page: "Page"  # of a tab that is drawn

    def __init__(self, session: "CDPSession | HiddenSession", network: Network) -> None:
        self._session, self._network = session, network
        self._frame = self._url = ""
        self._served: Answer | None = None
        self._loading: set[str] = set()  # request ids
        self._requests = 0
        self._news, self._committed = asyncio.Event(), asyncio.Event()
        self._replies: set[asyncio.Task[None]] = set()
        self._is_lengthening = False
        self._lacks: dict[bool, str] = {}  # by whether the request was for the site
        self._location = ""
        self.pages = 0

    @classmethod
    async def open_hidden(cls, browser: "Browser", network: Network, user_agent: str) -> Self:
        """For the crawl, which needs no picture of a page."""
        from playwright.async_api import Error

        screen = {**_VIEWPORT, "deviceScaleFactor": 1, "mobile": False}
        try:
            tab = cls(session := await HiddenSession.open(browser), network)
            await session.send("Emulation.setUserAgentOverride", {"userAgent": user_agent})
        except Error:  # Chromium means to retire the calls that reach a hidden tab
            return await cls.open_drawn(browser, network, user_agent, _CRAWL_SCRIPTS)
        await asyncio.gather(
            session.send("Emulation.setDeviceMetricsOverride", screen),
            session.send("Emulation.setFocusEmulationEnabled", {"enabled": True}),  # as if seen
            tab._prepare(*_CRAWL_SCRIPTS),
        )
        return tab

    @classmethod
    async def open_drawn(
        cls,
        browser: "Browser",
        network: Network,
        user_agent: str,
        scripts: tuple[str, ...] = ("page.js",),
    ) -> Self:
        context = await browser.new_context(
            user_agent=user_agent, viewport=_VIEWPORT, accept_downloads=False, bypass_csp=True
        )
        page = await context.new_page()
        tab = cls(await context.new_cdp_session(page), network)
        tab.page = page
        await tab._prepare(*scripts)
        return tab

    async def _prepare(self, *scripts: str) -> None:
        """Take over the tab's requests, and have these scripts run in each of its pages."""
        session = self._session
        session.on("Page.frameNavigated", self._on_navigated)
        session.on("Fetch.requestPaused", self._on_paused)
        session.on("Network.requestWillBeSent", self._on_request)
        session.on("Network.loadingFinished", self._on_finished)
        session.on("Network.loadingFailed", self._on_finished)
        source = "".join(Path(__file__).with_name(name).read_text("utf-8") for name in scripts)
        await asyncio.gather(
            session.send("Page.enable"),
            session.send("Page.addScriptToEvaluateOnNewDocument", {"source": source}),
            session.send("Fetch.enable"),
            session.send("Network.enable", {"maxTotalBufferSize": 0, "maxResourceBufferSize": 0}),
        )
        self._frame = (await session.send("Page.getFrameTree"))["frameTree"]["frame"]["id"]

    async def load(self, url: str, served: Answer) -> None:
        """Show the page that the site has served for `url`, and wait until it is built."""
        self._url, self._served = url, served
        self.pages += 1
        self._committed.clear()
        if "#" in url and url.partition("#")[0] == self._location.partition("#")[0]:
            # A mere change of the fragment would leave the last page's app running.
            await self._call("reloadAt", url)
        else:
            await self._session.send("Page.navigate", {"url": url})
        await self._committed.wait()
        await self._settle()

    async def lengthen_lists(self, limit: asyncio.Timeout, seconds: float) -> None:
        """Scroll down and press "more" buttons while that brings links. Each step has `seconds`."""
        self._is_lengthening = True
        for _ in range(MOST_STEPS + 1):
            if not await self._call("lengthen", BUTTONS, MORE_LABEL):
                return
            await self._settle()
            limit.reschedule(asyncio.get_running_loop().time() + seconds)
        self._lacks[True] = LIST_TOO_LONG

    async def shown(self, most_bytes: int) -> Shown:
        html, location, leaves_for = await self._call("finish", most_bytes)
        if html is None:
            raise BadResponse(f"the rendered page is over the limit of {most_bytes:,} bytes")
        lacks = self._lacks.get(True), self._lacks.get(False)
        return Shown(html.encode(errors="replace"), location, leaves_for, *lacks)

    async def is_usable(self) -> bool:
        """Forget the last page's cookies. False if that page has since hung or crashed."""
        with suppress(Exception):
            async with asyncio.timeout(_ANSWER_SECONDS):
                cookies = self._session.send("Network.clearBrowserCookies")
                self._location = (await asyncio.gather(cookies, self._call("forget")))[1]
                return True
        return False

    async def _settle(self) -> None:
        """Wait until nothing loads, no element comes or goes, and no timer is due."""
        waits = 0  # since the last request. A timer may be for a request's time limit.
        while waits < _MOST_WAITS:
            while self._loading and self._requests <= MOST_REQUESTS:
                self._news.clear()
                await self._news.wait()
            if self._requests > MOST_REQUESTS:
                raise BadResponse(f"the page made over {MOST_REQUESTS:,} requests")
            before = self._requests
            is_busy = await self._call("isBusy", waits > 0)
            if self._requests == before and not is_busy:
                return
            waits = waits + 1 if self._requests == before else 0

    async def close(self) -> None:
        for task in self._replies:
            task.cancel()
        session = self._session
        with suppress(Exception):  # the browser may have died
            await (session if isinstance(session, HiddenSession) else self.page.context).close()

    async def _call(self, function: str, *arguments: object) -> Any:
        call = f"{function}(...{json.dumps(arguments)})"
        # By this session, so that the result comes after the news of the requests made before it.
        asked = {"expression": f"__sitemeasure.{call}", "awaitPromise": True, "returnByValue": True}
        reply = await self._session.send("Runtime.evaluate", asked)
        if "exceptionDetails" in reply:
            raise BadResponse("the browser cannot show the page")
        return reply["result"].get("value")

    def _on_navigated(self, event: Message) -> None:
        """What came before was the last page's doing."""
        if event["frame"]["id"] == self._frame:
            self._requests, self._lacks, self._is_lengthening = 0, {}, False
            self._loading.clear()
            self._committed.set()

    def _on_request(self, event: Message) -> None:
        # A worker's script is reported as finished to the worker alone, and has no loader.
        if event.get("type") in _AWAITED and event["loaderId"]:
            self._requests += 1
            self._loading.add(event["requestId"])

    def _on_finished(self, event: Message) -> None:
        self._loading.discard(event["requestId"])
        self._news.set()

    def _on_paused(self, event: Message) -> None:
        task = asyncio.create_task(self._reply(event))
        self._replies.add(task)
        task.add_done_callback(self._replies.discard)

    async def _reply(self, event: Message) -> None:
        page = self.pages
        try:
            command, reply = "Fetch.fulfillRequest", await self._reply_to(event)
        except Refused as refusal:
            if refusal.reason and page == self.pages:
                self._lacks.setdefault(
                    self._network.is_own(event["request"]["url"]), refusal.reason
                )
            command, reply = "Fetch.failRequest", {"errorReason": "BlockedByClient"}
        with suppress(Exception):  # the page may be gone
            await self._session.send(command, {"requestId": event["requestId"], **reply})

    async def _reply_to(self, event: Message) -> Message:
        request, kind = event["request"], event["resourceType"]
        if kind != "Document":
            if self._requests > MOST_REQUESTS:
                raise Refused
            # More of a list is like a further page.
            is_paced = self._is_lengthening and kind in DATA
            return await self._network.reply(request, kind, self._url, is_paced=is_paced)
        is_awaited = (
            event["frameId"] == self._frame and request["url"] == self._url.partition("#")[0]
        )
        if not (is_awaited and (served := self._served)):
            return _STAY  # a frame, for one, is a page of its own
        self._served = None
        return reply_with(served)


class Tabs:
    """Lends tabs, and takes them back: a new one costs more than most pages do."""

    def __init__(
        self, chromium: Chromium, network: Network, user_agent: str | None, *, are_drawn: bool
    ) -> None:
        self._chromium, self._network, self._user_agent = chromium, network, user_agent or ""
        self._open = Tab.open_drawn if are_drawn else Tab.open_hidden
        self._idle: list[Tab] = []

    @asynccontextmanager
    async def lend(self) -> AsyncIterator[Tab]:
        tab = await self._take()
        try:
            yield tab
        except Exception:
            await tab.close()
            raise
        if tab.pages < _PAGES_PER_TAB:
            self._idle.append(tab)
        else:
            await tab.close()

    async def _take(self) -> Tab:
        while self._idle:
            if await (tab := self._idle.pop()).is_usable():
                return tab
            await tab.close()
        return await self._open(await self._chromium.browser(), self._network, self._user_agent)
