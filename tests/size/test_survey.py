"""The survey that `size` makes, replayed on generated sites."""

from itertools import islice
from typing import get_args

import numpy as np
import pytest

from analysis.feed.graph import LinkGraph
from analysis.feed.records import GuessRecord, Outcome, UrlRecord
from analysis.feed.state import CrawlState
from analysis.order.replay import replay
from analysis.size.estimator import estimate_size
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
    assert not size.is_within(1000)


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
    sites = [generate(shape, seed=7, items=12_000) for shape in SHAPES]
    sites += [generate("mixture", seed, items=8000) for seed in range(8)]
    scores, requests = zip(*(stop_within(site, seed=0, most=2500) for site in sites), strict=True)
    misses = np.array([score.miss for score in scores])
    assert (misses == 1).mean() >= 0.85 and misses.max() < 1.5
    assert np.median(requests) < 1000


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
    assert pages.low <= site.pages <= pages.high < 2.5 * site.pages
