"""The report in real browsers. `.ci/run` installs Chromium, Firefox and axe-core."""

import json
import os
import re
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest
from playwright.sync_api import sync_playwright

import sitemeasure
from analysis.report import page as layout
from sitemeasure.cli import main
from tests.conftest import PROJECT
from tests.product.conftest import HOSTILE, messy_site
from tests.report.firefox import firefox_tab
from tests.server import Reply, Server, links, redirect, text, tree, word

AXE = PROJECT / "node_modules/axe-core/axe.min.js"
QUIET = ["--disable-quic", "--host-resolver-rules=MAP * ~NOTFOUND"]
UNFOLD = "document.querySelectorAll('details').forEach(each => each.open = true)"
VIOLATIONS = """axe.run().then(found => JSON.stringify(
    found.violations.map(each => [each.id, each.nodes[0].html])))"""


def report(source, folder, *options, thumbnails=False):
    output = folder / "report.html"
    options += () if thumbnails else ("--no-thumbnails",)
    assert main(["report", str(source), "-o", str(output), *map(str, options)]) == 0
    return output


def installed(program):
    path = shutil.which(program)
    if not (os.environ.get("CI") or (path and AXE.exists())):
        pytest.skip(f"needs {program} and axe-core")
    return path


def blog():
    """Twelve posts. Their template has two broken links, one of which differs on each."""
    posts = {
        f"/post/{word(n)}": f"<title>{word(n)}</title><div class=byline></div><div class=story>"
        f"<p>The story of {word(n)}.</div><a href='../jobs'>Careers</a>"
        f"<a href='/share/{word(n)}'>Share</a>"
        for n in range(12)
    }
    home = "<a href=moved>Prices</a><a href='http://[bad'>Partner</a>" + links(*posts)
    return {"/": home, "/moved": redirect("/gone"), **posts}


@pytest.fixture(scope="module")
def feeds(tmp_path_factory):
    """Two complete crawls, an unfinished one, and one with no page."""
    folder = tmp_path_factory.mktemp("sites")
    (folder / "urls.txt").write_text("/a")
    for name, routes, options in (
        ("blog", blog(), {}),
        ("messy", messy_site(), {}),
        ("tree", tree(400), {"max_pages": 150}),
        (
            "banned",
            {"/robots.txt": text("User-agent: *\nDisallow: /")},
            {"urls": folder / "urls.txt"},
        ),
    ):
        server = Server(routes)
        feed = sitemeasure.crawl(server.origin, rate=0, feeds=folder / "feeds", **options)
        server.stop()
        feed.path.rename(folder / "feeds" / name)
    return folder / "feeds"


@pytest.fixture(scope="module")
def all_sites(feeds):
    return report(feeds, feeds.parent).as_uri()


