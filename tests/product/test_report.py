"""The report in real Chromium. `.ci/run` installs that and axe-core."""

import os
import shutil

import pytest
from playwright.sync_api import sync_playwright

import sitemeasure
from sitemeasure.cli import main
from tests.conftest import PROJECT
from tests.product.conftest import HOSTILE
from tests.server import Reply, links, tree

AXE = PROJECT / "node_modules/axe-core/axe.min.js"
QUIET = ["--disable-quic", "--host-resolver-rules=MAP * ~NOTFOUND"]


def report(source, folder, *options):
    assert main(["report", str(source), "-o", str(folder / "report.html"), *options]) == 0
    return folder / "report.html"


@pytest.fixture
def page():
    chromium = shutil.which("chromium")
    if not (os.environ.get("CI") or (chromium and AXE.exists())):
        pytest.skip("needs Chromium and axe-core")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=QUIET).new_page()


@pytest.fixture
def three_sites(serve, messy_feed, tmp_path):
    """A complete crawl, an unfinished one, and one with no page."""
    feeds, ban = tmp_path / "feeds", Reply("User-agent: *\nDisallow: /", content_type="text/plain")
    sitemeasure.crawl(serve(tree(400)).origin, rate=0, feeds=feeds, max_pages=150)
    (feeds.parent / "urls.txt").write_text("/a")
    banned = serve({"/robots.txt": ban}).origin
    sitemeasure.crawl(banned, rate=0, feeds=feeds, urls=feeds.parent / "urls.txt")
    shutil.copytree(messy_feed.path, feeds / "messy")
    return feeds


def test_it_is_accessible_and_self_contained_on_a_desktop_and_a_phone(three_sites, page, tmp_path):
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    url = report(three_sites, tmp_path).as_uri()
    for width in (1200, 320):
        page.set_viewport_size({"width": width, "height": 800})
        page.goto(url)
        page.evaluate(AXE.read_text())
        violations = page.evaluate("axe.run()")["violations"]
        assert [(each["id"], each["nodes"][0]["html"]) for each in violations] == []
        assert page.evaluate("document.documentElement.scrollWidth") <= width
    assert page.evaluate("[...document.images].map(image => image.naturalWidth > 0)") == [True] * 8
    assert {request for request in requests if not request.startswith("data:")} == {url}


def test_it_names_each_fault_and_keeps_hostile_text_as_text(messy_feed, page, tmp_path):
    page.goto(report(messy_feed.path, tmp_path).as_uri())

    def section(name):
        return " ".join(page.inner_text(f"#site-1-{name} + *").split())

    assert page.inner_text(".answer b") == "6"
    assert "/gone status 404 2 / /a" in section("broken") and "redirect loop" in section("broken")
    assert "/old → /older → /b 1 a page" in section("redirects")
    assert "/away → javascript:alert(1) 1 off the site" in section("redirects")
    assert "/b /copy 2" in section("duplicates")
    assert page.inner_text("#site-1-orphans + p + ul") == "/orphan"
    assert "robots.txt 1 /private" in section("left-out")
    assert HOSTILE[:60] in page.inner_text(".plan")
    assert page.locator("script, [onerror], a[href^=javascript], img:not([src^=data])").count() == 0


def test_long_lists_are_cut_and_say_so(serve, tmp_path):
    server = serve({"/": links(*(f"/{number}{'x' * 2000}" for number in range(400)))})
    feed = sitemeasure.crawl(server.origin, rate=0, feeds=tmp_path)
    html = report(feed.path, tmp_path, "--budget", "5000", "--cover", "pages").read_text()
    assert "400 broken URLs" in html and "And 300 more" in html and len(html) < 400_000
