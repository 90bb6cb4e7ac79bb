"""The best plan, with a proof where a fixed amount of work finds one."""

import math
import time
from dataclasses import dataclass, replace

import numpy as np

from analysis.planning.highs import branch_and_bound
from analysis.planning.problem import Problem, Solution, completed
from analysis.planning.relaxation import Relaxation, relax, round_down, tighten
from analysis.planning.sets import Ids
from analysis.progress import Progress, silent

NO_DEADLINE = math.inf


@dataclass(frozen=True)
class _Effort:
    """The most that HiGHS is given: sets, members in them all, and nodes to branch on."""

    sets: int
    entries: int
    nodes: int | None


# The fixed amount of work. None of it is a time, so every run gives the same plan.
_ROUNDS = 10
_PROOF = _Effort(2_000, 600_000, 1_000)
_POLISH = _Effort(600, 100_000, 200)  # where too many candidates are left for a proof
_QUICK = _Effort(10_000, 2_000_000, 0)
# The further work that a time limit allows.
_OVERTIME = (_Effort(6_000, 1_000_000, 5_000), _Effort(100_000, 4_000_000, None))


def solve_exact(
    problem: Problem, deadline: float = NO_DEADLINE, progress: Progress = silent
) -> Solution:
    """With a deadline on the monotonic clock, the search goes on until a proof or that time."""
    search = _Search.begin(problem, deadline)
    for number in range(_ROUNDS):
        progress("Narrowing the search", number, _ROUNDS)
        search.narrow(stride=0.3 * 0.7**number)
    progress("Searching", 0, None)
    search.branch(_PROOF if search.fits(_PROOF) else _POLISH)
    if deadline != NO_DEADLINE:
        for effort in _OVERTIME:
            search.branch(effort)
    return Solution(search.best, search.upper_bound)


def solve_roughly(problem: Problem, rounds: int, deadline: float = NO_DEADLINE) -> Solution:
    """A good plan and a bound, without branch and bound."""
    search = _Search.begin(problem, deadline)
    for _ in range(rounds):
        search.narrow(stride=0.3)
    return Solution(search.best, search.upper_bound)


def quick_plan(problem: Problem, deadline: float = NO_DEADLINE) -> Ids:
    """A good plan from the candidates with the highest first bounds, with no bound."""
    search = _Search.begin(problem, deadline)
    return solve_roughly(replace(problem, candidates=search.core(_QUICK)), 2, deadline).rows


@dataclass
class _Search:
    problem: Problem  # its candidates are those that a plan better than `best` may hold
    best: Ids
    value: int
    relaxation: Relaxation
    upper_bound: int
    deadline: float

    @classmethod
    def begin(cls, problem: Problem, deadline: float) -> "_Search":
        best = completed(problem)
        reachable = problem.weights * (problem.holders(problem.candidates) > 0)
        problem = replace(problem, weights=reachable)
        relaxation = relax(problem, reachable / np.maximum(problem.holders(best), 1) / 2)
        upper_bound = round_down(min(relaxation.bound, reachable.sum()))
        return cls(problem, best, problem.value(best), relaxation, upper_bound, deadline)

    @property
    def is_over(self) -> bool:
        return self.value >= self.upper_bound or time.monotonic() >= self.deadline

    def narrow(self, stride: float) -> None:
        """Lower the bound, try the plan that it suggests, and drop candidates that cannot help."""
        if self.is_over:
            return
        problem = self.problem
        relaxation = tighten(problem, self.relaxation, self.value, stride, self.deadline)
        favourites = problem.candidates[np.argsort(-relaxation.shares, kind="stable")]
        fitting = favourites[np.cumsum(problem.costs[favourites]) <= problem.budget]
        self._offer(completed(problem, fitting), round_down(relaxation.bound))
        hopeful = relaxation.bound_with > self.value + 0.5
        self.problem = replace(problem, candidates=problem.candidates[hopeful])
        self.relaxation = relax(self.problem, relaxation.multipliers)

    def core(self, effort: _Effort) -> Ids:
        """The best plan's sets, and as many of the most promising as the effort allows."""
        by_promise = np.argsort(-self.relaxation.bound_with, kind="stable")
        rows = self.problem.candidates[by_promise[: effort.sets]]
        sizes = self.problem.sets.totals(rows, np.sign(self.problem.weights))
        return np.union1d(rows[np.cumsum(sizes) <= effort.entries], self.best)

    def fits(self, effort: _Effort) -> bool:
        return bool(np.isin(self.problem.candidates, self.core(effort)).all())

    def branch(self, effort: _Effort) -> None:
        """HiGHS bounds the plans within the core, and the relaxation those that leave it."""
        if self.is_over:
            return
        core = self.core(effort)
        within = replace(self.problem, candidates=core)
        found = branch_and_bound(within, self.best, effort.nodes, self.deadline)
        outside = self.relaxation.bound_with[~np.isin(self.problem.candidates, core)]
        bound = max(found.upper_bound, round_down(outside.max(initial=0)))
        self._offer(completed(self.problem, found.rows), bound)

    def _offer(self, rows: Ids, bound_of_better_plans: int) -> None:
        if (value := self.problem.value(rows)) > self.value:
            self.best, self.value = rows, value
        self.upper_bound = max(self.value, min(self.upper_bound, bound_of_better_plans))
