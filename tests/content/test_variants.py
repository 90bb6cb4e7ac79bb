"""Which pages are content, on sites that are crawled whole."""

from pathlib import Path
from urllib.parse import urlsplit

import pytest
import turbohtml

import sitemeasure
from analysis.feed.reading import Feed
from analysis.web.text import TextSketch, sketch_text
from tests.content.sites import NOINDEX, anchors, article, canonical, layout, prose, with_home
from tests.feeds import ORIGIN, page, write_feed

ARTICLES = {f"/{name}": article(name) for name in ("alpha", "beta", "gamma")}
LOG_IN = '<form><label>Name</label><input name="u"><input type="password"></form>'


def path_of(url):
    return url.removeprefix("http://" + urlsplit(url).netloc) if isinstance(url, str) else None


@pytest.fixture
def variants(crawl):
    """By path: why it is a variant, and of what."""

    def find(routes, head=""):
        feed = crawl(with_home({**ARTICLES, **routes}, head), all=True)
        found = feed.pages.dropna(subset="variant")
        assert sitemeasure.estimate(feed).content_pages.estimate == len(feed.pages) - len(found)
        return {
            path_of(row.url): (row.variant, path_of(row.variant_of)) for row in found.itertuples()
        }

    return find


def listing(title, *names):
    return layout(title, "<p>" + prose("intro", 30) + "</p>" + anchors(*(f"/{n}" for n in names)))


def test_what_the_site_declares(variants):
    routes = {
        "/alpha?replytocom=5": article("alpha", "<p>Reply to Ann</p>", canonical("/alpha")),
        "/draft": article("draft", head=NOINDEX),
    }
    assert variants(routes) == {
        "/alpha?replytocom=5": ("canonical", "/alpha"),
        "/draft": ("noindex", None),
    }


def test_what_the_text_shows(variants):
    bare = f"<title>Print: alpha</title><p>{prose('alpha')}</p><p>{prose(('alpha', 2))}</p>Printed"
    routes = {
        "/node/1": article("alpha"),
        "/beta?ref=menu": article("beta", anchors("/gamma")),
        "/alpha/print": bare,
        "/list": listing("List", "alpha", "beta"),
        "/list?sort=date": listing("List", "gamma", "beta"),
        "/user/login?next=a": layout("Log in", LOG_IN),
    }
    assert variants(routes) == {
        "/node/1": ("duplicate", "/alpha"),
        "/beta?ref=menu": ("duplicate", "/beta"),
        "/alpha/print": ("view", "/alpha"),
        "/list?sort=date": ("view", "/list"),
        "/user/login?next=a": ("screen", None),
    }


def test_tokens_and_times_make_no_difference(variants):
    def stamped(clock, token):
        return article("news", f"<p>Built at {clock} in 0.{clock[-2:]} seconds for {token}</p>")

    routes = {
        "/news": stamped("10:00:01", "ab3f09c2d4e5f60718293a4b"),
        "/news-copy": stamped("10:00:59", "9c0ffee1234567890abcdef1"),
    }
    assert variants(routes) == {"/news-copy": ("duplicate", "/news")}


def test_screens_are_told_by_their_links_where_they_declare_nothing(variants):
    tools = '<a href="/doc?action=edit">Edit</a><a href="/doc/history" rel="nofollow">History</a>'
    routes = {
        "/doc": article("doc", tools + anchors("/doc/source")),
        "/doc/source": article("river"),
    }
    routes["*"] = lambda request: article(request.path) if "/doc" in request.path else None
    found = variants(routes)
    assert found == {"/doc?action=edit": ("screen", "/doc"), "/doc/history": ("screen", "/doc")}


def test_a_token_that_rides_along_names_a_revision(variants):
    tokens, files = ["0123456789abcdef", "fedcba9876543210"], [f"/tree/f{n}" for n in range(8)]
    routes = {path: article(path) for path in files}
    old = {f"{path}?id={id_}": layout(path, prose((path, id_))) for path in files for id_ in tokens}
    commits = {f"/commit?id={id_}": article(f"Commit {id_[0]}") for id_ in tokens}
    assert variants(routes | old | commits) == {path: ("view", path.split("?")[0]) for path in old}


def product(colour):
    return layout("Shirt", f"<p>{prose('shirt', 300)}</p><p>Colour: <b>{colour}</b></p>")


