"""A crawl that stops early guesses URLs, under the rules of any other request."""

import re

import pytest

from analysis.feed.records import Ending, Outcome
from analysis.size.verdict import feed_size
from tests.server import links, text, word

LISTS, POSTS = 300, 10


def blog(request):
    """Lists that link only to their neighbours. Each also offers to delete its first post."""
    if request.path.startswith("/post/"):
        return f"<p>{request.path}</p>" + links("/")
    found = re.fullmatch(r"/(?:page/(\d+)/)?", request.path)
    page = int(found[1] or 1) if found else 0
    if not 1 <= page <= LISTS:
        return None
    posts = [f"/post/{word(page * POSTS + at)}" for at in range(POSTS)]
    near = [f"/page/{other}/" for other in (page - 1, page + 1) if 2 <= other <= LISTS]
    return f'<p>{word(page)}</p>{links(*posts, *near)}<a href="/x/{word(page)}">Delete</a>'


@pytest.fixture
def server(serve):
    return serve({"*": blog})


def pages_asked_for(server):
    return [int(path.split("/")[2]) for path in server.paths if path.startswith("/page/")]


def test_guesses_find_the_end_and_leave_no_trace_in_a_finished_crawl(server, crawl):
    stopped, pages = crawl(server, within=30), LISTS * (POSTS + 1)
    size = feed_size(stopped.feed).pages
    assert stopped.ending is Ending.WITHIN and len(server.paths) < 400
    assert size.low <= pages <= size.high and max(pages_asked_for(server)) > LISTS

    finished = crawl(server)
    assert finished.feed.complete and len(finished.pages) == pages
    assert not finished.paths(Outcome.BROKEN)
    assert not any(path.startswith("/x/") for path in server.paths)


@pytest.mark.parametrize(
    ("robots", "options"),
    [
        ("User-agent: *\n" + "".join(f"Disallow: /page/{n}/\n" for n in range(10, 999)), {}),
        ("", {"exclude": r"/page/\d\d"}),
        ("", {"include": r"/post/|/page/\d/"}),
    ],
)
def test_guesses_obey_robots_and_the_scope(server, crawl, robots, options):
    server.routes["/robots.txt"] = text(robots)
    crawl(server, within=1, **options)
    assert max(pages_asked_for(server)) == 9


def test_max_pages_bounds_the_guesses_too(server, crawl):
    state = crawl(server, max_pages=100).state
    assert state.count(Outcome.PAGE) == 100 and 0 < len(state.guesses) <= 50


def test_a_full_crawl_makes_no_guess(serve, crawl):
    routes = {f"/page/{n}/": word(n) + links(f"/page/{n + 1}/") for n in range(2, 40)}
    assert not crawl(serve({"/": links("/page/2/"), **routes})).state.guesses
