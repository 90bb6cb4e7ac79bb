"""The survey that `size` makes, replayed on generated sites."""

from itertools import islice, takewhile
from typing import get_args

import numpy as np
import pytest

from analysis.feed.graph import LinkGraph
from analysis.feed.records import GuessRecord, Outcome, SitemapRecord, UrlRecord
from analysis.feed.state import CrawlState
from analysis.order.replay import replay
from analysis.size.estimator import estimate_size
from analysis.size.progress import BUDGET, LiveSize
from benchmarks.size.accuracy import stop_within
from benchmarks.size.generated import GeneratedSite, Pager, PastEnd
from benchmarks.size.shapes import SHAPES, generate


def blog(pager, lists=270):
    site = GeneratedSite("blog", 0)
    site.add_index(site.add(lists * pager.per_page, "/post/{}/"), "/blog/", pager)
    return site


def surveyed(site, requests=None, fetch=None, **options):
    state = CrawlState([site.start])
    options = {"survey": True, "in_flight": 2, **options}
    list(islice(replay(state, fetch or site.fetch, **options), requests))
    return state


@pytest.mark.parametrize("past_end", get_args(PastEnd))
def test_a_hidden_end_is_found_whatever_lies_past_it(past_end):
    site = blog(Pager("/page{}/", 15, past_end=past_end))
    pages = estimate_size(surveyed(site, 150)).pages
    assert pages.low <= site.pages <= pages.high
    assert pages.estimate == pytest.approx(site.pages, rel=0.15)


@pytest.mark.parametrize(
    "pager",
    [
        Pager("/{}", 15),
        Pager("?o={}", 15, counts="items"),
        Pager("-p{}.html", 15, 3, counts="from 0"),
    ],
)
def test_a_pager_is_known_by_its_links_whatever_its_spelling(pager):
    site = blog(pager)
    assert estimate_size(surveyed(site, 200)).pages.estimate == pytest.approx(site.pages, rel=0.15)


@pytest.mark.parametrize(
    ("pager", "survey"), [(Pager(), False), (Pager("?after={}", counts="cursors"), True)]
)
@pytest.mark.parametrize("requests", [30, 100, 400])
def test_while_a_lists_end_is_unknown_the_answer_is_at_least(pager, survey, requests):
    site = blog(pager, lists=5000)
    size = estimate_size(surveyed(site, requests, survey=survey))
    assert size.pages.high is None and size.reason and size.pages.low <= site.pages


def test_guesses_that_get_no_answer_put_no_end_to_a_list():
    site, state = blog(Pager(), lists=5000), CrawlState([blog(Pager()).start])

    def fetch(url):
        return site.fetch(url) if url in state.ids else UrlRecord(url, Outcome.BROKEN, status=503)

    list(islice(replay(state, fetch, survey=True), 200))
    assert 0 < len(state.guesses) < 10 and estimate_size(state).pages.high is None


@pytest.mark.parametrize("shape", ["blog", "forum", "comic", "jobs", "gazette"])
def test_a_finished_crawl_is_the_same_with_guesses(shape):
    site = generate(shape, items=700)
    plain, state = surveyed(site, survey=False), surveyed(site)
    assert sorted(state.urls) == sorted(plain.urls)
    assert state.count(Outcome.PAGE) == len(state.urls) == site.pages
    assert len(LinkGraph.of(state).targets) == len(LinkGraph.of(plain).targets)
    guessed = [guess.url for _, guess in state.guesses]
    assert len(set(guessed)) == len(guessed)


def test_ids_that_only_name_other_pages_are_not_counted():
    site = generate("encyclopedia", items=20_000)

    def fetch(url):
        row = site.fetch(url)
        is_alias = row.outcome is Outcome.BROKEN
        return UrlRecord(url, Outcome.PAGE, canonical=site.start) if is_alias else row

    state = surveyed(site, 700, fetch)
    assert any(guess.canonical for _, guess in state.guesses)
    assert estimate_size(state).pages.estimate == pytest.approx(site.pages, rel=0.25)


