"""The sample that WCAG-EM asks for, from a crawl of a small site."""

import csv
import io

import pytest

import sitemeasure
from analysis.planning.patterns import page, site
from tests.server import text


def html(title, main, kind="page", head=""):
    menu = "".join(f"<li><a href='{path}'>Go</a></li>" for path in MENU)
    return (
        f"<!doctype html><html lang=en><head><title>{title} | Club</title>{head}</head>"
        f"<body class={kind}><nav><ul>{menu}</ul></nav><main>{main}</main></body></html>"
    )


MENU = ["/", "/node/1", "/kontakt", "/account/login", "/faq.html", "/tag/search", "/fees.pdf"]
POSTS = [f"/news/story-{number}" for number in range(30)]
PROFILES = [f"/people/member-{number}" for number in range(12)]


def club():
    links = "".join(f"<a href='{path}'>{path}</a>" for path in [*POSTS, *PROFILES, "/join"])
    pages = {
        "/": html("Home", f"<h1>Welcome</h1>{links}", "home"),
        "/node/1": html("Accessibility statement", "<h1>For all</h1>"),
        "/kontakt": html("Write", "<h1>Write to us</h1>"),
        "/account/login": html("Members", "<form><input type=password></form>", head=NOINDEX),
        "/tag/search": html("Posts", "<h1>Posts about searching</h1>"),
        "/join": html("Join", "<form><input name=age><textarea name=why></textarea></form>"),
        "/robots.txt": text("User-agent: *\nDisallow: /faq"),
        "/fees.pdf": text("%PDF-1.7", "application/pdf"),
        "/print": html("Print", "<marquee><canvas></canvas></marquee>", head=NOINDEX),
    }
    for path in POSTS:
        extra = "<video></video><a href=/print>Print</a>" if path == POSTS[7] else ""
        article = (
            f"<article class=post><h1>{path}</h1><div class=text>{path}{extra}</div></article>"
        )
        pages[path] = html(path, article, "single-post")
    for path in PROFILES:
        card = f"<section class=card><div class=bio><dl><dt>Name<dd>{path}</dl></div></section>"
        pages[path] = html(path, card, "profile")
    return pages


NOINDEX = "<meta name=robots content=noindex>"


@pytest.fixture
def feed(serve, tmp_path):
    return sitemeasure.crawl(serve(club()).origin, rate=0, feeds=tmp_path / "feeds")


def path_of(url):
    return url and "/" + url.split("/", 3)[3]


def test_each_item_is_labelled_or_reported(feed):
    plan = sitemeasure.plan(feed, pages=12, cover="patterns", add_random=True)
    items = {each.item: (path_of(each.url), each.status) for each in plan.checklist}
    assert items["the home page"] == ("/", "in the sample")
    assert items["the contact page"] == ("/kontakt", "in the sample")
    assert items["the log-in page"] == ("/account/login", "in the sample")
    assert items["the accessibility statement"] == ("/node/1", "in the sample")
    assert items["a form (fields: age, why)"] == ("/join", "in the sample")
    assert items["the help page"] == ("/faq.html", "add by hand")
    assert items["a PDF document"] == ("/fees.pdf", "add by hand")
    assert items["the search page"] == (None, "not found")
    assert items["a random tenth"][1] == "in the sample"
    reasons = {path_of(each.url): each.reason for each in plan.selected}
    assert reasons["/"].startswith("the home page")
    assert reasons[POSTS[7]].endswith("30 pages; the only page with a video")
    assert sum("12 pages" in reason for reason in reasons.values()) == 1
    assert "/print" not in reasons
    assert not any(">" in reason for reason in reasons.values())


def test_a_page_stands_only_for_its_own_type(feed):
    plan = sitemeasure.plan(feed, pages=2, cover="patterns")
    assert [set(map(path_of, each.stands_for)) for each in plan.selected] == [
        set(),
        set(POSTS) - {POSTS[7]},
    ]


def test_what_has_no_room_or_is_checked_says_so(feed, run_plan):
    table = run_plan("--pages", 1, "--cover=patterns", "--checked", "/kontakt").out
    rows = {row.split("  ")[0]: row for row in table.splitlines()}
    assert "checked already" in rows["the contact page"]
    assert "no room" in rows["the log-in page"]


def test_a_document_is_in_the_sample_and_not_given_to_a_checker_of_pages(feed, run_plan):
    plan = "--pages", 2, "--cover=patterns", "--include", "/fees.pdf", "--format"
    rows = list(csv.DictReader(io.StringIO(run_plan(*plan, "csv").out)))
    assert [(path_of(row["url"]), row["role"]) for row in rows] == [
        ("/fees.pdf", "included"),
        ("/", "chosen"),
    ]
    assert list(map(path_of, run_plan(*plan, "pa11y").json()["urls"])) == ["/"]


def test_a_feed_is_read_once_until_it_grows(serve, tmp_path, monkeypatch):
    monkeypatch.setattr(site, "_FEWEST_PAGES_CACHED", 1)
    read, readings = page.PageReader.read, []
    monkeypatch.setattr(page.PageReader, "read", lambda *a: readings.append(1) or read(*a))
    origin = serve(club()).origin

    def plan(**limit):
        feed = sitemeasure.crawl(origin, rate=0, feeds=tmp_path, **limit)
        return feed, sitemeasure.plan(feed, pages=5, cover="patterns")

    feed, first = plan(max_pages=10)
    assert sitemeasure.plan(feed, pages=5, cover="patterns") == first
    assert len(readings) == 10
    (feed.path / site.CACHE_NAME).write_bytes(b"\x85damaged")
    assert sitemeasure.plan(feed, pages=5, cover="patterns") == first
    assert plan()[1].pages == 49