@pytest.fixture
def page():
    chromium = installed("chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=QUIET).new_page()


def read(page, selector):
    page.evaluate(UNFOLD)
    return " ".join(page.inner_text(selector).split())


@pytest.mark.parametrize(
    ("width", "media"),
    [(1200, {}), (320, {"color_scheme": "dark"}), (800, {"forced_colors": "active"})],
)
def test_it_is_accessible_and_self_contained(width, media, all_sites, page):
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    page.set_viewport_size({"width": width, "height": 800})
    page.emulate_media(**media)
    page.goto(all_sites)
    page.evaluate(AXE.read_text())
    page.evaluate(UNFOLD)
    for site in range(1, 5):
        page.click(f"a.url[href='#site-{site}']")
        assert json.loads(page.evaluate(VIOLATIONS)) == []
        assert page.evaluate("document.documentElement.scrollWidth") <= width
    assert {request for request in requests if not request.startswith("data:")} == {all_sites}


def test_it_works_in_firefox(all_sites, tmp_path):
    shown = (
        "[...document.querySelectorAll('article')].filter(a => a.offsetHeight).map(a => a.id)+''"
    )
    with firefox_tab(installed("firefox-esr"), tmp_path / "profile") as tab:
        for width, site in ((1200, "site-1"), (320, "site-3")):
            tab.open(f"{all_sites}#{site}", width)
            tab.evaluate(f"{AXE.read_text()};{UNFOLD}")
            assert tab.evaluate(shown) == site
            assert json.loads(tab.evaluate(VIOLATIONS)) == []
            assert tab.evaluate("document.documentElement.scrollWidth") <= width


def test_several_sites_are_compared_and_each_leads_back(all_sites, page):
    page.goto(all_sites)
    sizes = page.locator(".sites td.number b").all_inner_texts()
    assert sizes[0].startswith(("about", "at least"))
    assert sizes[1] == "13" and sizes[3] == "at least 0"
    assert page.locator("article:visible").count() == 0
    page.click("a[href='#site-2-faults']")
    assert page.locator("article:visible .answer").all_inner_texts() == ["13 content pages"]
    page.click("article:visible >> text=All sites")
    assert page.url.endswith("#sites")
    page.emulate_media(media="print")
    assert page.locator("article:visible").count() == 4


def test_a_fault_of_a_template_counts_once_and_lists_every_page(feeds, page, tmp_path):
    page.goto(report(feeds / "blog", tmp_path).as_uri())
    assert "Post pages 12" in read(page, ".summary")
    assert page.locator(".mends a").all_inner_texts() == [
        "One broken link in a template: “Careers”",
        "One broken link in a template: “Share”",
        "2 other broken links",
    ]
    broken = read(page, "#site-1-broken")
    holders = re.search(r"Written \.\./jobs with the text “Careers” on: ((?:/post/\w+ )+)", broken)
    assert set(holders[1].split()) == {f"/post/{word(n)}" for n in range(12)}
    assert "“Share” leads to 12 dead addresses" in broken
    assert "/gone: not found (404). On / (home page) Written moved with the text “Prices”" in broken
    assert (
        "Malformed address. On / (home page) Written http://[bad with the text “Partner”" in broken
    )
    assert "could not be checked, as no sitemap" in read(page, "#site-1-orphans")


def test_it_names_each_fault_and_keeps_hostile_text_as_text(feeds, page, tmp_path):
    page.goto(report(feeds / "messy", tmp_path).as_uri())
    assert "/loop Redirect loop" in read(page, "#site-1-broken")
    assert "/old temporary → /older → /b" in read(page, "#site-1-redirects")
    assert "/b Also at /copy" in read(page, "#site-1-copies")
    assert read(page, "#site-1-orphans .rows") == "/orphan"
    assert "robots.txt /private" in read(page, "#site-1-uncounted")
    assert HOSTILE[:60] in read(page, ".sample")
    assert page.locator("script, [onerror], a[href^=javascript], img:not([src^=data])").count() == 0


def test_dead_urls_of_a_list_are_all_named(serve, tmp_path):
    dead = [f"/old/{word(n)}" for n in range(300)]
    (tmp_path / "old.txt").write_text("\n".join(dead))
    origin = serve({"/": "<p>New"}).origin
    feed = sitemeasure.crawl(origin, rate=0, feeds=tmp_path, urls=tmp_path / "old.txt", depth=0)
    html = report(feed.path, tmp_path).read_text()
    assert "300 dead URLs in a sitemap or list" in html
    assert all(f">{path}</a>" in html for path in dead)


def test_a_dropped_connection_is_a_broken_link(serve, tmp_path):
    def drop(request):
        raise ConnectionResetError

    server = serve({"/": "<a href=drops>Shop</a>" + links("a"), "/a": "<p>A", "/drops": drop})
    feed = sitemeasure.crawl(server.origin, rate=0, feeds=tmp_path)
    assert "<code>drops</code> with the text “Shop”" in report(feed.path, tmp_path).read_text()


def test_it_shows_the_sample_that_the_user_chose(feeds, tmp_path, capsys):
    def sample(*options):
        html = report(feeds / "blog", tmp_path, *options).read_text()
        return re.findall(
            r'href="(http[^"]+)"', re.search(r'<ol class="rows.*?</ol>', html, re.S)[0]
        )

    post = f"/post/{word(7)}"
    options = ["--pages", "3", "--include", post, "--add-random", "--seed", "5"]
    assert main(["plan", str(feeds / "blog"), "--json", *options]) == 0
    (tmp_path / "plan.json").write_text(saved := capsys.readouterr().out)
    chosen = [pick["url"] for pick in json.loads(saved)[0]["selected"]]
    assert chosen[0].endswith(post)
    assert sample("--sample", tmp_path / "plan.json") == sample(*options) == chosen
    (tmp_path / "mine.txt").write_text(f"{post}\n{chosen[0]}\n")
    assert sample("--sample", tmp_path / "mine.txt") == chosen[:1]

    for wrong in ([feeds / "messy"], [feeds / "blog", "--pages", "5"]):
        arguments = [*wrong, "--sample", tmp_path / "plan.json", "-o", tmp_path / "no.html"]
        assert main(["report", *map(str, arguments)]) == 2
    assert not (tmp_path / "no.html").exists()


def test_coverage_is_a_share_of_patterns_and_not_rounded_up(feeds, tmp_path):
    html = report(feeds / "messy", tmp_path, "--pages", "1").read_text()
    share, shown, all_ = map(
        int, re.search(r"(\d+)% of the.*?(\d+) of the (\d+) different", html, re.S).groups()
    )
    assert 0 < shown < all_ and share == 100 * shown // all_


def test_lists_are_whole_until_the_file_is_full_and_then_say_so(serve, tmp_path, monkeypatch):
    dead = [f"/{word(n)}" for n in range(400)]
    pages = {f"/p/{word(n)}": Reply(f"<p>{word(n)}{links(*dead)}") for n in range(40)}
    feed = sitemeasure.crawl(serve({"/": links(*pages), **pages}).origin, rate=0, feeds=tmp_path)
    html = report(feed.path, tmp_path).read_text()
    assert html.count(f">/p/{word(39)}</a>") >= 400 and "no room" not in html

    monkeypatch.setattr(layout, "MOST_MEGABYTES", 0.6)
    html = report(feed.path, tmp_path).read_text()
    assert len(html) < 600_000 and "And 30 more, for which this file has no room" in html
    assert all(f"<code>{path}</code>" in html for path in dead)


def test_it_shows_what_a_check_found(serve, page, tmp_path):
    routes = blog()
    routes |= {
        path: f"{body}<img src=/logo.png>" for path, body in routes.items() if "post" in path
    }
    feed = sitemeasure.crawl(serve(routes).origin, rate=0, feeds=tmp_path)
    assert "Images, scripts, styles and links" in report(feed.path, tmp_path).read_text()
    sitemeasure.check(feed)
    page.goto(report(feed.path, tmp_path).as_uri())
    broken = read(page, "#site-1-broken")
    assert "/logo.png image in a template Not found (404). On 12 pages" in broken
    assert "Links to other sites were not checked" in broken
    assert "3 broken links or files in templates Such as “Careers” and “logo.png”" in read(
        page, ".mends"
    )


def test_thumbnails_come_from_the_live_site_and_only_with_its_credentials(
    serve, page, tmp_path, capsys
):
    server = serve(blog())
    feed = sitemeasure.crawl(server.origin, rate=0, feeds=tmp_path, auth="me:s3cret-word")
    server.requests.clear()
    assert "<img" not in report(feed.path, tmp_path, thumbnails=True).read_text()
    assert "The crawl used --auth" in capsys.readouterr().err and not server.requests

    def run(*options):  # in a thread, as this one runs Playwright's event loop
        with ThreadPoolExecutor() as thread:
            return thread.submit(report, feed.path, tmp_path, *options, thumbnails=True).result()

    page.goto(run("--auth", "me:s3cret-word").as_uri())
    assert page.evaluate("[...document.images].map(image => image.naturalWidth)") == [640, 640]
    server.stop()
    assert "<img" not in run("--auth", "me:s3cret-word").read_text()
    assert "No thumbnails" in capsys.readouterr().err
