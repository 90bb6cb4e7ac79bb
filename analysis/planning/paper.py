"""The paper's method: credit each page to one sink, then solve a 0/1 knapsack over the sinks."""

import numpy as np

from analysis.planning.problem import Problem
from analysis.planning.relaxation import fractional_knapsack, round_down
from analysis.planning.sets import Floats, Ids, bitmap


def solve_paper(problem: Problem, sinks: Ids) -> Ids:
    """`sinks` are in URL order."""
    return sinks[knapsack(credits(problem, sinks), problem.costs[sinks], problem.budget)]


def credits(problem: Problem, sinks: Ids) -> Ids:
    """By sink: the pages that it is the last to contain."""
    live = bitmap(problem.weights > 0)
    credited = np.zeros(len(sinks), np.int64)
    for at in reversed(range(len(sinks))):
        (credited[at],) = problem.sets.totals(sinks[at : at + 1], problem.weights, live)
        problem.sets.remove_from(live, sinks[at])
    return credited


def knapsack(values: Ids, costs: Ids, budget: int) -> Ids:
    """The items of most value within the budget, and of those the cheapest."""
    items = np.flatnonzero((values > 0) & (costs <= budget))
    shares, _ = fractional_knapsack(values[items].astype(float), costs[items], budget)
    least = _least_costs(values[items], costs[items], round_down((shares * values[items]).sum()))
    return _cheapest(items, values, costs, int(np.flatnonzero(least <= budget)[-1]))


def _least_costs(values: Ids, costs: Ids, most_value: int) -> Floats:
    """By value: the least that items of exactly that value cost."""
    least = np.full(most_value + 1, np.inf)
    least[0] = 0
    for value, cost in zip(values.tolist(), costs.tolist(), strict=True):
        np.minimum(least[value:], least[:-value] + cost, out=least[value:])
    return least


def _cheapest(items: Ids, values: Ids, costs: Ids, value: int) -> Ids:
    """Halving the items finds the set without a table of items by values."""
    if not value:
        return items[:0]
    if value == values[items].sum():
        return items
    left, right = np.array_split(items, 2)
    by_left, by_right = (_least_costs(values[half], costs[half], value) for half in (left, right))
    split = int(np.argmin(by_left + by_right[::-1]))
    return np.append(
        _cheapest(left, values, costs, split), _cheapest(right, values, costs, value - split)
    )
