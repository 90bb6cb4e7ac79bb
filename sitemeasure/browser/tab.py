"""One tab of the browser. It shows one page after another, and we answer all that they ask."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from analysis.web.responses import Answer, BadResponse
from sitemeasure.browser.network import Message, Network, Refused, reply_with

if TYPE_CHECKING:
    from playwright.async_api import Browser, CDPSession, Page

MOST_REQUESTS = 1000  # of one page
_MOST_BUSY_FRAMES = 60  # without a request: an animation never ends
_STAY = {"responseCode": 204}  # a navigation that gets this leaves the page in place


class PageFailed(BadResponse):
    """The message is a short reason."""


@contextmanager
def failing_as_page(seconds: float) -> Iterator[None]:
    """Turns Playwright's errors, and the end of a time limit, into PageFailed."""
    from playwright.async_api import Error

    try:
        yield
    except TimeoutError:
        raise PageFailed(f"the browser took over {seconds:g} s") from None
    except Error:
        raise PageFailed("the page crashed the browser") from None


class Tab:
    def __init__(self, page: "Page", session: "CDPSession", network: Network) -> None:
        self.page, self._session, self._network = page, session, network
        self._frame = self._url = ""
        self._served: Answer | None = None
        self._loading: set[str] = set()  # request ids
        self._requests = 0
        self._news = asyncio.Event()
        self._replies: set[asyncio.Task[None]] = set()
        self.lack: str | None = None  # why the page may lack some of its content
        self.leaves_for: str | None = None  # where a script wanted to take the visitor

    @classmethod
    async def open(cls, browser: "Browser", network: Network, user_agent: str | None) -> Self:
        context = await browser.new_context(
            user_agent=user_agent,
            viewport={"width": 1280, "height": 800},
            accept_downloads=False,
            service_workers="block",
            bypass_csp=True,
        )
        await context.add_init_script(path=Path(__file__).with_suffix(".js"))
        page = await context.new_page()
        session = await context.new_cdp_session(page)
        tab = cls(page, session, network)
        session.on("Fetch.requestPaused", tab._on_paused)
        session.on("Network.requestWillBeSent", tab._on_request)
        session.on("Network.loadingFinished", tab._on_finished)
        session.on("Network.loadingFailed", tab._on_finished)
        await session.send("Fetch.enable")
        await session.send("Network.enable", {"maxTotalBufferSize": 0, "maxResourceBufferSize": 0})
        tab._frame = (await session.send("Page.getFrameTree"))["frameTree"]["frame"]["id"]
        return tab

    async def load(self, url: str, served: Answer) -> None:
        """Show the page that the site has served for `url`, and wait until it is built."""
        self._url, self._served = url, served
        self._requests, self.lack, self.leaves_for = 0, None, None
        await self._session.send("Page.navigate", {"url": url})
        await self.settle()

    async def settle(self) -> None:
        """Wait for a frame in which nothing loads, no element comes or goes and no timer is due."""
        busy_frames, may_wind = 0, False
        while busy_frames < _MOST_BUSY_FRAMES:
            while self._loading:
                self._news.clear()
                await self._news.wait()
            if self._requests > MOST_REQUESTS:
                raise PageFailed(f"the page made over {MOST_REQUESTS:,} requests")
            before = self._requests
            is_busy = await self._call(f"isBusy({int(may_wind)})")
            if self._requests != before:
                busy_frames, may_wind = 0, False
            elif may_wind and not is_busy:
                return
            else:
                busy_frames, may_wind = busy_frames + 1, True

    async def close(self) -> None:
        for task in self._replies:
            task.cancel()
        with suppress(Exception):  # the browser may have died
            await self.page.context.close()

    async def _call(self, call: str) -> Any:
        # By this session, so that the result comes after the news of the requests made before it.
        asked = {"expression": f"__sitemeasure.{call}", "awaitPromise": True, "returnByValue": True}
        reply = await self._session.send("Runtime.evaluate", asked)
        if "exceptionDetails" in reply:
            raise PageFailed("the browser cannot show the page")
        return reply["result"].get("value")

    def _on_request(self, event: Message) -> None:
        if event.get("type") in {"Script", "Stylesheet", "XHR", "Fetch", "Image", "Font"}:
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
        try:
            command, reply = "Fetch.fulfillRequest", await self._reply_to(event)
        except Refused as refusal:
            self.lack = self.lack or str(refusal) or None
            command, reply = "Fetch.failRequest", {"errorReason": "BlockedByClient"}
        with suppress(Exception):  # the page may be gone
            await self._session.send(command, {"requestId": event["requestId"], **reply})

    async def _reply_to(self, event: Message) -> Message:
        request, kind = event["request"], event["resourceType"]
        if kind != "Document":
            if self._requests > MOST_REQUESTS:
                raise Refused
            return await self._network.reply(request, kind, self._url)
        if event["frameId"] != self._frame:  # a frame is a page of its own
            return _STAY
        if served := self._served:
            self._served = None
            return reply_with(served)
        if request["method"] == "GET":
            self.leaves_for = self.leaves_for or request["url"] + request.get("urlFragment", "")
        return _STAY
