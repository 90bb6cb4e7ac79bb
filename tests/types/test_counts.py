"""Types and their counts, from crawls of a made-up magazine."""

import json

import pytest

import sitemeasure
from analysis.feed.state import CrawlState
from analysis.size.estimator import estimate_size
from analysis.types.counting import NOT_YET_TYPED, count_types
from sitemeasure.cli import main
from tests.feeds import ORIGIN, page
from tests.server import Server, links, word

STORIES, PEOPLE = 300, 100


def magazine():
    def page(title, boxes, words, *hrefs):
        body = "".join(f"<div class={name}></div>" for name in boxes.split())
        return f"<title>{title}</title>{body}<p>{f'{title} ' * words}</p>{links(*hrefs)}"

    people = {f"/people/{word(n)}": page(f"p{word(n)}", "portrait role", 20) for n in range(PEOPLE)}
    stories = {
        f"/story/{word(n)}": page(f"s{word(n)}", "byline lead", 200, f"/people/{word(n % PEOPLE)}")
        for n in range(STORIES)
    }
    copy = f"<link rel=canonical href=/story/{word(0)}>"
    return (
        {"/": page("Home", "hero", 5, *stories, *people, "/copy"), "/copy": copy} | people | stories
    )


@pytest.fixture(scope="module")
def crawl(tmp_path_factory):
    server = Server(magazine())
    yield lambda **options: sitemeasure.crawl(
        server.origin, rate=0, feeds=tmp_path_factory.mktemp("feeds"), **options
    )
    server.stop()


def test_a_complete_crawl_has_exact_types_in_every_format(crawl, capsys):
    feed = crawl()
    expected = {"story pages": STORIES, "people pages": PEOPLE, "home page": 1}
    types = sitemeasure.estimate(feed).types
    assert {each.name: each.pages.low for each in types} == expected
    assert {each.name: each.pages.high for each in types} == expected
    assert [(each.pattern, each.words) for each in types[:2]] == [
        ("/story/…", 200),
        ("/people/…", 20),
    ]
    assert feed.pages["type"].value_counts().to_dict() == expected  # a variant has no type

    assert main(["estimate", str(feed.path), "--json"]) == 0
    first = json.loads(capsys.readouterr().out)[0]["types"][0]
    assert first["pages"] == dict.fromkeys(("estimate", "low", "high"), STORIES)
    assert first["fetched"] == STORIES and "/story/" in first["examples"][0]
    assert main(["estimate", str(feed.path)]) == 0
    assert "300 story pages 200 /story/…" in " ".join(capsys.readouterr().out.split())


def test_waiting_urls_get_types_and_the_counts_add_up(crawl):
    feed = crawl(max_pages=60)
    size = sitemeasure.estimate(feed)
    counts = {each.name: each.pages for each in size.types}
    assert sum(count.estimate for count in counts.values()) == size.content_pages.estimate
    for name, true in (("story pages", STORIES), ("people pages", PEOPLE)):
        assert counts[name].low <= true <= counts[name].high
        assert counts[name].estimate == pytest.approx(true, rel=0.15)
    waiting = feed.urls.query("outcome == 'waiting' and not url.str.endswith('/copy')")
    assert len(waiting) > 300
    assert list(waiting["type"]) == [f"{url.split('/')[3]} pages" for url in waiting["url"]]


def test_urls_that_are_like_no_fetched_page_are_not_yet_typed():
    state = CrawlState([f"{ORIGIN}/"])
    stories, people = ([f"/{name}/{word(n)}" for n in range(200)] for name in ("story", "people"))
    state.add(page("/", *stories, *people))
    for path in stories[:30]:
        state.add(page(path, "/"))
    size = estimate_size(state)
    *typed, untyped = count_types(state, size).types
    assert (untyped.name, untyped.pattern, untyped.fetched) == (NOT_YET_TYPED, "/people/…", 0)
    assert untyped.pages.estimate == pytest.approx(200, rel=0.1)
    assert sum(each.pages.estimate for each in (*typed, untyped)) == size.content_pages.estimate
