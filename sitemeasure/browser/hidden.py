"""A tab without a window. It is never drawn, which saves most of what a page costs.

Playwright has no such page, so the DevTools protocol is spoken to it through the browser's session.
That takes `Target.sendMessageToTarget`, which is deprecated in favour of flat sessions.
"""

import asyncio
import json
from collections.abc import Callable
from itertools import count
from typing import TYPE_CHECKING, Any, Self

from analysis.web.responses import BadResponse
from sitemeasure.browser.network import Message

if TYPE_CHECKING:
    from playwright.async_api import Browser, CDPSession

CRASHED = "the page crashed the browser"


class HiddenSession:
    """It has `send` and `on`, as Playwright's sessions do."""

    def __init__(self, carrier: "CDPSession", session: str) -> None:
        self._carrier, self._session = carrier, session
        self._ids = count(1)
        self._awaited: dict[int, asyncio.Future[Message]] = {}
        self._listeners: dict[str, Callable[[Message], None]] = {}
        self.on("Inspector.targetCrashed", self._fail_all)
        carrier.on("Target.receivedMessageFromTarget", self._receive)
        carrier.on("Target.detachedFromTarget", self._fail_all)

    @classmethod
    async def open(cls, browser: "Browser") -> Self:
        """In a context of its own, so that it shares no cookie with another tab."""
        if not browser.contexts:  # Chromium makes a hidden tab only beside an ordinary one
            await browser.new_page()
        carrier = await browser.new_browser_cdp_session()
        context = await carrier.send("Target.createBrowserContext", {"disposeOnDetach": True})
        await carrier.send("Browser.setDownloadBehavior", {"behavior": "deny", **context})
        blank = {"url": "about:blank", "hidden": True, "background": True}
        target = await carrier.send("Target.createTarget", {**blank, **context})
        # Playwright passes on no message of a flat session that it did not open itself.
        attached = await carrier.send("Target.attachToTarget", {**target, "flatten": False})
        return cls(carrier, attached["sessionId"])

    def on(self, event: str, listener: Callable[[Message], None]) -> None:
        self._listeners[event] = listener

    async def send(self, method: str, params: Message | None = None) -> Any:
        number = next(self._ids)
        awaited = self._awaited.setdefault(number, asyncio.Future())
        message = json.dumps({"id": number, "method": method, "params": params or {}})
        try:
            wrapped = {"sessionId": self._session, "message": message}
            await self._carrier.send("Target.sendMessageToTarget", wrapped)
            reply = await awaited
        finally:
            del self._awaited[number]
        if "result" not in reply:
            raise BadResponse(CRASHED)
        return reply["result"]

    async def close(self) -> None:
        await self._carrier.detach()

    def _receive(self, event: Message) -> None:
        message = json.loads(event["message"])
        if (awaited := self._awaited.get(message.get("id"))) and not awaited.done():
            awaited.set_result(message)
        elif listener := self._listeners.get(message.get("method")):
            listener(message["params"])

    def _fail_all(self, _: Message) -> None:
        for awaited in self._awaited.values():
            if not awaited.done():
                awaited.set_result({})
