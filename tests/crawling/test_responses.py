import gzip
import itertools
import time
import zlib

import brotli
import pytest
from warcio.archiveiterator import ArchiveIterator

from analysis.feed.records import Outcome
from analysis.web.responses import XHTML
from tests.server import HANG_UP, Reply, links, redirect, text

GZIP = {"Content-Encoding": "gzip"}


def test_each_redirect_is_a_row_and_its_link_counts_for_the_page(serve, crawl):
    routes = {
        "/": links("old", "p", "away"),
        "/old": redirect("older", 301),
        "/older": redirect("p#x"),
        "/p": "page",
        "/away": redirect("http://other.test/"),
    }
    server = serve(routes)
    crawled = crawl(server)
    assert crawled.paths(Outcome.REDIRECT) == {"/old", "/older", "/away"}
    assert crawled.rows["/old"].redirect.target == f"{server.origin}/older"
    assert (crawled.pages, crawled.internal_links) == ({"/", "/p"}, 2)
    assert server.paths.count("/p") == 1


def test_redirect_loops_and_endless_chains_end(serve, crawl):
    routes = {
        "/": links("a", "self", "r/0"),
        "/a": redirect("b"),
        "/b": redirect("a"),
        "/self": redirect("self"),
        "*": lambda request: (
            redirect(str(int(request.path[3:]) + 1)) if request.path.startswith("/r/") else None
        ),
    }
    crawled = crawl(serve(routes))
    assert crawled.feed.complete and crawled.pages == {"/"}
    assert {"/a", "/b", "/self", "/r/20"} <= crawled.paths(Outcome.REDIRECT)
    assert crawled.rows["/r/21"].reason == "behind more than 20 redirects"


@pytest.mark.parametrize("start", ["/", "/p"])
@pytest.mark.parametrize("by_way_of", ["/p", "/gate"])
def test_a_page_behind_a_cookie_is_one_page(serve, crawl, start, by_way_of):
    welcome = redirect("/p", Set_Cookie="seen=1")
    first_answer = welcome if by_way_of == "/p" else redirect("/gate")

    def page(request):
        return links("/") if request.headers["Cookie"] == "seen=1" else first_answer

    crawled = crawl(serve({"/": links("p"), "/p": page, "/gate": welcome}), start)
    assert (crawled.pages, crawled.internal_links) == ({"/", "/p"}, 2)


def test_a_location_in_raw_utf8_is_followed(serve, crawl):
    routes = {"/": links("r"), "/r": redirect("/é".encode().decode("latin-1")), "/%C3%A9": "page"}
    assert crawl(serve(routes)).pages == {"/", "/%C3%A9"}


def test_every_failure_has_a_row_with_its_reason(serve, crawl):
    routes = {
        "/500": Reply(status=500),
        "/slow": lambda _: time.sleep(1),
        "/hang-up": HANG_UP,
        "/short": Reply("<p>half", headers={"Content-Length": "999"}),
        "/endless": lambda _: Reply(itertools.repeat(b"<p>" * 9999)),
        "/bomb": Reply(gzip.compress(b" " * 2**24), headers=GZIP),
        "/cut": Reply(gzip.compress(b"<p>text" * 99)[:-9], headers=GZIP),
        "/garbage": Reply("<p>plain", headers=GZIP),
        "/nowhere": Reply(status=302),
    }
    long = "/" + "x" * 5000
    routes["/"] = links(*routes, "/404", long)
    crawled = crawl(serve(routes), DOWNLOAD_TIMEOUT=0.5, DOWNLOAD_MAXSIZE=10**6)
    assert crawled.feed.complete
    assert {path: (row.outcome, row.reason) for path, row in crawled.rows.items()} == {
        "/": (Outcome.PAGE, None),
        "/404": (Outcome.BROKEN, "status 404"),
        "/500": (Outcome.BROKEN, "status 500"),
        "/nowhere": (Outcome.BROKEN, "status 302"),
        "/slow": (Outcome.FAILED, "timeout after 0.5 s"),
        "/hang-up": (Outcome.FAILED, "connection lost"),
        "/short": (Outcome.FAILED, "body is cut off"),
        "/endless": (Outcome.FAILED, "body over the limit of 1,000,000 bytes"),
        "/bomb": (Outcome.FAILED, "body over the limit of 1,000,000 bytes"),
        "/cut": (Outcome.FAILED, "compressed body is cut off"),
        "/garbage": (Outcome.FAILED, "compressed body is damaged"),
        long: (Outcome.LEFT_OUT, "URL over the limit of 4,096 characters"),
    }


@pytest.mark.parametrize("fault", [Reply(status=500), Reply(status=502), HANG_UP])
def test_a_passing_fault_loses_no_page(serve, crawl, fault):
    answers = iter([fault, fault])
    assert "/p" in crawl(serve({"/": links("p"), "/p": lambda _: next(answers, "page")})).pages


