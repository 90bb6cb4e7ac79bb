"""The crawl of an audit."""

import pytest

from analysis.feed.records import Outcome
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


def test_it_goes_on_to_its_limit_while_pages_bring_new_markup(crawl, tmp_path):
    state = crawl(site(lambda path: f"<img class={path[7:]}>"))
    assert state.count(Outcome.PAGE) == 400
    assert not (tmp_path / "previous").exists()
