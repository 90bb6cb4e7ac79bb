"""Findings from made-up checks, on a site whose true counts are known."""

import random
from dataclasses import replace

import numpy as np
import pytest

from analysis.audit.checks import JOURNAL_NAME, Failure, PageCheck, journal_of, recent_checks
from analysis.audit.findings import summarize_checks
from analysis.audit.sample import choose_sample
from analysis.planning.sources import Source
from analysis.size.estimator import Interval

SIZE = 1_000
EXACT = Interval(SIZE, SIZE, SIZE)
LOGO, LINK = Failure("image-alt", "img", "logo", "p"), Failure("color-contrast", "a", "", "p")


def html(number):
    layout = "<article class=post>" if number % 4 else "<section class=list><ul><li>a</ul>"
    logo = "<p><img class=logo></p>" * (number % 17 == 0)
    return f"<body class=t{'ab'[number % 4 > 0]}>{layout}<p><a href=/>a</a></p>{logo}"


@pytest.fixture(scope="module")
def sample():
    pages = {f"{'lists' if n % 4 == 0 else 'posts'}/{n}": html(n) for n in range(SIZE)}
    return choose_sample(Source.of_html("site", pages), 100)


def pages_with(sample, failure, has_it, total=EXACT):
    checks = [
        PageCheck(url, 0, failures=(failure,) * has_it(int(url.split("/")[1])))
        for url in sample.urls
    ]
    sample = replace(sample, unfetched=np.full(SIZE, total.estimate / SIZE - 1))
    (finding,) = summarize_checks(sample, checks, total).findings
    return finding.pages


def test_each_type_gets_its_share_of_the_random_pages(sample):
    assert len(set(sample.urls)) == len(sample.urls) == 100
    lists = sum(url.startswith("lists") for url in sample.random_urls)
    assert lists == pytest.approx(len(sample.random_urls) / 4, abs=2)


def test_a_defect_that_shows_in_the_markup_is_counted_there(sample):
    pages = pages_with(sample, LOGO, lambda number: number % 17 == 0)
    assert pages.low <= pages.estimate == 59 < pages.high < 70


def test_a_defect_of_one_template_is_on_its_pages(sample):
    assert pages_with(sample, LINK, lambda number: number % 4 == 0).estimate == 250


def test_intervals_hold_for_a_defect_that_the_markup_does_not_show(sample):
    rng, held = random.Random(0), []
    for _ in range(150):
        truth = set(rng.sample(range(SIZE), rng.randint(100, 900)))
        pages = pages_with(sample, LINK, truth.__contains__)
        held.append(pages.low <= len(truth) <= pages.high)
    assert 0.85 <= np.mean(held) <= 0.95


def test_doubt_about_the_sites_size_carries_over(sample):
    pages = pages_with(sample, LINK, lambda _: True, Interval(4_000, 3_000, 6_000))
    assert (pages.estimate, pages.low, pages.high) == pytest.approx((4_000, 3_000, 6_000), rel=0.05)
    pages = pages_with(sample, LINK, lambda _: True, Interval(4_000, SIZE, None))
    assert pages.high is None
    assert 900 < pages.low <= SIZE


def test_criteria_are_read_from_the_rules_tags():
    tags = ("cat.color", "wcag2aa", "wcag143", "wcag21aa", "wcag1412")
    assert Failure("a", "a", "", "p", rule_tags=tags).criteria == ("1.4.3", "1.4.12")


def test_only_fresh_whole_checks_are_reused(tmp_path):
    journal = journal_of(tmp_path)
    journal.add(PageCheck("old", 0))
    journal.add(PageCheck("failed", 1e12, error="timed out"))
    journal.add(PageCheck("torn", 1e12))
    (tmp_path / JOURNAL_NAME).write_bytes((tmp_path / JOURNAL_NAME).read_bytes()[:-9])
    journal.add(good := PageCheck("good", 1e12, failures=(LOGO,)))
    assert recent_checks(journal) == {"good": good}
