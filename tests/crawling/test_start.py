import ssl

import pytest
import trustme

from analysis.errors import UsageError
from analysis.feed.records import Outcome
from tests.server import Reply, links, redirect, text

SITE = {"/": links("p"), "/p": "page"}
LOG_IN = "<title>Sign in</title><input type=password>" + links("/forgot-password")


@pytest.mark.parametrize("domain", ["site.test", "HTTPS://Site.test/", " site.test/#top "])
def test_a_bare_host_is_crawled_over_tls(serve, crawl, hosts, authority, domain):
    tls, ca_file = authority
    hosts["site.test"] = serve(SITE, tls=tls).port
    crawled = crawl(domain, ca_file=ca_file)
    assert crawled.state.urls == ["https://site.test/", "https://site.test/p"]
    assert crawled.feed.path.name == crawled.feed.site == "site.test"


def test_a_bare_host_without_tls_is_crawled_over_http(serve, crawl):
    assert crawl(f"127.0.0.1:{serve(SITE).port}").pages == {"/", "/p"}


def test_a_redirect_to_www_and_https_is_adopted(serve, crawl, hosts, authority):
    tls, ca_file = authority
    routes = {"/": links("http://site.test/p", "https://www.site.test/p"), "/p": "page"}
    hosts["www.site.test"] = serve(routes, tls=tls).port
    hosts["site.test"] = serve({"*": lambda r: redirect(f"https://www.site.test{r.path}")}).port
    crawled = crawl("http://site.test", ca_file=ca_file)
    assert crawled.state.urls == ["https://www.site.test/", "https://www.site.test/p"]
    assert crawled.internal_links == 2
    assert crawl("www.site.test", ca_file=ca_file).result.was_complete


def test_a_redirect_within_the_site_is_recorded(serve, crawl):
    server = serve({"/": redirect("/en/"), "/en/": links("/", "/de/"), "/de/": "Seite"})
    crawled = crawl(server)
    assert (crawled.pages, crawled.paths(Outcome.REDIRECT)) == ({"/en/", "/de/"}, {"/"})
    assert server.paths.count("/en/") == 1


def test_a_redirect_to_another_site_names_it_and_fetches_nothing_there(serve, crawl, tmp_path):
    other = serve(SITE)
    crawled = crawl(serve({"/": redirect(f"{other.origin}/p")}))
    assert crawled.error.endswith(f"ask for {other.origin}/p")
    assert not other.requests and not list((tmp_path / "feeds").iterdir())


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        (Reply(status=401), "credentials"),
        (None, "status 404"),
        (text("{}", "application/json"), "application/json"),
        (redirect("/"), "redirects without end"),
        (redirect("/login?next=/"), "behind a log-in"),
        (LOG_IN, "behind a log-in"),
        (redirect("http://sso.other.test/authorize"), "log-in at sso.other.test"),
        (Reply(status=403, headers={"cf-mitigated": "challenge"}), "blocked by Cloudflare"),
        ("<title>Just a moment...</title><script></script>", "blocked by a firewall"),
        ("<meta http-equiv=refresh content='0;http://other.test/'>", "ask for http://other.test/"),
    ],
)
def test_a_start_that_is_no_page_is_an_error(serve, crawl, reply, cause):
    crawled = crawl(serve({"/": reply, "/login?next=/": LOG_IN + links(*"abcdef")}))
    assert cause in crawled.error and crawled.feed is None


def test_an_untrusted_certificate_is_an_error_and_no_reason_to_try_http(
    serve, crawl, hosts, authority
):
    server = serve(SITE, tls=authority[0])
    hosts["site.test"] = server.port
    assert "bad certificate" in crawl("site.test").error
    assert not server.requests


def test_an_unknown_host_is_an_error(crawl):
    assert "host name not found" in crawl("nowhere.test").error


@pytest.mark.parametrize("domain", ["ftp://site.test/", "file:///etc/", "two words", "http://"])
def test_only_web_addresses_are_taken(crawl, domain):
    with pytest.raises(UsageError, match="is no web address"):
        crawl(domain)


def test_a_home_page_with_a_log_in_box_is_a_page(serve, crawl):
    assert crawl(serve({**SITE, "/": "<input type=password>" + links("p")})).pages == set(SITE)


@pytest.mark.parametrize(
    ("asked", "end", "folder"),
    [("/jobs/", "/jobs", "/jobs/"), ("/jobs", "/jobs/", "/jobs/"), ("/old/", "/jobs/", "/jobs/")],
)
def test_a_start_is_judged_by_where_its_redirects_end(serve, crawl, asked, end, folder):
    server = serve({asked: redirect(end), end: links("/jobs/1", "/"), "/jobs/1": "1", "/": "home"})
    for _ in range(2):  # the second run resumes
        crawled = crawl(server, asked, max_pages=1 if not server.requests else None)
    assert crawled.pages == {end, "/jobs/1"} and crawled.feed.site.endswith(folder)


def test_a_missing_intermediate_certificate_is_named(serve, crawl, tmp_path):
    root, tls = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    leaf = root.create_child_ca().issue_cert("127.0.0.1")
    (tmp_path / "leaf.pem").write_bytes(
        leaf.private_key_pem.bytes() + leaf.cert_chain_pems[0].bytes()
    )
    tls.load_cert_chain(tmp_path / "leaf.pem")
    root.cert_pem.write_to_path(tmp_path / "ca.pem")
    assert (
        "intermediate certificate" in crawl(serve(SITE, tls=tls), ca_file=tmp_path / "ca.pem").error
    )


def test_tls_with_only_rsa_key_exchange_works(serve, crawl, tmp_path):
    ca, tls = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    ca.issue_cert("127.0.0.1", key_type=trustme.KeyType.RSA).configure_cert(tls)
    ca.cert_pem.write_to_path(tmp_path / "ca.pem")
    tls.maximum_version = ssl.TLSVersion.TLSv1_2
    tls.set_ciphers("AES128-GCM-SHA256")
    assert crawl(serve(SITE, tls=tls), ca_file=tmp_path / "ca.pem").pages == set(SITE)
