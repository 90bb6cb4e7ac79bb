"""Two crawls of a changing blog, and its old URLs on a new site."""

import csv
import json

import pytest

import sitemeasure
from analysis.compare import comparison
from tests.content.sites import anchors, layout, prose
from tests.server import HANG_UP, Reply, redirect, text

NAMES = [f"post-{letter}" for letter in "abcdefghijkl"]


def blog(names=NAMES, *, folder="/2024", extra=None, box="post", sidebar="Welcome"):
    """Posts with a link to the next, and lists that show their beginnings, five to a page."""

    def page(title, main):
        return layout(title, f"{main}<div>{sidebar}</div>")

    routes = {}
    for at, name in enumerate(names):
        following = names[(at + 1) % len(names)]
        body = f"<p>{prose(name)}</p><p>{prose((name, 2))}</p>{(extra or {}).get(name, '')}"
        onward = f'<p>Next: <a href="{folder}/{following}/">{following}</a></p>'
        routes[f"{folder}/{name}/"] = page(name, f'<article class="{box}">{body}</article>{onward}')
    lists = ["/", *(f"/page/{n}/" for n in range(2, (len(names) + 4) // 5 + 1))]
    for at, path in enumerate(lists):
        teasers = "".join(
            f'<section><h2><a href="{folder}/{name}/">{name}</a></h2>{prose(name)[:80]}…</section>'
            for name in names[5 * at : 5 * at + 5]
        )
        pager = f"<p>Page {at + 1} of {len(lists)}</p><nav>{anchors(*lists)}</nav>"
        routes[path] = page(f"News {at + 1}", teasers + pager)
    return routes


def paths(pages):
    return ["/" + page.url.split("/", 3)[3] for page in pages]


@pytest.fixture
def compare(serve, crawl):
    """Crawl one server before and after a change."""

    def run(before, after, old_options=None, **options):
        server = serve(before)
        old = crawl(server, "old", **(old_options or {}))
        server.routes = after
        return sitemeasure.compare(old, crawl(server, "new", **options))

    return run


REVISED = blog(
    ["new-a", "new-b", "new-c", "new-d", "new-e", *NAMES[:3], *NAMES[4:]],
    extra={"post-g": "<p>Update: it has changed.</p>"},
    sidebar="Closed on Monday",
)


@pytest.mark.parametrize("most_read", [3000, 4])
def test_posts_are_named_apart_from_the_lists_that_show_them(compare, monkeypatch, most_read):
    monkeypatch.setattr(comparison, "_MOST_READ", most_read)
    found = compare(blog(), REVISED)
    assert paths(found.added) == [f"/2024/new-{letter}/" for letter in "abcde"]
    assert (paths(found.removed), paths(found.changed)) == (["/2024/post-d/"], ["/2024/post-g/"])
    assert paths(found.lists) == ["/", "/page/2/", "/page/3/", "/page/4/"]
    assert not (found.moved or found.lost or found.unchecked or found.templates or found.has_faults)
    posts = found.types[0]
    assert (posts.before, posts.after, posts.added, posts.removed, posts.changed) == (
        12,
        16,
        5,
        1,
        1,
    )


def test_an_edit_is_quoted_and_new_markup_alone_is_none(compare):
    before = blog(extra={"post-a": "It costs 10 euros", "post-b": "Read this now"})
    after = blog(extra={"post-a": "It costs 12 euros", "post-b": "Read <b>this</b> now"})
    (page,) = compare(before, after).changed
    assert (page.edit.text_removed, page.edit.text_added) == (
        "It costs 10 euros",
        "It costs 12 euros",
    )


def test_clocks_and_rotating_quotations_are_no_edits(compare):
    def visit(turn):
        quotes = [prose(("quote", (at + turn) % 4), 9) for at in range(len(NAMES))]
        extra = {
            name: f"<p>{quotes[at]}</p><p>Now {turn} May 2027, 9:{at:02}</p>"
            for at, name in enumerate(NAMES)
        }
        return blog(extra=extra)

    assert compare(visit(1), visit(2)).changed == []


def test_moves_are_found_with_a_redirect_or_without(compare):
    after = blog(folder="/news") | {"/2024/post-a/": redirect("/news/post-a/", 301)}
    after["/"] += anchors("/2024/post-a/")
    found = compare(blog(), after)
    assert [page.matched_by for page in found.moved] == ["redirect", *["text"] * 11]
    assert all(page.to == page.url.replace("/2024/", "/news/") for page in found.moved)
    assert len(found.redirects()) == 11 and not (found.added or found.removed)


def test_new_markup_and_newly_broken_links_are_named(compare):
    before = blog(extra={"post-a": anchors("/always-dead", "/guide.pdf")})
    after = blog(extra={"post-a": anchors("/always-dead", "/guide.pdf")}, box="card")
    found = compare(before | {"/guide.pdf": text("%PDF-", "application/pdf")}, after)
    assert paths(found.broken_links) == ["/guide.pdf"] and found.has_faults
    assert [template.pages for template in found.templates] == [12]


def test_an_unfinished_crawl_shows_no_deletions_and_no_additions(compare):
    found = compare(blog(), blog(), max_pages=4)
    assert len(found.unchecked) == 11 and not (found.removed or found.lists)


def test_an_unfinished_old_crawl_shows_no_additions(compare):
    assert not compare(blog(), blog(), {"max_pages": 4}).added


@pytest.mark.parametrize("fault", [Reply(status=500), Reply(status=403), HANG_UP])
def test_a_failing_page_and_what_lies_behind_it_are_no_deletions(compare, fault):
    before = blog(extra={"post-a": anchors("/annex")}) | {"/annex": layout("Annex", prose(1))}
    found = compare(before, before | {"/2024/post-a/": fault})
    assert paths(found.unchecked) == ["/2024/post-a/", "/annex"] and not found.removed


MIGRATED = blog(NAMES[:-1], folder="/news") | {
    "/2024/post-a/": redirect("/news/post-a/", 301),
    "/2024/post-b/": redirect("/", 301),
    "/2024/post-c/": redirect("/news/post-d/", 301),
}


def test_a_new_site_is_asked_for_each_old_url(serve, crawl, commands, tmp_path):
    old, new = crawl(blog()), serve(dict(MIGRATED))
    arguments = "compare", old.path, new.origin, "--rate", 0, "--json"
    ran = commands.sitemeasure(*arguments, "--redirects", "map.csv", "-o", "report.html")
    (found,) = json.loads(ran.stdout)
    assert ran.returncode == 3 and (found["kept"], len(found["moved"])) == (3, 1)
    reasons = [page["reason"] for page in found["lost"]]
    assert reasons[:2] == [
        "redirects to the home page",
        f"redirects to other content at {new.origin}/news/post-d/",
    ]
    assert reasons[2:] == ["status 404"] * 9
    rows = list(csv.DictReader((tmp_path / "map.csv").read_text().splitlines()))
    assert [row["new_url"] for row in rows] == [f"{new.origin}/news/{n}/" for n in NAMES[1:-1]]
    assert "11</b> of 15 old URLs lost" in (tmp_path / "report.html").read_text()

    # A second run asks again, and sees the mended site.
    new.routes = blog(folder="/news") | {f"/2024/{n}/": redirect(f"/news/{n}/") for n in NAMES}
    again = sitemeasure.compare(old, new.origin, rate=0, feeds=tmp_path / "feeds")
    assert (len(again.moved), again.lost) == (12, [])


def test_asking_the_same_host_leaves_the_old_feed_alone(serve, crawl, tmp_path):
    server = serve(blog())
    old = crawl(server)
    log = (old.path / "log.jsonl.gz").read_bytes()
    server.routes = blog(NAMES[1:])
    found = sitemeasure.compare(old, server.origin, rate=0, feeds=tmp_path / "feeds")
    assert paths(found.lost) == ["/2024/post-a/"] and found.lost[0].to is None
    assert (old.path / "log.jsonl.gz").read_bytes() == log


def test_a_list_of_urls_in_any_spelling(serve, tmp_path):
    new = serve(MIGRATED | {"/a,b;c?d=1": layout("Odd", prose(1))})
    listed = [
        "https://old.test/2024/post-a/",
        "old.test/2024/post-b/",
        "/2024/post-e/",
        "/a,b;c?d=1",
    ]
    (tmp_path / "old.txt").write_text("\n".join(["url", *listed]))
    found = sitemeasure.compare(tmp_path / "old.txt", new.origin, rate=0, feeds=tmp_path)
    assert (found.kept, [page.url for page in found.moved]) == (1, listed[:1])
    assert [(page.url, page.to, page.matched_by) for page in found.lost] == [
        (listed[1], f"{new.origin}/news/post-b/", "address"),
        (listed[2], f"{new.origin}/news/post-e/", "address"),
    ]


@pytest.mark.parametrize("header", ["new_url,old_url", "To,From"])
def test_a_redirect_map_is_a_list_of_its_old_urls(serve, tmp_path, header):
    (tmp_path / "map.csv").write_text(f"{header}\n/news/post-e/,/2024/post-e/")
    found = sitemeasure.compare(
        tmp_path / "map.csv", serve(MIGRATED).origin, rate=0, feeds=tmp_path
    )
    assert [page.url for page in found.lost] == ["/2024/post-e/"]


def test_old_urls_are_asked_for_as_they_are(serve, crawl, tmp_path):
    odd = ["/a,", "/b,c", "/d;", "/e'", "/f|g"]
    server = serve(
        {"/": anchors(*odd), **{path: layout(path, prose(n)) for n, path in enumerate(odd)}}
    )
    old = crawl(server)
    server.routes = {"/": "Empty"}
    found = sitemeasure.compare(old, server.origin, rate=0, feeds=tmp_path / "feeds")
    assert len(found.lost) == len(odd) and not found.unchecked


def test_a_site_that_is_down_has_lost_nothing(crawl, closed_port, tmp_path):
    with pytest.raises(sitemeasure.SitemeasureError):
        sitemeasure.compare(crawl(blog()), f"http://127.0.0.1:{closed_port}", feeds=tmp_path)


def test_a_link_without_an_answer_is_not_newly_broken(serve, crawl):
    server = serve(blog())
    old = crawl(server, "old")
    server.routes["/2024/post-a/"] = Reply(status=502)
    found = sitemeasure.compare(old, crawl(server, "new"))
    assert paths(found.unchecked) == ["/2024/post-a/"] and not found.has_faults


@pytest.mark.parametrize("option", ["--redirects=old.csv", "-o=old.csv/report.html"])
def test_a_bad_output_file_shows_before_any_request(serve, commands, tmp_path, option):
    (tmp_path / "old.csv").write_text("/a")
    server = serve(blog())
    assert commands.sitemeasure("compare", "old.csv", server.origin, option).returncode in {1, 2}
    assert not server.requests and (tmp_path / "old.csv").read_text() == "/a"


def test_a_sites_text_stays_text(serve, crawl, commands, tmp_path):
    server = serve(blog())
    old = crawl(server, "old")
    hostile = layout("=1+1 &lt;script&gt;\x1b[2J", prose(1))
    server.routes = blog(extra={"post-a": anchors("/x")}) | {"/x": hostile}
    new = crawl(server, "new")
    ran = commands.sitemeasure("compare", old.path, new.path, "--csv", "-o", "report.html")
    assert ran.returncode == 0 and ",'=1+1 <script>" in ran.stdout and "\x1b" not in ran.stdout
    assert "<script>" not in (tmp_path / "report.html").read_text()


@pytest.mark.parametrize(
    ("old", "new", "options", "cause"),
    [
        ("nothing", "feeds", {}, "no feed and no list"),
        ("feeds", "elsewhere/site", {}, "no folder"),
        ("feeds", "feeds", {"rate": 0}, "takes no rate"),
    ],
)
def test_bad_arguments_are_named(crawl, tmp_path, monkeypatch, old, new, options, cause):
    crawl({"/": "Hello"})
    monkeypatch.chdir(tmp_path)
    with pytest.raises(sitemeasure.SitemeasureError, match=cause):
        sitemeasure.compare(old, new, **options)
