"""A ban, an outage or a log-in wall is never reported as a measurement."""

import csv
import io
import json
import threading
import time
import uuid

import pytest

import sitemeasure
from analysis.feed.faults import broken_links
from analysis.feed.records import Outcome
from sitemeasure.cli import main
from tests.server import HANG_UP, Reply, links, redirect, sitemap, text, tree, word

ROUTES = tree(400)
CHALLENGE = Reply(status=403, headers={"cf-mitigated": "challenge"})


def log_in_wall(request):
    if request.path.startswith("/login"):
        return "<title>Log in</title>" + links(f"/register?from={request.path}", "/help")
    return "Help" if request.path == "/help" else redirect(f"/login?next={request.path}")


def but_home(reply):
    return lambda request: ROUTES["/"] if request.path == "/" else reply


FAULTS = {
    "log-in": log_in_wall,
    "sign-on": lambda request: redirect(f"http://sso.test/?to={request.path}"),
    "challenge": lambda _: f"Please wait. Request {uuid.uuid4().hex}<script></script>",
    "challenge-202": lambda _: Reply("<title>Wait</title>", 202),
    "firewall": lambda _: CHALLENGE,
    "403": but_home(Reply(status=403)),
    "500": but_home(Reply(status=500)),
    "503": but_home(Reply(status=503)),
    "406": lambda _: Reply(status=406),
    "404": lambda _: None,
    "429": but_home(Reply(status=429)),
    "json": lambda _: text("{}", "application/json"),
    "hang-up": lambda _: HANG_UP,
}


def going_wrong(serve, fault, after, until=float("inf")):
    def answer(request):
        is_wrong = after < len(server.requests) < until and request.path != "/robots.txt"
        return fault(request) if is_wrong else ROUTES.get(request.path)

    server = serve({"*": answer})
    return server


def size_of(crawled):
    return sitemeasure.estimate(crawled.feed.path)


@pytest.mark.parametrize("fault", FAULTS)
@pytest.mark.parametrize("in_flight", [2, 32])
def test_a_site_that_goes_wrong_leaves_no_junk_and_is_counted_once_it_is_well(
    serve, crawl, fault, in_flight
):
    server = going_wrong(serve, FAULTS[fault], after=100)
    for _ in range(2):
        down = crawl(server, CONCURRENT_REQUESTS=in_flight)
        assert "stopped answering" in down.error and not down.feed.complete
        rate_limited = {
            path for path, row in down.rows.items() if row.status == 429
        }  # retried later
        assert set(down.rows) - rate_limited == down.pages < set(ROUTES) and len(down.pages) > 40
        assert all(down.rows[path].size == len(ROUTES[path]) for path in down.pages)
    server.routes = ROUTES
    well = crawl(server)
    assert set(well.rows) == well.pages == set(ROUTES) and size_of(well).verdict == "exact"


@pytest.mark.parametrize("fault", ["403", "log-in", "challenge"])
@pytest.mark.parametrize("length", [12, 20])
def test_a_short_fault_is_taken_back_and_the_crawl_goes_on(serve, crawl, fault, length):
    crawled = crawl(
        going_wrong(serve, FAULTS[fault], 100, 100 + length), CONCURRENT_REQUESTS=1, render="never"
    )
    assert set(crawled.rows) == crawled.pages == set(ROUTES)


@pytest.mark.parametrize("fault", ["403", "log-in", "challenge"])
def test_an_early_fault_is_noticed(serve, crawl, fault):
    server = going_wrong(serve, FAULTS[fault], after=12)
    assert crawl(server, CONCURRENT_REQUESTS=1).error


def test_a_ban_on_the_last_urls_is_noticed(serve, crawl):
    assert crawl(going_wrong(serve, FAULTS["403"], len(ROUTES))).error


@pytest.mark.parametrize("answer", [None, Reply(status=403), "Empty", redirect("/")])
def test_a_section_that_always_gives_one_answer_is_no_outage(serve, crawl, answer):
    section = {f"/old/{word(number)}": answer for number in range(90)}
    crawled = crawl(serve({**ROUTES, "/": ROUTES["/"] + links(*section), **section}))
    assert set(crawled.rows) == {*ROUTES, *section} and size_of(crawled).verdict == "exact"


@pytest.mark.parametrize("fault", [Reply(status=503), HANG_UP, CHALLENGE])
def test_a_hub_without_an_answer_gives_at_least_until_a_rerun(serve, crawl, fault):
    leaves = {f"/{word(number)}": word(number) for number in range(100)}
    server = serve({"/": links("a", "hub"), "/a": "a", "/hub": fault, **leaves})
    size = size_of(crawl(server))
    assert (size.verdict, size.pages.low, size.pages.high) == ("at least", 2, None)
    server.routes["/hub"] = links(*leaves)
    assert size_of(crawl(server)).pages.high == 103


