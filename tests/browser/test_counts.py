"""Sites that scripts build are counted, and the browser is used only where it pays."""

import pytest
from scrapy import Request
from warcio.archiveiterator import ArchiveIterator

from analysis.feed.faults import broken_links
from analysis.feed.records import Added, Outcome
from analysis.feed.warc import read_page
from analysis.size.verdict import feed_size
from sitemeasure.browser import tab
from sitemeasure.spider import SiteSpider
from tests.browser.sites import PROSE, app, growing_list, script, views, with_menu
from tests.server import Reply, links, sitemap, tree, word


def rendered(crawled):
    return {path for path, row in crawled.rows.items() if row.scripts_added}


def is_exact(crawled):
    return crawled.feed.complete and not feed_size(crawled.feed).reason


@pytest.mark.parametrize(
    "shape",
    [
        {},
        {"frame": links("/wa"), "mount": "unheard_of"},
        {"frame": PROSE + links(*["/wa"] * 9), "mount": "unheard_of"},
    ],
    ids=["bare", "a footer link", "a full frame"],
)
def test_an_app_that_answers_every_path(serve, crawl, shape):
    crawled = crawl(serve(app(views(), **shape)))
    assert crawled.pages == set(views()) and is_exact(crawled)
    assert crawled.paths(Outcome.SOFT_404) == {"/gone"}
    assert [broken.link.href for broken in broken_links(crawled.feed)] == ["/gone"]


def test_hash_routes_are_pages(serve, crawl):
    routes = views("#")
    routes["/wa"] += links("#/", "#top", "#/wb#part", "#!", "#/logout")
    server = serve(app(routes, by_hash=True))
    crawled = crawl(server)
    assert crawled.pages == {"/", "/#/wa", "/#/wb", "/#/wc"} and is_exact(crawled)
    assert crawled.paths(Outcome.SOFT_404) == {"/#/gone"}
    assert crawled.paths(Outcome.LEFT_OUT) == {"/#/logout"}
    assert server.paths.count("/app.js") == 1


def test_a_script_may_lead_on(serve, crawl):
    routes = app({"/": "Home" + links("/old", "/away"), "/new": "<h1>New</h1>", "/far": "Far"})
    moved = "<div id=app></div><script>history.replaceState(0, '', '/new')</script>"
    crawled = crawl(serve(routes | {"/old": moved, "/away": "<script>location = '/far'</script>"}))
    assert crawled.pages == {"/", "/new", "/away", "/far"} and is_exact(crawled)
    assert crawled.rows["/old"].redirect.target.endswith("/new")


def test_the_feed_keeps_both_forms_of_a_page(serve, crawl):
    crawled = crawl(serve(app(views(), frame=links("/wa"))))
    found = [(link.href, bool(link.by_script)) for link in crawled.links("/")]
    assert found == [("/wa", False), ("/wb", True), ("/wc", True), ("/gone", True)]
    with crawled.feed.open_warc() as warc:
        records = [
            (record.rec_type, record.content_stream().read())
            for record in ArchiveIterator(warc, check_digests="raise")
        ]
        assert read_page(warc, crawled.rows["/"])[0] == records[1][1]
    assert [kind for kind, _ in records] == ["response", "conversion"] * 4
    assert b"<h1>Home" in records[1][1] and b"<h1>" not in records[0][1]


def test_a_menu_is_learnt_once(serve, crawl):
    crawled = crawl(serve(with_menu(30)))
    assert len(crawled.pages) == 31 and is_exact(crawled)
    assert crawled.rows["/"].scripts_added is Added.LINKS and len(rendered(crawled)) <= 5


def test_idle_scripts_cost_few_renders_and_change_no_row(serve, crawl):
    banner = "<script>document.body.append('We use cookies'); var %s</script>"
    site = {path: PROSE + page + banner % page[:3] for path, page in tree(60).items()}
    server = serve(site)
    crawled = crawl(server)
    assert 1 <= len(rendered(crawled)) <= 10 and is_exact(crawled)
    plain = crawl(server, render="never", fresh=True)
    assert not rendered(plain) and is_exact(plain)
    for path, row in plain.rows.items():
        assert row.text_sketch == crawled.rows[path].text_sketch


