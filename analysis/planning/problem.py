"""Budgeted maximum coverage: choose sets within a budget, so that their union weighs most.

The greedy solution is here too. `exact` and `paper` are the two methods that a user can ask for.
"""

import heapq
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from analysis.planning.sets import NO_IDS, Floats, Ids, Sets, bitmap

_FREE = 1e-9  # stands for a cost of 0 in a division


@dataclass(frozen=True)
class Problem:
    sets: Sets
    costs: Ids  # by set
    weights: Floats  # by member; whole numbers
    budget: int
    candidates: Ids  # the sets to choose from

    def holders(self, rows: Ids) -> Floats:
        """By member: how many of these sets hold it."""
        return self.sets.spread(rows, np.ones(len(rows)), len(self.weights))

    def fits(self, rows: Ids) -> bool:
        return bool(self.costs[rows].sum() <= self.budget)

    def value(self, rows: Ids) -> int:
        return int(self.weights[self.holders(rows) > 0].sum())


@dataclass(frozen=True)
class Solution:
    rows: Ids
    upper_bound: int


def greedy_steps(problem: Problem, start: Ids = NO_IDS) -> Iterator[int]:
    """Each set in turn that fits and adds most for its cost.

    Gains only shrink, so a set is weighed again only when its old gain would win.
    """
    sets, weights, costs = problem.sets, problem.weights, problem.costs
    live = bitmap((weights > 0) & (problem.holders(start) == 0))
    left = problem.budget - int(costs[start].sum())
    rows = problem.candidates[costs[problem.candidates] <= left]
    rates = sets.totals(rows, weights, live) / np.maximum(costs[rows], _FREE)
    queue = list(zip((-rates).tolist(), range(len(rows)), costs[rows].tolist(), strict=True))
    heapq.heapify(queue)
    while queue:
        _, at, cost = heapq.heappop(queue)
        if cost > left or not (gain := float(sets.totals(rows[at : at + 1], weights, live)[0])):
            continue
        entry = (-gain / max(cost, _FREE), at, cost)
        if queue and entry > queue[0]:
            heapq.heappush(queue, entry)
        else:
            sets.remove_from(live, rows[at])
            left -= cost
            yield int(rows[at])


def completed(problem: Problem, start: Ids = NO_IDS) -> Ids:
    """`start`, filled up greedily. A set that later ones make redundant is dropped again."""
    rows = _without_redundant(problem, start)
    while added := list(greedy_steps(problem, rows)):
        rows = _without_redundant(problem, np.append(rows, added))
    return rows


def _without_redundant(problem: Problem, rows: Ids) -> Ids:
    """Drop the sets that add nothing to the others, costliest first."""
    holders = problem.holders(rows)
    is_redundant = problem.sets.totals(rows, problem.weights * (holders == 1)) == 0
    for at in sorted(np.flatnonzero(is_redundant), key=lambda at: -problem.costs[rows[at]]):
        members = problem.sets.members(rows[at])
        is_redundant[at] = not problem.weights[members[holders[members] == 1]].any()
        holders[members] -= is_redundant[at]
    return rows.compress(~is_redundant)