CONTENT = {
    "products that differ in a word": {
        f"/shirt?id={n}": product(colour) for n, colour in enumerate(["red", "blue", "green"])
    },
    "pictures": {f"/photo?n={n}": layout("Photo", f'<img src="/{n}.jpg">') for n in range(4)},
    "further pages": {
        "/list": listing("List", "alpha"),
        "/list?page=2": listing("List", "beta"),
        "/list/page/3/": listing("List", "gamma").replace("<nav>", canonical("/list") + "<nav>"),
    },
    "letters of an index": {f"/az?letter={n[0]}": listing("Index", n) for n in ("alpha", "beta")},
    "translations": {
        "/about": layout("About", prose("en")),
        "/about?lang=de": layout("About", prose("de"), lang="de"),
        "/fr/about": layout("About", prose("en"), lang="fr"),
    },
    "tables of the same values": {
        "/one": layout("Support", "<table><tr><td>A<td>yes<tr><td>B<td>no</table>"),
        "/two": layout("Support", "<table><tr><td>A<td>no<tr><td>B<td>yes</table>"),
    },
    "timetables": {f"/bus?line={n}": layout("Bus", f"Leaves at 10:{n}5") for n in range(3)},
    "dates of one event": {
        f"/show?n={n}": layout("Show", f"<p>{prose(1, 300)}</p><p>{n} May 2027, 20:00</p>")
        for n in (1, 2)
    },
    "a log-in box beside an article": {"/how-to-log-in": article("how", prose(1, 200) + LOG_IN)},
    "a canonical that is dead": {"/kept": article("kept", anchors("/gone"), canonical("/gone"))},
    "one canonical for a whole section": {
        f"/shop/{n}": article(f"item {n}", head=canonical("/alpha")) for n in range(5)
    },
}


@pytest.mark.parametrize("name", CONTENT)
def test_no_content_is_lost(variants, name):
    assert variants(CONTENT[name]) == {}


def test_a_ring_of_canonicals_keeps_one_page(variants):
    routes = {"/a": article("x", head=canonical("/b")), "/b": article("x", head=canonical("/a"))}
    assert len(variants(routes)) == 1


@pytest.mark.parametrize(
    "head",
    [lambda _: NOINDEX, lambda _: canonical("/"), lambda p: canonical(f"https://live.test{p}")],
)
def test_a_sign_that_the_whole_site_bears_is_no_sign(variants, head):
    routes = {path: article(path, head=head(path)) for path in ARTICLES}
    assert variants(routes, head("/")) == {}


def test_a_sketch_leaves_the_document_alone_and_holds_no_code():
    document = turbohtml.parse("<p>one two</p><script>x()</script><a href=/>up</a><img src=a.png>")
    before = document.html
    sketch = TextSketch.unpack(sketch_text(document))
    assert (list(sketch.words), len(sketch.labels), document.html) == ([2, 0], 1, before)


def test_pages_of_format_1_get_their_sketches():
    rows = Feed.open(Path(__file__).parent.parent / "fixtures/format-1").state.rows
    pages = [row for row in rows if row and row.warc_length]
    assert pages and all(page.text_sketch and page.markup_sketch for page in pages)


def shelf(names, *more, note=""):
    items = "".join(f'<li><a href="/item/{name}">{name}</a> <b>{name} costs</b>' for name in names)
    return layout("Shelf", f"<p>{note}</p><ul>{items}</ul>{anchors(*more)}")


ITEMS = {f"/item/{name}": article(name) for name in "abcdefgh"}


def test_a_filtered_list_is_a_view_but_an_odd_pager_is_not(variants):
    routes = {
        "/shelf": shelf("abc", "/shelf?page=2", "/shelf?from=6"),
        "/shelf?page=2": shelf("def"),
        "/shelf?from=6": shelf("gh"),
        "/shelf?colour=red": shelf("aeh", "/shelf?colour=red&size=s", note="3 results"),
        "/shelf?colour=red&size=s": shelf("e", note="1 result"),
        "/shelf?brand=acme": shelf("ab", note=prose("acme")),
    }
    assert variants(routes | ITEMS) == {
        "/shelf?colour=red": ("view", "/shelf"),
        "/shelf?colour=red&size=s": ("view", "/shelf"),
    }


def test_short_items_under_the_title_of_their_list_are_content(variants):
    sidebar = anchors("/alpha", "/beta", "/gamma")
    staff = {f"/staff?id={n}": layout("Staff", f"<p>Room {n}</p>{sidebar}") for n in range(9)}
    assert variants({"/staff": layout("Staff", anchors(*staff) + sidebar), **staff}) == {}


def test_the_form_beside_each_page_is_a_screen_but_a_page_about_adding_is_not(crawl):
    routes = {}
    for name in "abc":
        form = f"<p>Write a review of {name}</p><label>Your view</label><textarea></textarea>"
        routes[f"/{name}"] = article(name, anchors(f"/{name}/reviews/new", f"/{name}/create"))
        routes[f"/{name}/reviews/new"] = layout(name, form)
        routes[f"/{name}/create"] = layout("create", f"<p>Makes an empty {name}.</p>")
    home = layout("Home", anchors("/a", "/b", "/c"))
    found = crawl({"/": home, **routes}, all=True).pages.dropna(subset="variant")
    assert set(map(path_of, found.url)) == {f"/{name}/reviews/new" for name in "abc"}


def test_a_parameter_that_copies_other_pages_copies_one_that_waits(tmp_path):
    copies = [page(f"/{name}?post=1", canonical=f"{ORIGIN}/{name}") for name in "ab"]
    rows = [page("/", "/c", "/d"), page("/a"), page("/b"), *copies]
    rows += [page("/c?post=1"), page("/d?colour=red")]
    pages = sitemeasure.open_feed(write_feed(tmp_path, rows, ended=None)).pages
    originals = dict(zip(map(path_of, pages.url), map(path_of, pages.variant_of), strict=True))
    assert (originals["/c?post=1"], originals["/d?colour=red"]) == ("/c", None)