def test_the_log_of_a_survey_gives_the_same_estimate():
    site, log = generate("magazine", items=20_000), []
    state, reread = CrawlState([site.start]), CrawlState([site.start])
    log += islice(replay(state, site.fetch, survey=True, in_flight=4), 300)
    for record in log:
        reread.add(record)
    assert any(isinstance(record, GuessRecord) for record in log)
    size = estimate_size(state)
    assert estimate_size(reread) == size
    assert len(size.shares) == len(state.urls)
    assert size.shares.sum() == pytest.approx(size.pages.estimate, rel=0.001)


def test_the_interval_holds_where_size_stops_on_generated_sites():
    sites = [generate(shape, seed=7, items=6000) for shape in SHAPES]
    sites += [generate("mixture", seed, items=6000) for seed in range(6)]
    scores, requests = zip(*(stop_within(site, seed=0) for site in sites), strict=True)
    misses = np.array([score.miss for score in scores])
    assert (misses == 1).mean() >= 0.85 and misses.max() < 1.5
    assert np.median(requests) < 1000 and max(requests) < 2500


@pytest.mark.parametrize("seed", range(3))
def test_one_huge_list_among_many_small_ones_is_found(seed):
    score, _ = stop_within(generate("outlet", seed, items=60_000), seed)
    assert score.miss == 1 and score.ratio == pytest.approx(1, abs=0.15)


def test_a_few_huge_threads_do_not_put_the_truth_far_outside_the_interval():
    misses = [stop_within(generate("threads", n, items=8000), n)[0].miss for n in range(5)]
    assert max(misses) < 2 and misses.count(1) >= 4


def test_size_does_not_stop_while_known_lists_are_unopened():
    site, state = generate("shop", items=150_000), CrawlState([blog(Pager()).start])
    size, records = LiveSize(state, lambda: None), replay(state, site.fetch, survey=True)
    asked = [record.url for record in takewhile(lambda _: not size.is_enough(1000), records)]
    categories = {url for url in asked if "/category/" in url and "?" not in url}
    assert len(categories) > 0.9 * 157 and not estimate_size(state).unchecked
    assert estimate_size(surveyed(site, 150)).unchecked > 0.5


@pytest.mark.parametrize(("percent", "stops"), [(30, True), (5, False)])
def test_only_a_rough_size_ends_at_the_budget(percent, stops):
    state = surveyed(generate("threads", items=30_000), BUDGET + 100)
    assert LiveSize(state, lambda: None).is_enough(percent) is stops


def test_dead_links_that_look_like_a_pager_imply_no_pages():
    site = GeneratedSite("notes", 0)
    site.show(site.add(300, "/note/{}"), everywhere=False)
    site.menu += ["/log?page=2", "/log?page=900"]
    assert estimate_size(surveyed(site, 100)).pages.estimate == pytest.approx(301, rel=0.05)


def test_a_stale_sitemap_does_not_lengthen_a_list():
    site = blog(Pager(), lists=40)
    sitemap = SitemapRecord("sitemap", entries=(f"{site.start}blog/?page=9000",))
    pages = estimate_size(surveyed(site, 30, survey=False, sitemaps=[sitemap])).pages
    assert pages.estimate < 2 * site.pages


def test_further_pages_with_no_entries_of_their_own_are_inside_their_list():
    site = GeneratedSite("book", 0)
    book = site.add(1, "/read/{}")
    site.paginate(book, Pager("/page-{}"), np.array([900]))
    site.show(book, everywhere=False)
    assert estimate_size(surveyed(site, 150)).pages.estimate == pytest.approx(900, rel=0.15)


@pytest.mark.parametrize("fan_outs", [(30, 25), (6, 6, 6, 6, 6)])
def test_lists_are_told_from_entries_that_are_spelled_alike(fan_outs):
    site = GeneratedSite("flat", 0)
    pages = site.add(40_000, "/{}")
    site.link_related(pages, 3)
    for level, fan_out in enumerate(fan_outs):
        pages = site.add_lists(pages, np.arange(pages.count) // fan_out, "/{}" + "x" * (level + 1))
    site.show(pages)
    pages = estimate_size(surveyed(site, 600)).pages
    assert pages.low <= site.pages <= pages.high
    assert pages.estimate == pytest.approx(site.pages, rel=0.3)
