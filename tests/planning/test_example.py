"""Example 1 and Table 1 of the paper."""

import pytest

from analysis.planning import example
from analysis.planning.containment import read_containment
from analysis.planning.example import sink_graph
from analysis.planning.planner import make_plan, sweep_tag_sets
from analysis.planning.sources import Source


@pytest.fixture(scope="module")
def relation():
    return next(read_containment(example.SITE, [example.IGNORED]))


def test_costs_pairs_and_sinks(relation):
    assert relation.costs.tolist() == [3, 5, 10, 16, 2, 8, 8]
    assert [p[1] + q[1] for p, q in relation.pairs()] == ["17", "23", "24", "54", "56", "64"]
    assert [relation.urls[page][1] for page in relation.representatives[relation.sinks]] == [
        "3",
        "4",
        "7",
    ]


@pytest.mark.parametrize("method", ["paper", "exact"])
def test_pages_4_and_7_cover_six_pages_at_cost_24(method):
    plan = make_plan(example.SITE, budget=25, method=method, ignore_tags=example.IGNORED)
    assert (plan.pages, plan.site_cost, plan.sinks, plan.sink_cost) == (7, 52, 3, 34)
    assert (plan.cost, plan.covered, plan.upper_bound, plan.optimal) == (24, 6, 6, True)
    assert [(pick.url, pick.cost, pick.adds, pick.stands_for) for pick in plan.selected] == [
        ("p4.html", 16, 4, ("p2.html", "p5.html", "p6.html")),
        ("p7.html", 8, 2, ("p1.html",)),
    ]
    assert plan.uncovered == ("p3.html",)


def test_only_the_exact_method_picks_a_page_that_is_no_sink():
    paper, exact = (
        make_plan(example.SITE, budget=11, method=method, ignore_tags=example.IGNORED)
        for method in ("paper", "exact")
    )
    assert (paper.covered, paper.optimal) == (2, False)
    assert (exact.covered, exact.optimal) == (3, True)


@pytest.mark.parametrize("method", ["paper", "exact"])
def test_a_sweep_reads_once_and_equals_ten_plans(method):
    readings = []
    source = Source("site", lambda: readings.append(1) or example.SITE.pages())
    rows = sweep_tag_sets(source, budget=30, method=method).rows
    assert len(readings) == 1
    assert [row.tags for row in rows] == [f"TG{number}" for number in range(10)]
    for row in rows:
        plan = make_plan(example.SITE, budget=30, method=method, ignore_tags=row.tags, curve=False)
        expected = plan.cost, plan.sinks, len(plan.selected), plan.covered
        assert (row.cost, row.sinks, row.selected, row.covered) == expected


def test_the_sink_graph_has_the_arrows_of_figure_1(relation):
    (axes,) = sink_graph(relation).axes
    arrows, _, sinks = axes.collections
    places = {label.get_text(): tuple(label.xy) for label in axes.texts}
    assert len(arrows.V) == 6
    assert (arrows.V > 0).all()
    assert set(map(tuple, sinks.get_offsets())) == {places[f"p{n}.html"] for n in (3, 4, 7)}
