import json
import os
import signal
import time
from itertools import pairwise

import pytest

import sitemeasure
from analysis.check.result import Check, Fault, Kind, Place
from sitemeasure import settings
from sitemeasure.cli import main
from tests.server import HANG_UP, Gate, Reply, links, redirect, text

PNG = text(b"\x89PNG", "image/png")


def gallery(images):
    paths = [f"/{number}.png" for number in range(images)]
    home = "<title>Home</title>" + links("a") + "".join(f"<img src={at}>" for at in paths)
    return {"/": home, "/a": "<title>A", **dict.fromkeys(paths, PNG)}


@pytest.fixture
def short_waits(monkeypatch):
    monkeypatch.setattr(settings, "RETRY_WAIT", 0.02)


@pytest.fixture
def check(tmp_path, capsys):
    """Crawl a server, and check its feed. Gives the exit code and the result."""

    def run(server, *options, **crawl_options):
        feed = sitemeasure.crawl(server.origin, rate=0, feeds=tmp_path, **crawl_options)
        code = main(["check", str(feed.path), "--json", *options])
        return code, json.loads(capsys.readouterr().out)[0]

    return run


def found(result, part="broken"):
    return {(fault["kind"], fault["places"][0]["href"]) for fault in result[part]}


def test_it_finds_each_kind_of_fault_and_nothing_else(serve, check):
    home = links("gone", "gone.pdf", "//[", "a#there", "a#caf%C3%A9", "a#named", "old#there")
    home += links("a#missing", "#nowhere", "#", "#top", "#/route", "a#:~:text=x", "mailto:a@b.test")
    home += """<base href=/><img src=ok.png srcset="ok.png 1x, gone,2x.png 2x"><img src=gone.png>
        <img src=page.png><img src="data:image/png,x"><script src=gone.js></script>
        <link rel=stylesheet href=gone.css><link rel=pingback href=rpc><video src=gone.mp4></video>
        <img srcset="BLANKS"><template><img src="{{src}}"></template>"""
    home = home.replace("BLANKS", " ," * 200_000)  # on which a pattern must not backtrack
    routes = {"/": home, "/a": "<p id=there><p id=café><a name=named>", "/old": redirect("a")}
    server = serve(routes | {"/ok.png": PNG, "/page.png": "<p>Sorry"})
    code, result = check(server, render="never")
    assert (code, result["could_not_tell"]) == (3, [])
    assert found(result) == {
        *(("link", href) for href in ("gone", "gone.pdf", "//[")),
        *(("fragment", href) for href in ("a#missing", "#nowhere")),
        *(("image", href) for href in ("gone.png", "gone,2x.png", "page.png")),
        *[("script", "gone.js"), ("style", "gone.css"), ("media", "gone.mp4")],
    }
    assert server.paths.count("/ok.png") == 1


def test_a_sound_site_exits_with_0_and_other_hosts_are_asked_only_on_request(serve, check):
    other = serve({})
    code, result = check(serve({"/": links(f"{other.origin}/gone")}))
    assert (code, result["outside_urls"], other.requests) == (0, 1, [])


def test_other_hosts_are_asked_once_politely_and_without_credentials(serve, check, closed_port):
    shield = Reply(status=403, headers={"cf-mitigated": "challenge"})
    other = serve({"/ok": "ok", "/moved": redirect("/lost"), "/shield": shield})
    limiting = serve({"*": Reply(status=429)})
    broken = [f"{other.origin}/gone", f"{other.origin}/moved", f"http://127.0.0.1:{closed_port}/"]
    unsure = [f"{other.origin}/shield", f"{other.origin}/logout"]
    unsure += [f"{limiting.origin}/{name}" for name in "ab"]
    every = links(f"{other.origin}/ok", *broken, *unsure)
    site = serve({"/": every + links("a"), "/a": every})
    _, result = check(site, "--outside", "--auth=ann:s3cret")
    assert found(result) == {("outside link", href) for href in broken}
    assert found(result, "could_not_tell") == {("outside link", href) for href in unsure}
    assert sorted(other.paths) == ["/gone", "/lost", "/moved", "/ok", "/shield"]
    assert len(limiting.requests) == 1
    assert not any(
        seen.headers["Authorization"] or seen.headers["Referer"] for seen in other.requests
    )
    assert sum(after.time - before.time for before, after in pairwise(other.requests)) > 1.5


def test_a_public_site_cannot_have_a_private_address_checked(serve, tmp_path):
    private = serve({})
    proxy = serve({"http://public.test/": links(private.origin)})
    feed = sitemeasure.crawl("http://public.test", rate=0, feeds=tmp_path, proxy=proxy.origin)
    (unsure,) = sitemeasure.check(feed, outside=True, proxy=proxy.origin).could_not_tell
    assert "private address" in unsure.reason and not private.requests
    assert not any(path.startswith(private.origin) for path in proxy.paths)