def test_the_type_decides_what_is_a_page_and_not_the_name(serve, crawl):
    routes = {
        "/x.html": lambda _: Reply(
            itertools.repeat(b"%PDF-" * 999), content_type="application/pdf"
        ),
        "/mislabelled.html": Reply(b"%PDF-1.7"),
        "/untyped.zip": lambda _: Reply(itertools.repeat(b"PK\3\4" * 999), content_type=None),
        "/empty": Reply(status=204),
        "/untyped": Reply("\n<!DOCTYPE html><p>page", content_type=None),
        "/x.pdf": text("<p>page", "TEXT/HTML;charset=utf-8"),
        "/xhtml": text("<html/>", "application/xhtml+xml"),
        "/long-header": Reply("page", headers={"Content-Security-Policy": "x" * 20_000}),
    }
    crawled = crawl(serve({"/": links(*routes), **routes}))
    assert crawled.pages == {"/", "/untyped", "/x.pdf", "/xhtml", "/long-header"}
    assert crawled.paths(Outcome.FILE) == {"/x.html", "/mislabelled.html", "/untyped.zip", "/empty"}


def test_a_compressed_page_becomes_a_warc_record_whose_headers_fit_its_body(serve, crawl):
    body = "<p>café</p>".encode() * 500
    packed = gzip.compress(body[:99]) + gzip.compress(body[99:])
    server = serve({"/": links("p"), "/p": Reply(packed, headers={**GZIP, "ETag": "7"})})
    crawled = crawl(server)
    with crawled.feed.warc_path.open("rb") as warc:
        warc.seek(crawled.rows["/p"].warc_offset)
        record = next(ArchiveIterator(warc, check_digests="raise"))
        assert record.raw_stream.read() == body
    assert record.digest_checker.passed
    assert record.rec_headers["WARC-Target-URI"] == f"{server.origin}/p"
    headers = record.http_headers
    assert (headers["Content-Length"], headers["Content-Encoding"]) == (str(len(body)), None)
    assert headers["ETag"] == "7"


def test_a_script_shell_is_named(serve, commands):
    shell = "<div id=app></div><noscript>Enable JavaScript</noscript><script src=app.js></script>"
    said = commands.scrapy(domain=serve({"*": shell}).origin, render="never").stdout
    assert "at least 1 content page" in said and "built by JavaScript" in said


def raw(head, body=b"<a href=/next>page</a>"):
    def send(request):
        request.wfile.write(
            b"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\n%b\r\n\r\n%b" % (head, body)
        )
        request.wfile.flush()
        return HANG_UP

    return send


@pytest.mark.parametrize(
    "reply",
    [
        raw(b"Cache Control: no-cache\r\nContent-Length: 22"),
        raw(b"Content-Length: 22\r\nContent-Length: 22"),
        raw(
            b"Content-Length: 5\r\nTransfer-Encoding: chunked", b"e\r\n<a href=/next>\r\n0\r\n\r\n"
        ),
        raw(b"".join(b"X-%d: y\r\n" % number for number in range(140)) + b"Content-Length: 22"),
        raw(b"Content-Length: 14", b"<a href=/next><!-- from the cache -->"),
        raw(b"X-Folded: a\r\n b\r\nX-Latin: \xe9\r\nContent-Length: 22"),
        raw(b"Content-Encoding: br", brotli.compress(b"<a href=/next>")),
        raw(b"Content-Encoding: deflate", zlib.compress(b"<a href=/next>", wbits=-15)),
        raw(b"Connection: close", b"<a href=/next><meta"),
        Reply("<html><script src='a.js'/><title/><a href='/next'/></html>", content_type=XHTML),
        Reply("<link rel=next href=/next>"),
        Reply("<link rel=alternate hreflang=de href=/next>"),
        Reply("Moved", headers={"Refresh": "0; url=/next"}),
        Reply("List", headers={"Link": '</next>; rel="next"'}),
    ],
)
def test_what_a_browser_reads_is_read(serve, crawl, reply):
    crawled = crawl(serve({"/": links("p"), "/p": reply, "/next": "next"}))
    assert crawled.pages == {"/", "/p", "/next"}


def test_every_page_is_as_a_new_visitor_sees_it(serve, crawl):
    def page(request):
        return (
            "Mobile"
            if request.headers["Cookie"]
            else links(request.path + "x") * (len(request.path) < 5)
        )

    routes = {"/": links("mobile", "p"), "/mobile": redirect("/p", Set_Cookie="mobile=1")}
    crawled = crawl(serve(routes | dict.fromkeys(["/p", "/px", "/pxx", "/pxxx"], page)))
    assert crawled.pages == {"/", "/p", "/px", "/pxx", "/pxxx"}


def test_a_limit_of_0_is_none(serve, crawl):
    long = "/" + "x" * 5000
    server = serve({"/": links(long), long: Reply(gzip.compress(b"<p>"), headers=GZIP)})
    assert crawl(server, URLLENGTH_LIMIT=0, DOWNLOAD_MAXSIZE=0).pages == {"/", long}


def test_a_huge_base_makes_no_huge_log(serve, crawl):
    page = f"<base href=/{'b' * 100_000}/>" + links(*range(3000), "/p")
    crawled = crawl(serve({"/": page, "/p": "page"}))
    log = gzip.decompress(crawled.feed.log_path.read_bytes())
    assert crawled.pages == {"/", "/p"} and len(log) < 5 * len(page)
