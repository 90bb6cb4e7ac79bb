import base64
import gzip
import socket

import pytest

from sitemeasure.crawling.credentials import Credentials
from sitemeasure.crawling.start import Start
from sitemeasure.options import CrawlOptions
from tests.server import Reply, links, redirect, sitemap, text

BASIC = base64.b64encode(b"ann:s3cret").decode()


@pytest.mark.parametrize(
    ("option", "value", "name", "sent"),
    [
        ("auth", "ann:s3cret", "Authorization", f"Basic {BASIC}"),
        ("userinfo", "ann:s3cret@", "Authorization", f"Basic {BASIC}"),
        ("header", "X-One: 1\nX-Token: s3cret", "X-Token", "s3cret"),
        ("cookie", "session=s3cret", "Cookie", "session=s3cret"),
    ],
)
def test_credentials_go_to_the_site_alone_and_into_no_feed(serve, crawl, option, value, name, sent):
    def guarded(request):
        page = Reply(
            links("p"), headers={"Set-Cookie": "session=s3cret"} if option == "cookie" else {}
        )
        return page if request.headers[name] == sent else Reply(status=401)

    other = serve({"/rules": text("")})
    server = serve({"/": guarded, "/p": guarded, "/robots.txt": redirect(f"{other.origin}/rules")})
    if option == "userinfo":
        crawled = crawl(server.origin.replace("//", f"//{value}"))
    else:
        crawled = crawl(server, **{option: value})
    assert crawled.pages == {"/", "/p"}
    assert [seen.headers[name] for seen in other.requests] == [None]
    for file in crawled.feed.path.iterdir():
        content = gzip.decompress(file.read_bytes()) if file.suffix == ".gz" else file.read_bytes()
        assert b"s3cret" not in content and BASIC.encode() not in content


def test_credentials_are_not_sent_over_http_unless_that_was_asked_for(serve, crawl, hosts):
    server = serve({"/": "home"})
    hosts["site.test"] = server.port
    assert "plain http" in crawl("site.test", auth="ann:s3cret").error
    assert not any(seen.headers["Authorization"] for seen in server.requests)
    assert crawl("http://site.test", auth="ann:s3cret").pages == {"/"}


@pytest.mark.parametrize(
    "url", ["https://site.test.other.test/", "https://a.site.test/", "https://site.test:8443/"]
)
def test_a_similar_host_gets_no_credentials(url):
    credentials = Credentials(Start.parse("site.test"), CrawlOptions("site.test", auth="a:b"))
    assert credentials.headers_for("https://www.site.test/") and not credentials.headers_for(url)


def test_a_cookie_makes_it_contact_no_other_host(serve, crawl, monkeypatch):
    contacted, connect = set(), socket.socket.connect
    monkeypatch.setattr(socket.socket, "connect", lambda s, to: contacted.add(to) or connect(s, to))
    server = serve({"/": Reply(links("p"), headers={"Set-Cookie": "a=1; Domain=test"}), "/p": "p"})
    monkeypatch.setattr(socket.socket, "listen", lambda *_: pytest.fail("opened a port"))
    assert crawl(server).pages == {"/", "/p"}
    assert contacted == {("127.0.0.1", server.port)}


def test_a_proxy_carries_the_requests(serve, crawl):
    proxy = serve({"http://public.test/": links("p"), "http://public.test/p": "page"})
    crawled = crawl("http://public.test", proxy=proxy.origin.replace("//", "//ann:s3cret@"))
    assert crawled.pages == {"/", "/p"}
    assert proxy.requests[0].headers["Proxy-Authorization"] == f"Basic {BASIC}"
    assert "s3cret" not in (crawled.feed.path / "manifest.json").read_text()


@pytest.mark.parametrize("host", ["127.0.0.1", "intranet.test"])
def test_a_public_site_cannot_lead_to_a_private_address(serve, crawl, hosts, host):
    hosts["intranet.test"] = None
    private = f"http://{host}:{serve({}).port}/secret"
    proxy = serve(
        {"http://public.test/": "home", "http://public.test/robots.txt": redirect(private)}
    )
    assert "private address" in crawl("http://public.test", proxy=proxy.origin).error

    proxy.routes["http://public.test/robots.txt"] = text(
        f"Sitemap: {private}\nSitemap: http://cdn.test/map"
    )
    proxy.routes["http://cdn.test/map"] = sitemap("http://public.test/listed")
    crawled = crawl("http://public.test", proxy=proxy.origin)
    assert "private address" in crawled.state.sitemaps[0].reason
    assert private not in proxy.paths and "/listed" in crawled.rows
