"""The browser keeps the crawl's promises, whatever a page's scripts try."""

import re
import signal
import socket
import time
from contextlib import suppress

import psutil
import pytest

from analysis.feed.warc import read_page
from analysis.size.verdict import feed_size
from sitemeasure.middlewares import addresses
from tests.browser.sites import PROSE, app, growing_list, views
from tests.server import Gate, Reply, links, text


def running(source, body=""):
    return f"{PROSE}{body}<script>{source}</script>"


def test_a_page_changes_nothing_and_is_no_visitor(serve, crawl):
    body = """<img src=/i.png><video src=/v.mp4 autoplay></video><link rel=prefetch href=/next.js>
    <style>@font-face {font-family: f; src: url(/f.woff2)} p {font-family: f}</style>
    <form id=f action=/sent><button onclick="fetch('/pressed')">Load more</button></form>
    <button onclick="fetch('/pressed')">Buy more</button><script src=/matomo.js></script>"""
    source = """fetch("/data"); fetch("/private/data"); fetch("/cart?action=delete&id=3");
    for (const method of ["POST", "PUT", "DELETE"]) fetch("/save", {method});
    for (const query of ["{ posts }", "mutation { wipe }"])
        fetch("/graphql?" + query.length, {method: "POST", body: JSON.stringify({query})});
    navigator.sendBeacon("/beacon"); f.submit(); f.requestSubmit(); open("/popup"); alert(1);
    new WebSocket("ws://" + location.host + "/socket"); new EventSource("/events");
    navigator.serviceWorker.register("/worker.js");
    Object.assign(document.createElement("a"), {href: "/file", download: "f"}).click();"""
    robots = text("User-agent: *\nDisallow: /private/")
    server = serve({"/": running(source, body), "/robots.txt": robots})
    server.RequestHandlerClass = type(
        "AnyMethod",
        (server.RequestHandlerClass,),
        dict.fromkeys(["do_POST", "do_PUT", "do_DELETE"], refuse_after_noting),
    )
    assert crawl(server).rows["/"].scripts_added
    probes = {path for path in server.paths if len(path) == 22}
    assert set(server.paths) - probes == {"/", "/robots.txt", "/sitemap.xml", "/data", "/graphql?9"}


def refuse_after_noting(request):
    request.rfile.read(int(request.headers["Content-Length"] or 0))
    request.do_GET()


def test_the_browser_has_no_network_of_its_own(serve, crawl):
    with socket.create_server(("127.0.0.1", 0)) as other:
        place = f"127.0.0.1:{other.getsockname()[1]}"
        source = f"new WebSocket('ws://{place}/'); new Worker('/w.js'); fetch('/slow')"
        worker = text(f"new WebSocket('ws://{place}/')", "text/javascript")
        page = running(source, f"<link rel=preconnect href=//{place}><iframe src=//{place}>")
        slow = lambda _: time.sleep(0.3)  # noqa: E731
        crawled = crawl(
            serve(
                {"/": page.replace("<script", "</iframe><script"), "/w.js": worker, "/slow": slow}
            )
        )
        assert crawled.rows["/"].scripts_added
        other.setblocking(False)
        with pytest.raises(BlockingIOError):
            other.accept()


def test_credentials_go_to_the_site_alone_and_stay_out_of_the_feed(serve, crawl):
    other = serve({"/lib.js": text("", "text/javascript")})
    echo = "fetch('/me').then(r => r.text()).then(me => app.append('Signed in as ' + me))"
    page = f"<div id=app></div><script src={other.origin}/lib.js></script><script>{echo}</script>"
    server = serve({"/": page, "/me": lambda request: text(request.headers["X-Key"])})
    crawled = crawl(server, header="X-Key: s3cret-key-1", cookie="id=s3cret-id-2")
    assert all(request.headers["Cookie"] == "id=s3cret-id-2" for request in server.requests)
    assert other.paths == ["/lib.js"] and "s3cret" not in str(other.requests[0].headers)
    with crawled.feed.open_warc() as warc:
        assert b"Signed in as REDACTED" in read_page(warc, crawled.rows["/"])[0]


def test_a_public_site_reaches_no_private_address(serve, crawl, hosts, monkeypatch):
    inner = serve({"*": "secret"})
    source = f"fetch('{inner.origin}/direct'); fetch('/hop')"
    hop = Reply(status=302, headers={"Location": f"{inner.origin}/redirected"})
    server = serve({"/": running(source), "/hop": hop})
    hosts["site.test"] = server.port

    async def is_private(_):
        return False

    monkeypatch.setattr(addresses.AddressMiddleware, "site_is_private", is_private)
    assert crawl("http://site.test/").rows["/"].scripts_added
    assert "/hop" in server.paths and not inner.paths


def test_each_page_is_opened_as_by_a_new_visitor(serve, crawl):
    source = """app.innerHTML = localStorage.seen || document.cookie ? "<a href=/again>" : "Hi";
    localStorage.seen = document.cookie = "seen=1" """
    pages = {
        f"/{n or ''}": f"<div id=app></div>{links(f'/{n + 1}')}<script>{source}</script>"
        for n in range(4)
    }
    assert "/again" not in crawl(serve(pages)).rows


def test_the_rate_holds_for_further_parts_of_a_list(serve, crawl):
    server = serve(growing_list("<button id=b>Load more</button>", "b.onclick = more"))
    crawl(server, rate=4, max_pages=1)
    times = [request.time for request in server.requests if request.path.startswith("/more")]
    assert len(times) == 3 and times[-1] - times[0] > 0.4


@pytest.mark.parametrize(
    ("source", "reason"),
    [
        ("for (;;);", "took over"),
        ("for (let n = 0; n < 1100; n++) fetch('/logout?' + n)", "requests|took over"),
        ("for (const all = []; ; ) all.push(Array(1e6).fill(0.5))", "crashed|took over"),
    ],
    ids=["hangs", "floods", "crashes"],
)
def test_a_bad_page_costs_that_page_only(serve, crawl, source, reason):
    routes = app(views()) | {"/wa": f"<div id=app></div><script>{source}</script>"}
    crawled = crawl(serve(routes), RENDER_TIMEOUT=8)
    assert crawled.pages == set(views())
    assert {path for path, row in crawled.rows.items() if row.script_fault} == {"/wa"}
    assert re.search(reason, feed_size(crawled.feed).reason)


def test_an_app_whose_script_is_forbidden_is_not_called_exact(serve, crawl):
    server = serve(app(views()) | {"/robots.txt": text("User-agent: *\nDisallow: /app.js")})
    assert "robots.txt forbids its scripts" in feed_size(crawl(server).feed).reason
    assert "/app.js" not in server.paths


@pytest.mark.parametrize("stop", [signal.SIGKILL, signal.SIGINT])
def test_the_browser_opens_no_port_and_ends_with_the_crawl(serve, commands, stop):
    gate = Gate({}, after=0)
    server = serve({"/": running("fetch('/wait')"), "/wait": gate})
    process = commands.start("sitemeasure", "crawl", server.origin)
    assert gate.reached.wait(60)
    children = psutil.Process(process.pid).children(recursive=True)
    assert any("chrom" in child.name().lower() for child in children)
    for child in children:
        with suppress(psutil.NoSuchProcess):
            assert not child.net_connections("inet")
    process.send_signal(stop)
    commands.finish(process)
    gate.opened.set()
    _, alive = psutil.wait_procs(children, timeout=20)
    assert not [child for child in alive if child.status() != psutil.STATUS_ZOMBIE]
