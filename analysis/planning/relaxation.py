"""Upper bounds by Lagrangian relaxation.

Give each member m, of weight w[m], a multiplier 0 <= u[m] <= w[m]. No plan is worth more than

    sum(w[m] - u[m]) + the best fractional knapsack of sets, each worth sum(u[m] for m in the set)

Any multipliers give a bound. The volume algorithm (Barahona and Anbil, 2000) looks for low ones.
"""

import time
from dataclasses import dataclass

import numpy as np

from analysis.planning.problem import Problem
from analysis.planning.sets import Floats, Ids

_ROUNDING = 1e-4
_STEPS = 60


@dataclass(frozen=True)
class Relaxation:
    multipliers: Floats  # by member
    bound: float
    # By candidate.
    bound_with: Floats  # the bound for plans that hold it
    shares: Floats  # how much of it the knapsack takes


def round_down(bound: float) -> int:
    """Weights are whole numbers, so a bound can be rounded down."""
    return int(bound + _ROUNDING)


def relax(problem: Problem, multipliers: Floats) -> Relaxation:
    costs = problem.costs[problem.candidates]
    set_values = problem.sets.totals(problem.candidates, multipliers)
    shares, rate = fractional_knapsack(set_values, costs, problem.budget)
    bound = float((problem.weights - multipliers).sum() + (shares * set_values).sum())
    return Relaxation(multipliers, bound, bound + np.minimum(set_values - rate * costs, 0), shares)


def fractional_knapsack(values: Floats, costs: Ids, budget: int) -> tuple[Floats, float]:
    """How much of each item to take, and the value per cost of the first that does not fit."""
    rates = np.divide(values, costs, out=np.full(len(values), np.inf), where=costs > 0)
    order = np.argsort(-rates, kind="stable")
    spent = np.cumsum(costs[order])
    fitting = int(np.searchsorted(spent, budget, side="right"))
    shares = np.zeros(len(values))
    shares[order[:fitting]] = 1
    if fitting == len(values):
        return shares, 0.0
    last = order[fitting]
    shares[last] = 1 - (spent[fitting] - budget) / costs[last]
    return shares, float(rates[last])


def tighten(
    problem: Problem, best: Relaxation, target: int, stride: float, deadline: float
) -> Relaxation:
    """Lower the bound by subgradient steps. `target` is the value of the best plan known."""
    weights = problem.weights
    shares, direction = best.shares, _subgradient(problem, best)
    for _ in range(_STEPS):
        blocked = np.where(direction > 0, best.multipliers <= 0, best.multipliers >= weights)
        move = np.where(blocked, 0, direction * weights)
        length = (move * direction).sum()
        if round_down(best.bound) <= target or not length or time.monotonic() >= deadline:
            break
        step = stride * (best.bound - target) / length
        trial = relax(problem, np.clip(best.multipliers - step * move, 0, weights))
        direction += 0.1 * (_subgradient(problem, trial) - direction)
        shares = shares + 0.1 * (trial.shares - shares)
        if trial.bound < best.bound:
            best, stride = trial, min(stride * 1.2, 2)
        else:
            stride *= 0.95
    return Relaxation(best.multipliers, best.bound, best.bound_with, shares)


def _subgradient(problem: Problem, relaxation: Relaxation) -> Floats:
    (taken,) = relaxation.shares.nonzero()
    rows, shares = problem.candidates[taken], relaxation.shares[taken]
    return problem.sets.spread(rows, shares, len(problem.weights)) - 1
