import base64
import gzip
import socket

import pytest

from sitemeasure.credentials import Credentials
from sitemeasure.options import CrawlOptions
from sitemeasure.start import Start
from tests.server import Reply, links, redirect, sitemap, text

BASIC = base64.b64encode(b"ann:s3cret").decode()


def assert_no_secret(crawled):
    for file in crawled.feed.path.iterdir():
        content = gzip.decompress(file.read_bytes()) if file.suffix == ".gz" else file.read_bytes()
        assert b"s3cret" not in content and BASIC.encode() not in content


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
    assert_no_secret(crawled)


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
    assert credentials.may_go_to("https://www.site.test/") and not credentials.may_go_to(url)


def test_a_cookie_makes_it_contact_no_other_host(serve, crawl, monkeypatch):
    looked_up, look_up = set(), socket.getaddrinfo
    server = serve({"/": Reply(links("p"), headers={"Set-Cookie": "a=1; Domain=test"}), "/p": "p"})
    monkeypatch.setattr(socket, "getaddrinfo", lambda *to: looked_up.add(to[0]) or look_up(*to))
    monkeypatch.setattr(socket.socket, "listen", lambda *_: pytest.fail("opened a port"))
    assert crawl(server).pages == {"/", "/p"}
    assert looked_up == {"127.0.0.1"}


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
    assert "private address" in crawled.state.sitemaps[private].reason
    assert private not in proxy.paths and "/listed" in crawled.rows


@pytest.mark.parametrize(
    "options", [{"auth": "ann:s3cret"}, {"header": "X-Api-Key: s3cret"}, {"cookie": "id=s3cret"}]
)
def test_a_secret_that_the_server_echoes_is_in_no_file(serve, crawl, options):
    def echo(request):
        sent = " ".join(request.headers.values())
        return Reply(f"<title>{sent}</title>{links('/p')}", headers={"X-Echo": sent})

    crawled = crawl(serve({"/": echo, "/p": echo}), **options)
    assert crawled.pages == {"/", "/p"}
    assert_no_secret(crawled)


def test_a_token_in_the_start_opens_every_page_and_is_in_no_file(serve, crawl):
    routes = {"/": links("a?token=s3cret", "b"), "/a": "a", "/b": "b"}
    server = serve({f"{path}?token=s3cret": page for path, page in routes.items()})
    crawled = crawl(server, "/?token=s3cret")
    assert crawled.pages == set(routes)
    assert_no_secret(crawled)


def test_no_message_quotes_a_password(serve, commands):
    (commands.folder / "urls.txt").write_text("http://ann:s3cret@other.test/a")
    for arguments in ([serve({"/": "home"}).origin, "--urls=urls.txt"], ["http://ann:s3cret@["]):
        refused = commands.sitemeasure("crawl", *arguments, "--rate=0")
        assert refused.returncode == 2 and "s3cret" not in refused.stderr


def test_a_redirect_down_to_http_gets_no_password(serve, crawl, authority):
    plain = serve({"/": "home"})
    secure = serve({"/": redirect(plain.origin)}, tls=authority[0])
    crawled = crawl(f"127.0.0.1:{secure.port}", auth="ann:s3cret", ca_file=authority[1])
    assert "plain http" in crawled.error and not plain.requests


def test_a_cookie_is_sent_as_given_with_every_request(serve, crawl):
    home = Reply(links("p"), headers={"Set-Cookie": "other=1"})
    server = serve({"/": home, "/p": "page"})
    crawl(server, cookie="consent=a=b&c=d e")
    assert {seen.headers["Cookie"] for seen in server.requests} == {"consent=a=b&c=d e"}


@pytest.mark.parametrize(("no_proxy", "is_direct"), [("127.0.0.0/8", True), ("10.0.0.0/8", False)])
def test_no_proxy_takes_a_network(serve, crawl, monkeypatch, no_proxy, is_direct):
    server = serve({"/": "home"})
    proxy = serve({f"{server.origin}/": "home"})
    monkeypatch.setenv("http_proxy", proxy.origin)
    monkeypatch.setenv("no_proxy", no_proxy)
    assert crawl(server).pages == {"/"}
    assert (bool(server.requests), bool(proxy.requests)) == (is_direct, not is_direct)
