import threading
import time
from email.utils import formatdate
from itertools import pairwise

import pytest

from tests.server import HANG_UP, Reply, links, redirect, text, tree, word

SITE = {"/": links("open", "shut"), "/open": "open", "/shut": "shut"}
RULES = "User-agent: *\nDisallow: /shut"


def gaps(server):
    return [after.time - before.time for before, after in pairwise(server.requests)]


def test_by_default_it_names_itself_and_keeps_to_four_a_second(serve, crawl):
    server = serve(tree(3))
    crawl(server, rate=None)
    assert server.paths[0] == "/robots.txt"
    assert sum(gaps(server)) > 0.25 * (len(server.requests) - 1) - 0.2
    assert all(seen.headers["User-Agent"].startswith("sitemeasure/") for seen in server.requests)


@pytest.mark.parametrize(("rate", "expected"), [(1000, 2), (0, 32)])
def test_requests_in_flight(serve, crawl, rate, expected):
    together, inside, most = threading.Barrier(expected), [], []

    def page(request):
        inside.append(None)
        together.wait(timeout=20)
        most.append(len(inside))
        time.sleep(0.02)
        inside.pop()
        return word(request.path[1:])

    routes = {f"/{number}": page for number in range(2 * expected)}
    crawl(serve({"/": links(*routes), **routes}), rate=rate)
    assert max(most) == expected


@pytest.mark.parametrize(
    "robots",
    [
        text(RULES),
        text("\ufeff" + RULES.replace("\n", "\r\n")),
        text(b"# \xff\n" + RULES.encode(), "application/octet-stream"),
        text("User-agent: *\nDisallow: /\n\nUser-agent: SiteMeasure\nDisallow: /*ut$"),
        text("User-agent: *\nDisallow: /\n\nUser-agent: sitemeasure/0.1.0\nDisallow: /shut"),
        text("User-agent: *\nDisallow: /shut\nAllow: /*t$\nAllow: /%73h"),
        redirect("/rules"),
    ],
)
def test_robots_rules_are_obeyed(serve, crawl, robots):
    server = serve({**SITE, "/robots.txt": robots, "/rules": text(RULES)})
    crawled = crawl(server)
    assert crawled.feed.complete and "/shut" not in server.paths
    assert (crawled.pages, crawled.rows["/shut"].reason) == ({"/", "/open"}, "robots.txt")


@pytest.mark.parametrize("robots", [Reply(RULES, 404), Reply(RULES, 403), redirect("/robots.txt")])
def test_a_missing_robots_file_allows_all(serve, crawl, robots):
    assert crawl(serve({**SITE, "/robots.txt": robots})).pages == set(SITE)


@pytest.mark.parametrize(
    "robots", [Reply(status=503), Reply(status=429), HANG_UP, lambda _: time.sleep(1)]
)
def test_an_unreadable_robots_file_allows_nothing(serve, crawl, robots):
    server = serve({**SITE, "/robots.txt": robots})
    assert "robots.txt cannot be read" in crawl(server, DOWNLOAD_TIMEOUT=0.3).error
    assert set(server.paths) == {"/robots.txt"}


def test_a_site_that_forbids_all_can_be_crawled_only_on_request(serve, crawl):
    server = serve({**SITE, "/robots.txt": text("User-agent: *\nDisallow: /")})
    banned = crawl(server)
    assert "robots.txt forbids" in banned.error and banned.feed is None
    assert server.paths == ["/robots.txt"]
    assert crawl(server, ignore_robots=True, fresh=True).pages == set(SITE)


def test_crawl_delay_is_obeyed(serve, crawl):
    server = serve({**tree(3), "/robots.txt": text("User-agent: *\nCrawl-delay: 0.4")})
    crawl(server)
    assert sum(gaps(server)) > 0.4 * (len(server.requests) - 1) - 0.2


@pytest.mark.parametrize(
    ("status", "retry_after"),
    [(429, lambda: "1"), (503, lambda: formatdate(time.time() + 2, usegmt=True))],
)
def test_retry_after_holds_the_whole_site_and_loses_no_page(serve, crawl, status, retry_after):
    routes = tree(20)
    page, asked = routes["/p/1"], []

    def busy_once(request):
        asked.append(request.time)
        return page if asked[1:] else Reply(status=status, headers={"Retry-After": retry_after()})

    server = serve({**routes, "/p/1": busy_once})
    assert crawl(server, rate=50).pages == set(routes)
    during_pause = [seen for seen in server.requests if 0 < seen.time - asked[0] < 0.9]
    assert len(during_pause) <= 1  # the one that may have been on its way


def test_a_very_long_retry_after_ends_the_crawl_with_the_page_waiting(serve, crawl):
    crawled = crawl(
        serve({"/": links("p"), "/p": Reply(status=429, headers={"Retry-After": "86400"})})
    )
    assert "pause of 1,440 minutes" in crawled.error and crawled.waiting == 1


def test_a_crawl_delay_of_a_day_is_refused_at_once(serve, crawl):
    server = serve({"/robots.txt": text("User-agent: *\nCrawl-delay: 86400"), "/": "home"})
    assert "86,400 s between requests" in crawl(server).error and server.paths == ["/robots.txt"]


def test_a_group_for_part_of_our_name_is_not_ours(serve, crawl):
    rules = text("User-agent: site\nDisallow: /\n\nUser-agent: *\nDisallow: /a")
    assert crawl(serve({"/robots.txt": rules, "/": links("a"), "/a": "a"})).pages == {"/"}


def test_the_longer_rule_wins_as_written(serve, crawl):
    rules = text("User-agent: *\nDisallow: /staff/\nAllow: /*?p=")
    crawled = crawl(
        serve({"/robots.txt": rules, "/": links("staff/x?p=1", "x?p=1"), "/x?p=1": "x"})
    )
    assert crawled.rows["/staff/x?p=1"].reason == "robots.txt" and "/x?p=1" in crawled.pages


@pytest.mark.parametrize("agent", ["mybot", "Mozilla/5.0 (compatible; MyBot/2.1)"])
def test_another_user_agent_obeys_its_own_group(serve, crawl, agent):
    server = serve({**SITE, "/robots.txt": text("User-agent: mybot\nDisallow: /shut")})
    assert crawl(server, USER_AGENT=agent).pages == {"/", "/open"}


def test_429_without_retry_after_slows_the_crawl_and_loses_no_page(serve, crawl):
    routes, served, refused = tree(45), [0], []

    def limited(request):
        if request.time - served[-1] < 1 / 15:
            refused.append(request.path)
            return Reply(status=429)
        served.append(request.time)
        return routes.get(request.path)

    assert crawl(serve({"*": limited}), rate=40, RETRY_WAIT=0.1).pages == set(routes)
    assert 0 < len(refused) < len(routes) / 3


def test_slow_answers_lower_the_rate(serve, crawl):
    routes, slow = tree(22, branches=21), []

    def struggling(request):
        if len(server.requests) > 15:
            slow.append(request.time)
            time.sleep(0.3)
        return routes.get(request.path)

    server = serve({"*": struggling})
    crawl(server, rate=1000)
    assert slow[-1] - slow[-4] > 3 * 0.3  # at full pace, two would be in flight
