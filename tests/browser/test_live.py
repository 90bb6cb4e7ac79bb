import asyncio

import pytest
from playwright.async_api import CDPSession

from analysis.web.responses import BadResponse
from sitemeasure.browser import chromium
from sitemeasure.browser.live import open_browser
from sitemeasure.options import CrawlOptions
from tests.browser.sites import app, views
from tests.server import Reply, redirect, text

STYLED = """<link rel=stylesheet href=/s.css><h1></h1><img src=/logo.svg><img src=/matomo.php?id=1>
<script src=/app.js></script>"""


def test_a_live_page_is_built_and_styled_within_the_promises(serve, crawl):
    script = """setTimeout(async () => {
        document.querySelector("h1").append(await (await fetch("/title")).text());
        fetch("/private/data"); fetch("/logout"); fetch("/save", {method: "POST"});
    }, 900)"""
    server = serve(
        {
            "/": "Home",
            "/robots.txt": text("User-agent: *\nDisallow: /private/"),
            "/old": redirect("/styled"),
            "/styled": Reply(STYLED, headers={"Content-Security-Policy": "default-src 'self'"}),
            "/s.css": text("h1 { color: rgb(1, 2, 3) }", "text/css"),
            "/app.js": text(script, "text/javascript"),
            "/title": text("Built"),
        }
    )
    feed = crawl(server).feed
    server.requests.clear()

    async def look():
        options = CrawlOptions(server.origin, auth="user:s3cret-word", rate=0)
        async with open_browser(feed, options) as browser:
            for path, reason in ("/private/a", "robots.txt"), ("/gone", "status 404"):
                with pytest.raises(BadResponse, match=reason):
                    async with browser.page(server.origin + path):
                        pass
            async with browser.page(f"{server.origin}/old") as page:
                await page.add_script_tag(content="var h1 = document.querySelector('h1')")
                return await page.evaluate("[h1.textContent, getComputedStyle(h1).color]")

    assert asyncio.run(look()) == ["Built", "rgb(1, 2, 3)"]
    asked = {
        "/",
        "/robots.txt",
        "/gone",
        "/old",
        "/styled",
        "/s.css",
        "/app.js",
        "/logo.svg",
        "/title",
    }
    assert set(server.paths) == asked
    assert all("Authorization" in request.headers for request in server.requests)


def test_one_tab_shows_one_hash_route_after_another(serve, crawl):
    server = serve(app(views("#"), by_hash=True))
    feed = crawl(server, render="never").feed

    async def look():
        async with open_browser(feed, CrawlOptions(server.origin, rate=0)) as browser:
            for route in ("wa", "wb"):
                async with browser.page(f"{server.origin}/#/{route}") as page:
                    assert await page.inner_html("#app") == views()[f"/{route}"]

    asyncio.run(look())


def test_the_browser_that_playwright_installs_is_found(tmp_path, monkeypatch):
    monkeypatch.setattr(chromium, "_USUAL_PLACES", ())
    monkeypatch.delenv(chromium.SETTING, raising=False)
    monkeypatch.setenv("PLAYWRIGHT_BROWSERS_PATH", str(tmp_path))
    for revision in 1200, 1210:
        program = tmp_path / f"chromium-{revision}/chrome-linux64/chrome"
        program.parent.mkdir(parents=True)
        program.touch(0o755)
    assert chromium.find_chromium() == str(program)


def test_a_browser_without_the_deprecated_call_still_renders(serve, crawl, monkeypatch):
    send = CDPSession.send

    def without_it(self, method, params=None):
        return send(self, method.replace("sendMessageToTarget", "retired"), params)

    monkeypatch.setattr(CDPSession, "send", without_it)
    assert crawl(serve(app(views()))).pages == set(views())
