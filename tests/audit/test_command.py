"""`sitemeasure audit`, with a real browser on a local site."""

import json
import signal
import time

import pytest

import sitemeasure
from analysis.audit.checks import JOURNAL_NAME
from tests.browser.conftest import _chromium  # noqa: F401
from tests.server import Reply, redirect, text, word

POSTS = [f"/posts/{word(number)}" for number in range(40)]
WITH_PICTURE = POSTS[::5]


def html(title, main, kind):
    return (
        f"<!doctype html><html lang=en><title>{title}</title><link rel=stylesheet href=/site.css>"
        f"<body class={kind}><main><h1>{title}</h1>{main}</main>"
    )


def blog():
    """Each post has a date that only the style sheet makes pale, and eight have a bare image."""
    links = "".join(f"<li><a href={path}>{path}</a>" for path in POSTS)
    routes = {
        "/": html("Home", f"<nav><ul>{links}</ul></nav>", "home"),
        "/site.css": text(".date { color: #ccc } li { padding: 9px }", "text/css"),
    }
    for path in POSTS:
        picture = "<p><img class=photo width=9 height=9></p>" * (path in WITH_PICTURE)
        post = f"<article><p class=date>Monday</p><p>About {path}</p>{picture}</article>"
        routes[path] = html(path, post, "single-post")
    return routes


def audit(commands, server, *arguments):
    return commands.sitemeasure("audit", server.origin, "--rate", 0, "--pages", 8, *arguments)


def test_defects_are_found_with_the_sites_styles_and_sized(serve, commands, tmp_path):
    server = serve(blog())
    (result,) = json.loads(audit(commands, server, "--json").stdout)
    assert (result["pages_checked"], result["not_checked"]) == (8, {})
    picture, date = result["findings"]
    assert (picture["rule"], picture["criteria"]) == ("image-alt", ["1.1.1"])
    assert (picture["element"], picture["impact"]) == ("img.photo in p", "critical")
    assert picture["pages"]["low"] <= picture["pages"]["estimate"] == 8 < picture["pages"]["high"]
    assert {url.removeprefix(server.origin) for url in picture["examples"]} <= set(WITH_PICTURE)
    assert (date["rule"], date["pages"]["estimate"]) == ("color-contrast", 40)

    report = (tmp_path / "report.html").read_text()
    for part in "only part of the barriers", "About 8 pages", "&lt;img class=", "WCAG 1.4.3":
        assert part in report
    commands.sitemeasure("report", "-o", "again.html")
    assert "About 8 pages" in (tmp_path / "again.html").read_text()

    server.requests.clear()
    again = audit(commands, server)
    assert "image-alt" in again.stdout
    assert "--fresh" in again.stdout
    assert server.paths == []


def test_pale_text_is_found_after_many_elements_like_it(serve, tmp_path):
    rows = "<p><b>Plain words</b></p>" * 30
    dark = "<div style='background: #111'><p><b>Dark on dark</b></p></div>"
    pale = rows.replace("b>", "i>") + "<p><i style='color: #ccc'>Pale words</i></p>"
    bare = "<p><img src=/a.png alt=A></p>" * 30 + "<p><img src=/a.png></p>"
    server = serve({"/": html("Home", rows + dark + pale + bare, "home")})
    findings = sitemeasure.audit(server.origin, rate=0, feeds=tmp_path).findings
    assert {(each.rule, each.html) for each in findings} == {
        ("color-contrast", "<b>Dark on dark</b>"),
        ("color-contrast", '<i style="color: #ccc">Pale words</i>'),
        ("image-alt", '<img src="/a.png">'),
    }


def test_it_goes_on_after_a_stop(serve, commands, tmp_path):
    server = serve(blog())
    process = commands.start("sitemeasure", "audit", server.origin, "--rate", 0, "--pages", 12)
    while process.poll() is None and not list(commands.feeds.glob(f"*/{JOURNAL_NAME}")):
        time.sleep(0.02)
    process.send_signal(signal.SIGINT)
    assert commands.finish(process).returncode == 130
    assert not (tmp_path / "report.html").exists()
    (log,) = commands.feeds.glob(f"*/{JOURNAL_NAME}")
    assert 0 < len(log.read_text().splitlines()) < 12

    result = sitemeasure.audit(server.origin, pages=12, rate=0, feeds=commands.feeds)
    urls = [json.loads(line)["url"] for line in log.read_text().splitlines()]
    assert result.pages_checked == len(urls) == len(set(urls)) == 12


def test_what_could_not_be_checked_is_named(serve, tmp_path):
    routes = blog() | {"/robots.txt": text("User-agent: *\nDisallow: /site.css")}
    server = serve(routes)
    options = {"rate": 0, "feeds": tmp_path}
    sitemeasure.crawl(server.origin, **options)
    server.routes[POSTS[1]] = redirect("/")
    result = sitemeasure.audit(server.origin, pages=6, add=[POSTS[1], "/logout"], **options)
    reasons = {url.removeprefix(server.origin): why for url, why in result.not_checked.items()}
    assert set(reasons) == {POSTS[1], "/logout"}
    assert "now leads to" in reasons[POSTS[1]]
    assert "/logout" not in server.paths
    assert any("A style sheet did not load" in note for note in result.notes)


def test_a_site_that_is_down_is_no_clean_result(serve, tmp_path):
    server = serve(blog())
    sitemeasure.crawl(server.origin, rate=0, feeds=tmp_path)
    server.routes.clear()
    with pytest.raises(sitemeasure.SitemeasureError, match=r"not answer as .*status 404"):
        sitemeasure.audit(server.origin, pages=3, rate=0, feeds=tmp_path)


@pytest.mark.parametrize("outage", [Reply("<title>Back soon</title>"), Reply(status=404)])
def test_a_short_outage_leaves_no_trace(serve, tmp_path, outage):
    """It begins with the first request for the style sheet, and lasts for five answers."""
    routes, left = blog(), iter(range(5))
    server = serve(routes)
    sitemeasure.crawl(server.origin, rate=0, feeds=tmp_path)

    def answer(request):
        is_down = "/site.css" in server.paths and next(left, None) is not None
        return outage if is_down else routes.get(request.path)

    server.routes = {"*": answer}
    result = sitemeasure.audit(server.origin, pages=6, rate=0, feeds=tmp_path)
    assert {finding.rule for finding in result.findings} == {"image-alt", "color-contrast"}
    assert result.pages_checked == 6 and not any("style sheet" in note for note in result.notes)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--pages", 0], "1 or more"),
        (["--add=/a", "--add=/b", "--pages=1"], "Check more"),
        (["-o", "."], "is a folder"),
        (["--add", "missing.csv"], "Cannot read missing.csv"),
    ],
)
def test_bad_usage_shows_before_any_request(serve, commands, arguments, message):
    server = serve(blog())
    result = audit(commands, server, *arguments)
    assert (result.returncode, server.paths) == (2, [])
    assert message in result.stderr
