"""A crawl spends few requests on variants, and loses no content by it."""

import json

import pytest

import sitemeasure
from tests.content.sites import NOINDEX, anchors, article, canonical, layout, shop, wiki, with_home


def content_pages(feed):
    return sitemeasure.estimate(feed).content_pages.estimate


def test_a_wiki_takes_a_few_requests_an_article(serve, crawl):
    server = serve(wiki(60))
    size = sitemeasure.estimate(crawl(server))
    assert size.complete and len(server.requests) < 3 * 61  # of 2,101 URLs
    assert (size.content_pages.low, size.content_pages.high) == (61, 61)
    assert size.pages.high is None and size.links.high is None
    assert "exactly" not in size.sentence() and "skipped as variants" in size.sentence()
    assert "/w?title=*&action=edit" in {each.reason for each in size.uncounted}
    assert size.table2


def test_all_fetches_what_an_earlier_run_skipped(serve, crawl):
    server = serve(wiki(12))
    assert "skipped" in set(crawl(server).urls.outcome)
    size = sitemeasure.estimate(crawl(server, all=True))
    assert (size.pages.low, size.pages.high, size.content_pages.estimate) == (421, 421, 13)


def test_keep_overrides_skipping(crawl):
    urls = crawl(wiki(40), keep="action=info").urls
    assert set(urls[urls.url.str.contains("action=info")].outcome) == {"page"}


def test_a_stopped_crawl_goes_on_to_the_same_count(serve, crawl):
    server = serve(wiki(40))
    assert not crawl(server, max_pages=45).complete
    assert content_pages(crawl(server)) == 41


def test_content_that_only_screens_link_to_is_found(crawl):
    assert content_pages(crawl(wiki(40, orphan="Hermit"))) == 42


def test_a_folder_that_begins_with_hidden_pages_is_still_searched(crawl):
    hidden = {f"/wiki/help{n}x": article(f"help {n}", head=NOINDEX) for n in range(60)}
    articles = {f"/wiki/topic{n}x": article(f"topic {n}") for n in range(30)}
    hidden["/wiki/help0x"] = article("help", anchors("/titles"), NOINDEX)
    index = {"/titles": layout("Titles", anchors(*articles), NOINDEX)}
    assert content_pages(crawl(with_home(hidden) | articles | index)) == 31


def test_a_noindex_list_is_followed_to_its_last_page(crawl):
    routes = {"/": layout("Home", anchors("/archive", "/new")), "/new": article("new")}
    for page in range(1, 60):
        onward = anchors("/new", f"/archive?page={page + 1}" if page < 59 else "/old")
        routes[f"/archive?page={page}".removesuffix("?page=1")] = layout("Archive", onward, NOINDEX)
    assert content_pages(crawl(routes | {"/old": article("old")})) == 3


def test_the_one_translated_page_of_a_language_is_found(crawl):
    routes = {f"/page{n}x": article(f"page {n}") for n in range(80)}
    routes |= {f"/de{path}": page + canonical(path) for path, page in routes.items()}
    routes["/de/page77x"] = article("Seite")
    assert content_pages(crawl(with_home(routes))) == 82


def test_a_link_to_an_unwritten_page_is_broken(crawl):
    feed = crawl(wiki(5, unwritten=["Missing"]))
    dead = feed.links.query("outcome == 'soft_404'")
    assert list(dead.href) == ["/w?title=Missing"] and content_pages(feed) == 6


def test_the_commands_lead_with_content_pages(serve, commands):
    origin = serve(wiki(12)).origin
    said = commands.sitemeasure("crawl", origin, "--rate", 0).stdout
    assert "has 13 content pages" in said and "--all fetches them" in said
    assert "skipped as variants" in commands.sitemeasure("estimate", "--table2").stdout
    header, row = commands.sitemeasure("estimate", "--csv").stdout.splitlines()
    assert header.split(",")[-3] == "content_pages" and row.endswith(",13,13,13")
    printed = commands.sitemeasure("crawl", origin, "--rate", 0, "--table2", "--json").stdout
    assert json.loads(printed)[0]["table2"]["v_total"] == 421


@pytest.mark.parametrize("names_filters", [False, True])
def test_a_shops_filters_are_skipped_and_its_list_is_whole(crawl, names_filters):
    feed = crawl(shop(200, names_filters=names_filters))
    content = feed.pages[feed.pages.variant.isna()].url
    assert content.str.contains("/item/").sum() == 200
    assert content.str.contains(r"/shop\?page=\d+$").sum() == 19
    filters = content.str.count("colour=|size=|brand=")
    assert (filters == 1).any() == names_filters  # such a filter makes a list of its own
    assert (filters > 1).sum() <= 2  # those with no product show nothing of a list
    assert (feed.urls.outcome == "skipped").any()
