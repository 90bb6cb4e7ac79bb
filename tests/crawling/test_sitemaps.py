import gzip

import pytest

from analysis.feed.graph import UNREACHED, LinkGraph
from analysis.feed.records import Outcome
from analysis.web import sitemaps
from analysis.web.sitemaps import parse_sitemap
from tests.server import Reply, links, redirect, sitemap, text

URL = "http://site.test/a?b=1&c=2"
ESCAPED = URL.replace("&", "&amp;")


def test_sitemaps_add_orphans_and_their_stale_entries_are_no_pages(serve, crawl):
    server = serve(
        {
            "/": links("linked"),
            "/linked": "1",
            "/orphan": links("child"),
            "/child": "2",
            "/usual": "3",
        }
    )
    origin = server.origin
    listed = sitemap(
        f"{origin}/linked", f"{origin}/orphan", f"{origin}/stale", "http://other.test/"
    )
    server.routes |= {
        "/robots.txt": text(f"Sitemap: {origin}/index\nSitemap: /missing"),
        "/index": redirect("/index.xml"),
        "/index.xml": sitemap(f"{origin}/part.xml.gz", f"{origin}/index", tag="sitemap"),
        "/part.xml.gz": text(gzip.compress(listed.body.encode()), "application/gzip"),
        "/sitemap.xml": sitemap(f"{origin}/usual"),
    }
    crawled = crawl(server)
    assert crawled.feed.complete and crawled.paths(Outcome.BROKEN) == {"/stale"}
    graph = LinkGraph.of(crawled.state)
    unreached = graph.is_page & (graph.click_depths() == UNREACHED)
    orphans = {
        url.removeprefix(origin)
        for url, lost in zip(crawled.state.urls, unreached, strict=True)
        if lost
    }
    assert orphans == {"/orphan", "/child", "/usual"}


@pytest.mark.parametrize(
    "body",
    [
        f"\ufeff\n <?xml version='1.0'?><urlset><url><loc>\n {ESCAPED} </loc></url></urlset>",
        f"<urlset><url><loc>{URL}</loc></url></urlset>",
        f"<urlset><url><loc><![CDATA[{URL}]]></loc></url></urlset>",
        f"Warning: deprecated call\n<urlset><url><loc>{ESCAPED}</loc></url><url><lo",
        f"<s:urlset xmlns:s='s' xmlns:i='i'><s:url><s:loc>{ESCAPED}</s:loc>"
        "<i:image><i:loc>http://site.test/i.png</i:loc></i:image></s:url></s:urlset>",
        f"{URL}\r\n\r\n",
        f"<urlset><x>a&nbsp;b\x0b</x><url><loc>{ESCAPED}</loc></url></urlset>",
        f"<!-- an <urlset> follows --><urlset><url><loc>{ESCAPED}</loc></url></urlset>",
        f"<rss><channel><link>http://site.test/</link><item><link>{ESCAPED}</link></item></channel></rss>",
        f"<feed xmlns='a'><entry><link rel='me' href='x'/><link href='{ESCAPED}'/></entry></feed>",
    ],
)
def test_sitemaps_are_read_as_servers_send_them(body):
    assert parse_sitemap(body.encode()) == ([URL], [])


def test_a_sitemap_cannot_read_local_files(tmp_path):
    (tmp_path / "secret").write_text("hidden")
    entity = f"<!DOCTYPE x [<!ENTITY e SYSTEM '{(tmp_path / 'secret').as_uri()}'>]>"
    entries, _ = parse_sitemap(f"{entity}<urlset><url><loc>/a&e;</loc></url></urlset>".encode())
    assert entries == ["/a&e;"]


def test_a_bad_sitemap_is_recorded_and_the_crawl_goes_on(serve, crawl, monkeypatch):
    monkeypatch.setattr(sitemaps, "MAX_BYTES", 1000)
    other = serve({})
    routes = {
        "/html": "<html>hello",
        "/empty": "",
        "/error": Reply(status=500),
        "/bomb": text(gzip.compress(b" " * 9999)),
        f"{other.origin}/map": None,
    }
    named = "".join(f"Sitemap: {path}\n" for path in [*routes, "/nest/x"])

    def nest(request):
        return sitemap(request.path + "x", tag="sitemap") if "nest" in request.path else None

    crawled = crawl(serve({**routes, "/": "home", "/robots.txt": text(named), "*": nest}))
    assert crawled.feed.complete and crawled.pages == {"/"} and not other.requests
    assert [record.reason for record in crawled.state.sitemaps.values() if record.reason] == [
        "no sitemap",
        "no sitemap",
        "status 500",
        "body over the limit of 1,000 bytes",
        "on another host than this private site",
        "status 404",
        "nested past the limit of 5 indexes",
    ]


def test_a_warning_before_the_xml_loses_nothing():
    body = b"<br><b>Notice</b>: x<?xml version='1.0'?><urlset><url><loc>/a</loc></url></urlset>"
    assert parse_sitemap(body) == (["/a"], [])


@pytest.mark.parametrize("encoding", ["ISO-8859-1", "UTF-16", "UTF-8"])
def test_a_sitemap_is_read_in_the_encoding_that_it_declares(encoding):
    xml = f"<?xml version='1.0' encoding='{encoding}'?><urlset><url><loc>/é</loc></url></urlset>"
    assert parse_sitemap(xml.encode(encoding)) == (["/é"], [])
