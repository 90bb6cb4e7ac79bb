import pytest

from analysis.feed.records import Outcome, SitemapRecord, UrlRecord
from analysis.feed.state import CrawlState
from analysis.order.replay import replay
from analysis.size.estimator import estimate_size
from sitemeasure.demo.campus import Campus
from tests.server import redirect, sitemap


@pytest.mark.parametrize("has_sitemap", [False, True])
def test_a_replay_and_a_real_crawl_agree(serve, crawl, tmp_path, has_sitemap):
    pages = dict(Campus(600).pages())
    server = serve({**pages, "/opac": redirect("/library/")})
    if has_sitemap:
        server.routes["/sitemap.xml"] = sitemap(*(server.origin + path for path in [*pages][::2]))
    whole = crawl(server, feeds=tmp_path / "whole").feed
    answers = {row.url: row for row in whole.records() if isinstance(row, UrlRecord)}
    sitemaps = [each for each in whole.records() if isinstance(each, SitemapRecord)]

    def answer(url):
        return answers.get(url) or UrlRecord(url, Outcome.BROKEN, status=404)

    real = crawl(server, max_pages=150, seed=3, CONCURRENT_REQUESTS_WITHOUT_RATE=1).state
    replayed = CrawlState(whole.manifest.starts)
    for _ in replay(replayed, answer, sitemaps=sitemaps, seed=3, survey=True):
        if replayed.count(Outcome.PAGE) == 150:
            break
    assert (replayed.urls, replayed.order) == (real.urls, real.order)
    assert estimate_size(replayed) == estimate_size(real)
