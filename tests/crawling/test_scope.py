import random

import networkx
import pytest

from analysis.feed.records import Ending, LinkKind, Outcome
from tests.server import links, redirect, tree


def test_another_port_is_another_site(serve, crawl):
    other = serve({"/": "other"})
    crawled = crawl(serve({"/": links(other.origin, "r"), "/r": redirect(other.origin)}))
    assert crawled.links("/")[0].kind is LinkKind.EXTERNAL
    assert not other.requests


def test_a_folder_limits_the_site_and_a_file_does_not(serve, crawl):
    routes = {
        "/docs/": links("a", "/docs", "/docs2/", "/"),
        "/docs": redirect("/docs/"),
        "/docs/a": links("/docs/"),
        "/docs2/": "beside",
        "/": "home",
    }
    server = serve(routes)
    in_folder = crawl(server, "/docs/")
    assert (in_folder.pages, in_folder.internal_links) == ({"/docs/", "/docs/a"}, 3)
    assert "/" not in server.paths
    assert crawl(server, "/docs/a").pages == {"/docs/", "/docs/a", "/docs2/", "/"}


def test_subdomains_count_only_on_request_and_keep_their_own_rules(serve, crawl, hosts):
    hrefs = [
        "http://lab.site.test/open",
        "https://lab.site.test/open",
        "//lab.site.test/shut",
        "//gone.site.test/x",
        "//notsite.test/y",
    ]
    hosts["www.site.test"] = serve({"/": links(*hrefs)}).port
    lab = serve({"/open": "lab", "/robots.txt": "User-agent: *\nDisallow: /shut"})
    hosts["lab.site.test"] = lab.port
    assert crawl("http://www.site.test").pages == {"/"} and not lab.requests
    crawled = crawl("http://www.site.test", subdomains="1", fresh="1")
    assert (crawled.pages, crawled.internal_links) == ({"/", "/open"}, 2)
    assert crawled.rows["/shut"].reason == "robots.txt"
    assert "host name not found" in crawled.rows["/x"].reason


def test_include_and_exclude_leave_urls_out_with_a_reason(serve, crawl):
    server = serve({"/": links("/en/a", "/en/print", "/de/a"), "/en/a": "a"})
    crawled = crawl(server, include="/en/", exclude="print$")
    assert crawled.feed.complete and crawled.pages == {"/", "/en/a"}
    assert [crawled.rows[path].reason for path in ("/en/print", "/de/a")] == [
        "excluded",
        "not included",
    ]
    assert not {"/en/print", "/de/a"} & set(server.paths)


@pytest.mark.parametrize("seed", range(4))
def test_depth_is_the_shortest_way_whatever_the_crawl_order(serve, crawl, seed):
    rng = random.Random(seed)
    paths = ["/", *(f"/{rng.random()}" for _ in range(150))]
    edges = {path: rng.sample(paths, 3) for path in paths}
    near = networkx.single_source_shortest_path_length(networkx.DiGraph(edges), "/", cutoff=4)
    server = serve({path: links(*targets) for path, targets in edges.items()})
    crawled = crawl(server, depth=4, seed=seed)
    assert crawled.feed.complete and crawled.pages == set(near)
    assert {crawled.rows[path].reason for path in crawled.paths(Outcome.LEFT_OUT)} == {
        "deeper than 4"
    }


def test_max_pages_is_exact_and_a_rerun_goes_on(serve, crawl):
    routes = tree(100)
    routes["/"] += links(*(f"/gone/{number}" for number in range(30)))
    server = serve(routes)
    first = crawl(server, max_pages=20)
    assert (len(first.pages), first.ending, first.feed.complete) == (20, Ending.MAX_PAGES, False)
    assert len(crawl(server, max_pages=50).pages) == 50
    assert crawl(server).feed.complete
    assert len(crawl(server).state.order) == 130 and len(server.paths) < 160


def test_a_time_limit_ends_the_crawl_unfinished(serve, crawl):
    crawled = crawl(serve(tree(500)), rate=20, max_time=1)
    assert (crawled.ending, crawled.error) == (Ending.MAX_TIME, "")
    assert crawled.pages and crawled.waiting


def test_listed_start_urls_are_crawled_too(serve, crawl, tmp_path):
    server = serve({"/": "home", "/a": links("d"), "/b": "b", "/c": "c", "/d": "d"})
    listing = tmp_path / "urls.csv"
    listing.write_text(f"URL,Note\n{server.origin}/a,x\n/b,y\n127.0.0.1:{server.port}/c,z\n")
    assert crawl(server, urls=listing).pages == {"/", "/a", "/b", "/c", "/d"}


@pytest.mark.parametrize("stranger", ["http://other.test/a", "other.test/a"])
def test_a_listed_url_of_another_site_is_refused(serve, crawl, tmp_path, stranger):
    (tmp_path / "urls.txt").write_text(stranger)
    assert stranger in crawl(serve({"/": "home"}), urls=tmp_path / "urls.txt").error
