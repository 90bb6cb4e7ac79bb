"""What a Scrapy user expects of a Scrapy project."""

import json
import re

import pytest
from scrapy.exceptions import DropItem, IgnoreRequest

from analysis.errors import UsageError
from analysis.feed.reading import Feed, find_feeds
from analysis.feed.records import DROPPED, Ending, Outcome
from sitemeasure.spider import SiteSpider
from tests.conftest import PROJECT
from tests.server import HANG_UP, links, redirect, text, tree

ROUTES = tree(30)
LEAF = "/p/29"
EXAMPLE = re.search(r"```py\n(.*?)```", (PROJECT / "docs/extending.md").read_text(), re.DOTALL)[1]


@pytest.mark.parametrize(
    "arguments", [["fetch"], ["shell", "-c", "response.css('h1::text').get()"]], ids=str
)
def test_fetch_and_shell_work(serve, commands, arguments):
    server = serve({"/": redirect("/p"), "/p": "<h1>Hello</h1>"})
    ran = commands.finish(commands.start("scrapy", *arguments, server.origin, cwd=PROJECT))
    assert (ran.returncode, "Hello" in ran.stdout) == (0, True)


@pytest.mark.parametrize("how", ["in this project", "in none", "in another"])
def test_the_manuals_subclass_yields_its_own_items_from_each_page(serve, commands, how):
    (commands.folder / "headings.py").write_text(EXAMPLE)
    command = ["crawl", "headings"]
    if how == "in this project":
        (commands.folder / "own.py").write_text("from sitemeasure.settings import *")
    elif how == "in another":
        (commands.folder / "own.py").write_text("ITEM_PIPELINES = {}")
    else:
        command = ["runspider", "headings.py"]
    if how != "in none":
        (commands.folder / "scrapy.cfg").write_text("[settings]\ndefault = own")
        command += ["-s", "SPIDER_MODULES=headings"]
    server = serve({path: f"<h1>{path}</h1>{page}" for path, page in ROUTES.items()})
    options = [f"-adomain={server.origin}", "-arate=0", "-a_job=7", "-O", "items.jsonl"]
    assert commands.finish(commands.start("scrapy", *command, *options)).returncode == 0
    items = map(json.loads, (commands.folder / "items.jsonl").read_text().splitlines())
    assert sorted(item["heading"] for item in items if "heading" in item) == sorted(ROUTES)
    assert Feed.open(*find_feeds(commands.feeds)).complete


def test_a_subclasss_own_requests_obey_the_crawls_rules(serve, crawl):
    class Images(SiteSpider):
        async def parse(self, response):
            for source in response.css("img::attr(src)").getall():
                yield response.follow(source, lambda _: None)

    home = "<img src=a.png><img src=shut.png><img src=/post/7/delete>"
    server = serve({"/": home, "/robots.txt": text("User-agent: *\nDisallow: /shut")})
    assert crawl(server, spider=Images).feed.complete
    assert {"/a.png", "/shut.png", "/post/7/delete"} & set(server.paths) == {"/a.png"}


def test_scrapyds_argument_is_taken(serve, crawl):
    assert crawl(serve(ROUTES), _job="7").pages == set(ROUTES)


class Dropping:
    def process_item(self, item):
        if item["record"] != "url" or item["url"].endswith(LEAF):
            raise DropItem
        return item


class Replacing:
    def process_item(self, item):
        assert type(item) is dict
        return {**item, "title": "New"}


@pytest.mark.parametrize("place", [50, 150, 900])
def test_a_pipeline_may_drop_or_replace_items(serve, crawl, tmp_path, place):
    server, is_before = serve(ROUTES), place < 200
    dropped = crawl(server, ITEM_PIPELINES={Dropping: place})
    assert dropped.feed.complete and len(dropped.state.sitemaps) == 1
    assert dropped.rows[LEAF].reason == (DROPPED if is_before else None)
    replaced = crawl(server, ITEM_PIPELINES={Replacing: place}, fresh=True)
    assert replaced.pages == set(ROUTES) and (replaced.rows[LEAF].title == "New") == is_before


def test_a_spider_middleware_sees_each_page_as_text(serve, crawl):
    seen = []

    class Counting:
        def process_spider_input(self, response):
            seen.append(len(response.css("a")))

    crawled = crawl(serve(ROUTES), SPIDER_MIDDLEWARES={Counting: 500})
    assert (len(seen), sum(seen)) == (len(ROUTES), crawled.internal_links)


def test_a_middleware_may_ignore_a_request_or_set_a_proxy(serve, crawl):
    site = serve({})
    proxy = serve({site.origin + path: page for path, page in ROUTES.items()})

    class Steering:
        def process_request(self, request):
            request.meta["proxy"] = proxy.origin
            if request.url.endswith(LEAF):
                raise IgnoreRequest

    crawled = crawl(site, DOWNLOADER_MIDDLEWARES={Steering: 543})
    assert crawled.feed.complete and crawled.paths(Outcome.LEFT_OUT) == {LEAF}
    assert len(crawled.pages) == len(ROUTES) - 1 and not site.requests


def test_the_cache_answers_a_second_crawl(serve, crawl, tmp_path):
    server = serve(ROUTES)
    for _ in range(2):
        crawled = crawl(
            server, fresh=True, HTTPCACHE_ENABLED=True, HTTPCACHE_DIR=tmp_path / "cache"
        )
    assert crawled.pages == set(ROUTES) and server.paths.count(LEAF) == 1


def test_closespider_ends_the_crawl_unfinished(serve, crawl):
    server = serve(tree(300))
    crawled = crawl(server, CLOSESPIDER_PAGECOUNT=20, CONCURRENT_REQUESTS=2)
    assert (crawled.ending, crawled.error) == (Ending.CLOSED, "") and 10 < len(crawled.pages) < 25
    assert len(crawl(server).pages) == 300


def test_autothrottle_slows_the_crawl(serve, crawl):
    server = serve(tree(3))
    crawl(server, AUTOTHROTTLE_ENABLED=True, AUTOTHROTTLE_START_DELAY=2)
    assert server.requests[-1].time - server.requests[0].time > 0.5


def test_scrapys_own_settings_apply(serve, crawl):
    server = serve({**ROUTES, "/robots.txt": text("User-agent: *\nDisallow: /")})
    headers = {"Accept-Language": "de"}
    crawled = crawl(server, DEPTH_LIMIT=1, ROBOTSTXT_OBEY=False, DEFAULT_REQUEST_HEADERS=headers)
    assert len(crawled.pages) == 6
    assert {seen.headers["Accept-Language"] for seen in server.requests} == {"de"}


@pytest.mark.parametrize("name", ["COOKIES_ENABLED", "JOBDIR", "DEPTH_PRIORITY"])
def test_a_setting_that_cannot_work_is_refused(crawl, name):
    with pytest.raises(UsageError, match=name):
        crawl("site.test", **{name: "1"})


def test_another_download_handler_works(serve, crawl):
    drops = iter([HANG_UP])
    routes = {"/": links("p", "lost"), "/p": lambda _: next(drops, "page"), "/lost": HANG_UP}
    server = serve(routes)
    handler = "scrapy.core.downloader.handlers._aiohttp.AiohttpDownloadHandler"
    crawled = crawl(server, DOWNLOAD_HANDLERS={"http": handler})
    assert (crawled.pages, crawled.paths(Outcome.FAILED)) == ({"/", "/p"}, {"/lost"})
    assert all(seen.headers["User-Agent"].startswith("sitemeasure/") for seen in server.requests)
