"""Debian's Firefox, driven by WebDriver BiDi. Playwright can drive only its own build."""

import json
import re
import subprocess
from contextlib import contextmanager

from websockets.sync.client import connect


class Tab:
    def __init__(self, connection):
        self._connection = connection
        self._call("session.new", capabilities={})
        self._context = self._call("browsingContext.create", type="tab")["context"]

    def open(self, url, width):
        viewport = {"width": width, "height": 800}
        self._call("browsingContext.setViewport", context=self._context, viewport=viewport)
        self._call("browsingContext.navigate", context=self._context, url=url, wait="complete")

    def evaluate(self, expression):
        """The value of a script whose last expression is a number, text, or a promise of one."""
        target = {"context": self._context}
        ran = self._call("script.evaluate", expression=expression, target=target, awaitPromise=True)
        return ran["result"].get("value")

    def _call(self, method, **params):
        self._connection.send(json.dumps({"id": 1, "method": method, "params": params}))
        answer = json.loads(self._connection.recv(timeout=60))
        assert answer["type"] == "success", answer
        return answer["result"]


@contextmanager
def firefox_tab(program, profile):
    profile.mkdir()
    (profile / "user.js").write_text('user_pref("network.dns.disabled", true);')
    command = [program, "--headless", "--profile", profile, "--remote-debugging-port", "0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as firefox:
        try:
            address = next(
                found[0] for line in firefox.stderr if (found := re.search(r"ws://\S+", line))
            )
            with connect(f"{address}/session", proxy=None) as connection:
                yield Tab(connection)
        finally:
            firefox.terminate()
