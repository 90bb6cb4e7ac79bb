"""Without a browser, a site with signs of being built by scripts has "at least" so many pages."""

import json

import pytest

from analysis.size.verdict import advice_on, feed_size
from sitemeasure.browser import chromium
from tests.browser.sites import PROSE, app, growing_list, views, with_menu
from tests.server import links

SCRIPT = "<script src=/s.js></script>"
ADD_MORE = "fetch('/more').then((more) => document.body.append(more))"


@pytest.fixture
def no_browser(monkeypatch):
    monkeypatch.delenv(chromium.SETTING, raising=False)
    monkeypatch.setattr(chromium, "_USUAL_PLACES", ())


@pytest.mark.parametrize(
    ("routes", "sign"),
    [
        (app(views()), "pages seem"),
        (app(views(), frame=links("/wa"), mount="unheard_of"), "pages seem"),
        (app(views(), frame=PROSE + links(*["/wa"] * 9)), "pages seem"),
        (with_menu(3), "a menu"),
        (growing_list("<button>Load 10 more posts…</button>", ""), "a list"),
        ({"/": PROSE + "<ul class=infinite-scroll></ul>" + SCRIPT}, "a list"),
        ({"/": PROSE + f"<script>onscroll = () => {ADD_MORE}</script>"}, "a list"),
        ({"/": PROSE + links("#/guide") + SCRIPT}, "routes"),
    ],
)
def test_each_sign_makes_it_at_least(serve, crawl, no_browser, routes, sign):
    feed = crawl(serve(routes)).feed
    size = feed_size(feed)
    assert sign in size.reason and size.content_pages.high is None
    assert "No Chrome or Chromium" in advice_on(feed, feed_size(feed))[0]


@pytest.mark.parametrize(
    "markup",
    [
        "<main><img src=photo.jpg></main>",
        "<button>Learn more</button><a href=/>Load more</a><form><button>Show more</button></form>",
        "<nav><a href=/>Home</a><ul id=sub-menu></ul></nav><div id=menu-overlay></div>",
        links("#!", "#/", "#top"),
        "<ul class=infinite-scroll></ul>" + links("/page/2/"),
        "<script>onscroll = () => fetch('/statistics')</script>",
    ],
)
def test_ordinary_markup_is_no_sign(serve, crawl, no_browser, markup):
    assert not feed_size(crawl(serve({"/": PROSE + markup + SCRIPT})).feed).reason


def test_the_remedy_is_in_the_json_too(serve, commands):
    origin = serve(with_menu(3)).origin
    said = commands.sitemeasure("size", origin, "--rate", 0, "--render", "never", "--json").stdout
    (size,) = json.loads(said)
    assert size["pages"]["high"] is None and "without --render never" in said


def test_always_needs_a_browser(serve, crawl, no_browser):
    assert "No Chrome or Chromium" in crawl(serve({"/": "Home"}), render="always").error


def test_a_browser_that_does_not_start_is_named(serve, crawl):
    feed = crawl(serve(with_menu(3)), SITEMEASURE_BROWSER="false").feed
    assert (
        feed_size(feed).pages.estimate == 3
        and "did not start" in advice_on(feed, feed_size(feed))[0]
    )


def test_no_plan_stands_on_shells(serve, crawl, commands):
    crawl(serve(app(views())), render="never")
    refusal = commands.sitemeasure("plan", "--pages", 3)
    assert refusal.returncode == 1 and "a crawl with a browser" in refusal.stderr
