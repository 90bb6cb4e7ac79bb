import random
import threading
import time

import highspy
import numpy as np
import pytest

from analysis.errors import SitemeasureError
from analysis.planning import exact, highs
from analysis.planning.paper import credits, knapsack
from analysis.planning.problem import Problem, completed
from analysis.planning.sets import NO_IDS, Sets
from tests.planning.brute_force import subsets


def random_problem(seed, sets=11, members=70):
    rng = random.Random(seed)
    held = [rng.sample(range(members), rng.randint(0, 20)) for _ in range(sets)]
    costs = np.array([len(each) + rng.randrange(4) for each in held])
    weights = np.array([rng.randrange(5) for _ in range(members)], float)
    budget = rng.randint(20, 60)
    return Problem(Sets(held), costs, weights, budget, np.flatnonzero(costs <= budget))


def optimum(problem):
    held = {row: set(problem.sets.members(row)) for row in problem.candidates}
    costs, weights = problem.costs.tolist(), problem.weights.tolist()
    return max(
        sum(weights[member] for member in set().union(*map(held.get, rows)))
        for rows in subsets(held)
        if sum(costs[row] for row in rows) <= problem.budget
    )


@pytest.mark.parametrize("seed", range(100))
def test_the_knapsack_is_the_best_and_then_the_cheapest(seed):
    rng = np.random.default_rng(seed)
    values, costs = rng.integers(0, 9, (2, rng.integers(9)))
    budget = int(rng.integers(30))
    totals = [
        (values[[*rows]].sum(), -costs[[*rows]].sum()) for rows in subsets(range(len(values)))
    ]
    chosen = knapsack(values, costs, budget)
    assert len(set(chosen)) == len(chosen)
    assert (values[chosen].sum(), -costs[chosen].sum()) == max(t for t in totals if -t[1] <= budget)


def test_a_page_in_two_sinks_is_credited_to_the_last():
    sets = Sets([[0], [0, 1], [0, 2]])
    problem = Problem(sets, np.ones(3, int), np.array([5.0, 1, 1]), 1, np.arange(3))
    assert credits(problem, np.array([1, 2])).tolist() == [1, 6]


@pytest.mark.parametrize("seed", range(12))
def test_the_exact_plan_is_proved_and_equals_brute_force(seed):
    problem = random_problem(seed)
    solution = exact.solve_exact(problem)
    assert problem.fits(solution.rows)
    assert problem.value(solution.rows) == solution.upper_bound == optimum(problem)


@pytest.mark.parametrize("seed", range(100, 140))
def test_a_rough_plan_and_its_bound_enclose_the_optimum(seed):
    problem = random_problem(seed)
    solution = exact.solve_roughly(problem, rounds=3)
    assert problem.fits(solution.rows)
    assert problem.value(solution.rows) <= optimum(problem) <= solution.upper_bound


@pytest.fixture
def hard():
    """A problem whose optimum neither greed nor the relaxation finds."""
    problems = map(random_problem, range(100))
    return next(p for p in problems if p.value(exact.solve_roughly(p, 30).rows) < optimum(p))


def test_too_little_work_gives_a_true_bound_and_a_time_limit_goes_on(hard, monkeypatch):
    for effort in "_PROOF", "_POLISH":
        monkeypatch.setattr(exact, effort, exact._Effort(sets=1, entries=100, nodes=1))
    short = exact.solve_exact(hard)
    assert hard.value(short.rows) < optimum(hard) <= short.upper_bound
    longer = exact.solve_exact(hard, time.monotonic() + 600)
    assert hard.value(longer.rows) == longer.upper_bound == optimum(hard)


def test_a_deadline_that_has_passed_gives_the_greedy_plan(hard, monkeypatch):
    monkeypatch.setattr(highspy, "Highs", None)
    solution = exact.solve_exact(hard, time.monotonic())
    assert solution.rows.tolist() == completed(hard).tolist()
    assert solution.upper_bound >= optimum(hard)


def test_a_solver_that_ignores_the_clock_is_left_behind_and_its_plan_kept(hard, monkeypatch):
    run, released = highspy.Highs.run, threading.Event()
    monkeypatch.setattr(highspy.Highs, "run", lambda self: (run(self), released.wait(60)))
    solution = highs.branch_and_bound(hard, NO_IDS, None, time.monotonic() + 2)
    released.set()
    assert hard.value(solution.rows) == optimum(hard) <= solution.upper_bound


def test_a_solver_that_fails_is_named(hard, monkeypatch):
    monkeypatch.setattr(highspy.Highs, "run", lambda self: highspy.HighsStatus.kError)
    with pytest.raises(SitemeasureError, match="The solver failed"):
        exact.solve_exact(hard)
