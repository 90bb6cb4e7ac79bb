import random

import numpy as np
import pytest

from analysis.errors import SitemeasureError, UsageError
from analysis.planning import example
from analysis.planning.planner import make_plan
from analysis.planning.sources import Source
from tests.planning.brute_force import cost_of, covered_by, random_site, subsets


def plan_example(**options):
    return make_plan(example.SITE, cover="pages", ignore_tags=example.IGNORED, **options)


def urls(plan, role=None):
    return [pick.url for pick in plan.selected if role in (None, pick.role)]


@pytest.mark.parametrize("seed", range(16))
def test_no_other_sample_covers_more(seed):
    rng = random.Random(seed)
    site = random_site(rng, pages=9)
    include, checked = rng.sample(list(site), seed % 2), rng.sample(list(site), seed % 3)
    by_cost = seed % 4 < 3
    price = (lambda url: cost_of(site[url])) if by_cost else (lambda url: 1)
    limit = sum(map(price, include)) + (rng.randint(8, 20) if by_cost else 2)
    options = {"budget" if by_cost else "pages": limit, "include": include, "checked": checked}
    plan = make_plan(Source.of_html("site", site), cover="pages", curve=False, **options)

    covers = {url: covered_by(site, [url]) for url in site}
    best = max(
        len(set().union(*map(covers.get, [*sample, *checked])))
        for sample in subsets(site)
        if set(include) <= set(sample) and sum(map(price, sample)) <= limit
    )
    covered, before = covered_by(site, urls(plan) + checked), covered_by(site, checked)
    assert plan.covered == plan.upper_bound == len(covered) == best
    assert sum(map(price, urls(plan))) <= limit
    assert urls(plan, "included") == include
    assert set(plan.uncovered) == set(site) - covered
    assert plan.covered_before + sum(pick.adds for pick in plan.selected) == best
    assert all(set(pick.stands_for) <= covers[pick.url] for pick in plan.selected)
    stood_for = [url for pick in plan.selected for url in pick.stands_for]
    assert sorted(stood_for) == sorted(covered - before - set(urls(plan)))


@pytest.mark.parametrize("method", ["paper", "exact"])
def test_next_weeks_plan_goes_on_from_this_one(method):
    first = plan_example(budget=25, method=method)
    second = plan_example(budget=25, method=method, checked=urls(first))
    assert (urls(second), second.covered_before, second.covered) == (["p3.html"], 6, 7)
    third = plan_example(budget=25, method=method, checked=urls(first) + urls(second))
    assert (third.selected, third.covered, third.optimal) == ((), 7, True)


def test_a_checked_page_that_is_gone_is_noted():
    plan = plan_example(budget=25, checked=["old.html"])
    assert plan.notes == ("Not on the site: 1 checked page, such as old.html.",)


def test_a_plan_with_fewer_pages_than_asked_says_why():
    plan = plan_example(pages=5)
    assert sorted(urls(plan)) == ["p3.html", "p4.html", "p7.html"]
    assert plan.notes == ("The sample has 3 pages and not 5, as no other adds anything.",)


def test_the_curve_rises_through_the_plan_until_all_is_covered():
    curve = {point.budget: point.covered for point in plan_example(budget=25).curve}
    assert curve == {1: 0, 2: 1, 6: 2, 12: 3, 18: 4, 25: 6, 37: 7}


def test_a_tenth_is_added_at_random_by_the_seed():
    site = Source.of_html("site", {f"{number}.html": f"<t{number}>" for number in range(60)})
    plain = make_plan(site, pages=21, cover="pages", checked="59.html")
    first, again, other = (
        make_plan(site, pages=21, cover="pages", checked="59.html", add_random=True, seed=s)
        for s in (1, 1, 2)
    )
    assert first == again
    assert len(urls(first, "random")) == 3
    assert urls(first, "random") != urls(other, "random")
    assert len({*urls(first), "59.html"}) == 25
    assert (first.selected[:21], first.cost, first.covered) == (plain.selected, 21, 22)


def test_budgets_of_any_size_and_from_numpy():
    assert plan_example(budget=10**30).to_json()["cost"] == 34
    assert plan_example(budget=np.int64(25)).to_json()["budget"] == 25


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"budget": 1}, "cheapest page of Example 1, which costs 2"),
        ({"budget": 7, "method": "paper"}, "cheapest sink page of Example 1, which costs 8"),
        ({"budget": 15, "include": "p4.html"}, "take 16, and the budget is 15"),
        ({"pages": 1, "include": ["p1.html", "p2.html"]}, "take 2, and the budget is 1"),
        ({"pages": 1, "include": "p9.html"}, "p9.html is no page of Example 1"),
    ],
)
def test_a_request_that_the_site_cannot_meet(options, message):
    with pytest.raises(SitemeasureError, match=message):
        plan_example(**options)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "either a budget or"),
        ({"budget": 1, "pages": 1}, "either a budget or"),
        ({"budget": "9"}, "whole number"),
        ({"pages": 2.5}, "whole number"),
        ({"pages": 1, "method": "best"}, "no method"),
        ({"pages": 1, "cover": "all"}, "Cannot cover"),
        ({"pages": 1, "time_limit": float("nan")}, "time limit"),
        ({"pages": 1, "checked": "missing.txt"}, "Cannot read missing.txt"),
    ],
)
def test_a_bad_argument_is_named_before_any_page_is_read(options, message):
    with pytest.raises(UsageError, match=message):
        make_plan(Source("site", pages=None), **options)