def test_a_kind_whose_text_scripts_write_is_rendered_throughout(serve, crawl):
    fill = "<h1>Item</h1><p id=t></p><script src=/text.js></script>" + links(*"/" * 9)
    items = {f"/item/{word(n)}": fill for n in range(8)}
    source = script("t.append('All about ' + location.pathname)")
    crawled = crawl(serve({"/": links(*items), "/text.js": source, **items}))
    assert {path for path, row in crawled.rows.items() if row.is_rendered} == set(items)


@pytest.mark.parametrize(
    ("end", "trigger"),
    [
        ("<button id=b>Load more</button>", "b.onclick = more"),
        (
            "<p id=b>.</p>",
            "new IntersectionObserver(([e]) => e.isIntersecting && more()).observe(b)",
        ),
        ("", "onscroll = () => scrollY + innerHeight > document.body.offsetHeight - 9 && more()"),
    ],
    ids=["button", "sentinel", "scrolling"],
)
def test_a_growing_list_is_followed(serve, crawl, end, trigger):
    crawled = crawl(serve(growing_list(end, trigger)))
    assert crawled.pages == {"/", *(f"/item/{n}" for n in range(4))} and is_exact(crawled)


def test_an_endless_list_ends_at_the_limit(serve, crawl, monkeypatch):
    monkeypatch.setattr(tab, "MOST_STEPS", 5)
    site = growing_list("<button id=b>Show more</button>", "b.onclick = more", steps=10**9)
    crawled = crawl(serve(site))
    assert 5 < len(crawled.pages) < 10 and "still grows" in feed_size(crawled.feed).reason


def test_a_rerun_with_a_browser_mends_the_feed(serve, crawl):
    routes = app(views(), frame=links("/wa"))
    server = serve(routes)
    routes["/sitemap.xml"] = sitemap(f"{server.origin}/wb", f"{server.origin}/gone")
    assert not is_exact(crawl(server, render="never"))
    mended = crawl(server)
    assert mended.pages == set(views()) and is_exact(mended)
    assert feed_size(mended.feed) == feed_size(crawl(server, fresh=True).feed)
    assert crawl(server).result.was_complete


def test_a_stopped_crawl_of_an_app_goes_on(serve, crawl):
    server = serve(app(views("#"), by_hash=True))
    assert len(crawl(server, max_pages=2).pages) == 2
    resumed = crawl(server)
    assert len(resumed.pages) == 4 and is_exact(resumed)


def test_data_that_got_no_answer_is_asked_for_again(serve, crawl):
    routes = views() | {"/wa": Reply(status=503), "/deep": "<h1>Deep</h1>"}
    server = serve(app(routes))
    assert "status 503" in feed_size(crawl(server).feed).reason
    routes["/wa"] = "<h1>Back</h1>" + links("/deep")
    again = crawl(server)
    assert "/deep" in again.pages and is_exact(again)


def test_always_renders_each_page_with_a_script(serve, crawl):
    server = serve(with_menu(8))
    first = crawl(server)
    crawled = crawl(server, render="always")
    assert rendered(first) < rendered(crawled) == crawled.pages
    assert crawled.internal_links == crawl(server, render="always", fresh=True).internal_links


def test_a_subclass_gets_the_rendered_page_and_may_ask_for_one(serve, crawl):
    headings = {}

    class Spider(SiteSpider):
        def parse(self, response):
            headings["crawl"] = response.css("h1::text").get()
            yield Request(response.urljoin("/own"), self.own, meta={"download_handler": "browser"})

        def own(self, response):
            headings["own"] = response.css("h1::text").get()

    crawl(serve(app({"/": "<h1>Home</h1>", "/own": "<h1>Own</h1>"})), spider=Spider)
    assert headings == {"crawl": "Home", "own": "Own"}


def test_pages_that_are_merely_short_are_not_all_rendered(serve, crawl):
    notes = {f"/note/{n}": f"{word(n)}<script>var seen</script>" for n in range(12)}
    crawled = crawl(serve({"/": links(*notes), **notes}))
    assert len(crawled.pages) == 13 and len(rendered(crawled)) < 5 and is_exact(crawled)


def test_another_host_that_fails_is_asked_once(serve, crawl):
    other = serve({"*": Reply(status=503)})
    crawled = crawl(serve(app(views(), frame=f"<script src={other.origin}/ads.js></script>")))
    assert crawled.pages == set(views()) and other.paths == ["/ads.js"] and is_exact(crawled)
