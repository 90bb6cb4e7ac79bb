"""The crawl of an audit."""

import pytest

from analysis.audit.sample import choose_sample
from analysis.feed.records import Outcome
from analysis.planning.sources import find_sources
from sitemeasure import auditing
from sitemeasure.runner import Stop
from tests.server import links, word


def site(post):
    """600 posts in six lists, and three pages of another template that the last list links to."""
    posts, rare = [f"/posts/{word(n)}" for n in range(600)], [f"/jobs/{word(n)}" for n in range(3)]
    lists = {f"/lists/{n}": links(*posts[n::6], *rare * (n == 5)) for n in range(6)}
    return {
        "/": links(*lists),
        **{path: f"{path}{body}" for path, body in lists.items()},
        **{path: f"<div class=post>{path}{post(path)}</div>" for path in posts},
        **{path: f"<form class=apply>{path}</form>" for path in rare},
    }


@pytest.fixture
def crawl(serve, tmp_path, monkeypatch):
    monkeypatch.setattr(auditing, "FEWEST_PAGES", 200)
    monkeypatch.setattr(auditing, "MOST_PAGES", 400)

    def run(routes):
        arguments = {"domain": serve(routes).origin, "rate": 0, "feeds": tmp_path, "fresh": True}
        return auditing.crawl_for_markup(arguments, Stop()).state

    return run


def test_it_finds_a_rare_template_and_stops_when_nothing_new_comes(crawl):
    state = crawl(site(lambda path: ""))
    assert state.count(Outcome.PAGE) == 200
    assert sum("/jobs/" in row.url for row in state.rows_with(Outcome.PAGE)) == 3


def test_the_unusual_pages_that_it_sought_do_not_stand_for_the_unfetched(crawl, tmp_path):
    crawl(site(lambda path: ""))
    (source,) = find_sources(tmp_path)
    sample, state = choose_sample(source, 40), source.feed.state
    proxies = {url for url, share in zip(sample.site.urls, sample.unfetched, strict=True) if share}
    assert {state.rows[state.ids[url]].pick for url in proxies if "/posts/" in url} == {"at random"}
    assert 200 + sample.unfetched.sum() == pytest.approx(610, rel=0.1)


def test_it_goes_on_to_its_limit_while_pages_bring_new_markup(crawl, tmp_path):
    state = crawl(site(lambda path: f"<img class={path[7:]}>"))
    assert state.count(Outcome.PAGE) == 400
    assert not (tmp_path / "previous").exists()
