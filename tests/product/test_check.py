import json
from itertools import pairwise

import pytest

import sitemeasure
from sitemeasure.cli import main
from tests.server import Reply, links, redirect, text

PNG = text(b"\x89PNG", "image/png")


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
        <template><img src="{{src}}"></template>"""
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


def test_an_outage_is_no_list_of_broken_images(serve, tmp_path):
    server = serve({"/": "<img src=a.png>", "/a.png": PNG})
    feed = sitemeasure.crawl(server.origin, rate=0, feeds=tmp_path)
    server.routes = {"*": Reply(status=403)}
    with pytest.raises(sitemeasure.SitemeasureError, match="status 403"):
        sitemeasure.check(feed)


def test_the_text_says_where(serve, commands):
    server = serve({"/": "<img src=gone.png alt=Logo>"})
    commands.sitemeasure("crawl", server.origin, "--rate=0")
    said = commands.sitemeasure("check")
    assert said.returncode == 3 and f'on {server.origin}/, "Logo"' in said.stdout