OUTAGES = [*(Reply(status=n) for n in (403, 404, 502)), Reply("<title>Back soon"), HANG_UP]


@pytest.mark.parametrize("outage", OUTAGES)
@pytest.mark.parametrize("lasts", [0.15, 600])
def test_an_outage_is_no_list_of_broken_images(serve, tmp_path, short_waits, outage, lasts):
    routes = gallery(60)
    server = serve(routes)
    feed = sitemeasure.crawl(server.origin, rate=0, feeds=tmp_path)
    server.requests.clear()

    def answer(request):
        seen = server.requests
        is_down = len(seen) > 10 and time.monotonic() < seen[10].time + lasts
        return outage if is_down else routes.get(request.path)

    server.routes = {"*": answer}
    if lasts > 1:
        with pytest.raises(sitemeasure.SitemeasureError, match="not answer as it did"):
            sitemeasure.check(feed)
    else:
        result = sitemeasure.check(feed)
        assert result.broken == result.could_not_tell == []


def test_links_that_the_crawl_got_no_answer_for_are_asked_again(serve, tmp_path, short_waits):
    busy = dict.fromkeys(["/back", "/busy"], Reply(status=503))
    server = serve({"/": links("back", "busy", "drops"), **busy, "/drops": HANG_UP})
    feed = sitemeasure.crawl(server.origin, rate=0, feeds=tmp_path)
    server.routes["/back"] = "Back"
    result = sitemeasure.check(feed).to_json()
    assert found(result) == {("link", "drops")}
    assert found(result, "could_not_tell") == {("link", "busy")}


def test_a_host_is_dead_only_if_it_is_so_twice(serve, hosts, tmp_path, short_waits):
    def come_back(_):
        hosts["late.test"] = other.port
        return "Here"

    other = serve({"/": "Here", "/last": come_back})
    hosts["other.test"] = other.port
    dead = [f"http://dead.test/{number}" for number in range(5)]
    outside = "http://late.test/", "http://other.test/", "http://other.test/last", *dead
    feed = sitemeasure.crawl(serve({"/": links(*outside)}).origin, rate=0, feeds=tmp_path)
    assert [fault.url for fault in sitemeasure.check(feed, outside=True).broken] == dead


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_it_goes_on_after_a_stop(serve, commands, stop):
    routes = gallery(200)
    del routes["/0.png"]
    server = serve(routes)
    feed = sitemeasure.crawl(server.origin, rate=0, feeds=commands.feeds).path
    server.routes = {"*": (gate := Gate(routes, 150))}
    process = commands.start("sitemeasure", "check")
    assert gate.reached.wait(60)
    process.send_signal(stop)
    assert commands.finish(process).returncode in {130, -9}
    gate.opened.set()
    with (feed / "check.jsonl").open("ab") as journal:
        journal.write(bytes(500))  # as after a power cut

    for fewest, most in (50, 110), (200, 210):  # the check after a finished one asks anew
        server.requests.clear()
        assert [fault.url for fault in sitemeasure.check(feed).broken] == [f"{server.origin}/0.png"]
        assert fewest <= len(server.requests) <= most


def test_a_site_crawled_through_a_proxy_is_not_asked_without_it(serve, tmp_path):
    site = serve({})
    proxy = serve({f"{site.origin}/": "<img src=a.png>"})
    feed = sitemeasure.crawl(site.origin, rate=0, feeds=tmp_path, proxy=proxy.origin)
    with pytest.raises(sitemeasure.SitemeasureError, match="used --proxy"):
        sitemeasure.check(feed)
    assert not site.requests


def test_a_site_is_crawled_first_and_the_text_says_where(serve, commands):
    server = serve({"/": "<img src=gone.png alt=ロゴ>"})
    narrow = {**os.environ, "PYTHONIOENCODING": "cp1252"}  # as for a pipe on Windows
    said = commands.sitemeasure("check", server.origin, "--rate=0", env=narrow)
    assert said.returncode == 3 and f'on {server.origin}/, "ロゴ"' in said.stdout
    server.routes["/"] = "Mended"
    assert "--fresh" in commands.sitemeasure("check").stderr
    assert commands.sitemeasure("check", "--fresh").returncode == 2
    assert commands.sitemeasure("check", server.origin, "--rate=0", "--fresh").returncode == 0


def test_the_softwares_own_faults_do_not_drown_the_editors():
    faults = [
        Fault(Kind.LINK, f"/{n}", "status 404", [Place("/", "", "")], n >= 5) for n in range(50)
    ]
    shown = Check("wiki.test", "", 1, 0, False, 0, faults, [], 0).text()
    assert shown.count("link: ") == 8 and "lists 42 more" in shown