@pytest.mark.parametrize("fault", [Reply(status=503), Reply(status=403)])
def test_an_error_for_all_but_a_cached_home_page_is_no_exact_count(serve, crawl, fault):
    routes = tree(40, branches=39)
    server = serve({**dict.fromkeys(routes, fault), "/": routes["/"]})
    assert size_of(crawl(server)).verdict == "at least"
    server.routes = routes
    assert crawl(server).pages == set(routes)


def test_an_unread_sitemap_gives_at_least_until_a_rerun(serve, crawl):
    server = serve({"/": links("a"), "/a": "a", "/b": "b", "/sitemap.xml": Reply(status=503)})
    assert "a sitemap was not read (status 503)" in size_of(crawl(server)).sentence()
    server.routes["/sitemap.xml"] = sitemap(f"{server.origin}/b")
    assert size_of(crawl(server)).pages.high == 3


def test_more_urls_banned_than_counted_gives_at_least(serve, crawl):
    rules = text("User-agent: *\nDisallow: /p")
    assert size_of(crawl(serve({**ROUTES, "/robots.txt": rules}))).verdict == "at least"


def test_only_what_a_visitor_could_not_follow_is_broken(serve, crawl):
    fine = ["shielded", "/cdn-cgi/l/email-protection#1a", "busy"]
    broken = {"gone": "404", "moved": "404", "dropped": "lost", "loop": "loop", "//[": "malformed"}
    home = links(*fine, *broken) + "<template><a href='/card/{{id}}'></a></template>"
    routes = {"/shielded": CHALLENGE, "/busy": Reply(status=429), "/dropped": HANG_UP}
    routes |= {"/": home, "/moved": redirect("gone"), "/loop": redirect("loop")}
    crawled = crawl(serve(routes))
    found = {each.link.href: each.reason for each in broken_links(crawled.feed)}
    assert found.keys() == broken.keys() and all(broken[href] in found[href] for href in found)
    assert crawled.paths(Outcome.BLOCKED) == {"/shielded"}
    assert "owner can allow" in size_of(crawled).sentence()


def test_a_resume_after_every_url_has_moved_says_so(serve, crawl):
    server = serve(ROUTES)
    crawl(server, max_pages=50)
    server.routes = {"/": links("new")}
    moved = crawl(server)
    assert "has changed" in moved.error and "fresh" in moved.error and len(moved.rows) == 50


def test_every_format_has_the_verdict_its_date_and_what_was_not_counted(serve, crawl, capsys):
    feed = crawl(serve({"/": links("a", "hub"), "/a": "a", "/hub": CHALLENGE})).feed
    manifest = feed.path / "manifest.json"
    manifest.write_text(json.dumps(json.loads(manifest.read_text()) | {"started": "2020-02-02"}))

    def printed(*options):
        assert main(["estimate", str(feed.path), *options]) == 0
        return capsys.readouterr().out

    (row,) = csv.DictReader(io.StringIO(printed("--csv")))
    assert row["pages_high"] == "" and time.strftime("%Y-%m-%d", time.gmtime()) in row["measured"]
    for output in (printed(), printed("--json"), printed("--csv"), printed("--table2")):
        for words in ("at least", "2020-02-02", "Cloudflare", "--fresh"):
            assert words in output


def test_size_stops_on_an_endless_site(serve, crawl):
    def maze(request):
        here = request.path[1:]
        return here + links(*(word(hash((here, door)) % 10**15) for door in "ab"))

    crawled = crawl(
        serve({"/": maze, "*": lambda r: maze(r) if r.path[1] == "w" else None}), within=30
    )
    assert size_of(crawled).verdict == "at least" and len(crawled.pages) < 4000


def test_an_unfinished_crawl_with_a_depth_limit_gives_the_plan_no_estimate(serve, crawl):
    feed = crawl(serve(ROUTES), depth=2, max_pages=20).feed
    assert sitemeasure.plan(feed.path, pages=1).unfinished.estimated_pages is None


def test_a_sitemap_that_a_ban_hid_is_read_once_the_site_is_well(serve, crawl):
    server = going_wrong(serve, FAULTS["406"], after=2)
    assert crawl(server).error
    server.routes = {**ROUTES, "/sitemap.xml": sitemap(f"{server.origin}/orphan"), "/orphan": "o"}
    assert "/orphan" in crawl(server).pages


def test_a_server_that_starts_to_hang_is_given_up_after_a_few_urls(serve, crawl):
    routes, hanging, released = tree(200), set(), threading.Event()

    def answer(request):
        if len(server.requests) > 100:
            hanging.add(request.path)
            released.wait(30)
        return routes.get(request.path)

    server = serve({"*": answer})
    crawled = crawl(server, DOWNLOAD_TIMEOUT=0.5, CONCURRENT_REQUESTS_WITHOUT_RATE=1)
    released.set()
    assert "stopped answering" in crawled.error and len(hanging) < 10
