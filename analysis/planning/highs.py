"""Branch and bound by HiGHS.

scipy's `milp` holds HiGHS too, but cannot start from a known plan or be interrupted, and its build
prints debugging lines to standard output.
"""

import math
import threading
import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor, wait

import highspy
import numpy as np

from analysis.errors import SitemeasureError
from analysis.planning.problem import Problem, Solution
from analysis.planning.relaxation import round_down
from analysis.planning.sets import Ids

# Values are whole numbers, so a gap below 1 is a proof.
_OPTIONS = {"output_flag": False, "threads": 1, "mip_rel_gap": 0.0, "mip_abs_gap": 0.99}


def branch_and_bound(problem: Problem, start: Ids, nodes: int | None, deadline: float) -> Solution:
    """The best plan that HiGHS finds from `start` within the limits, and its bound."""
    highs = highspy.Highs()  # type: ignore[no-untyped-call]
    seconds = max(deadline - time.monotonic(), 0)
    limits = {"time_limit": seconds} | ({} if nodes is None else {"mip_max_nodes": nodes})
    for option, value in (_OPTIONS | limits).items():
        highs.setOptionValue(option, value)
    _load(highs, problem, start)
    plans, bound, given_up = [start], float(problem.weights.sum()), threading.Event()

    def note_plan(event: highspy.HighsCallbackEvent) -> None:
        shares = np.array(event.data_out.mip_solution[: len(problem.candidates)])
        plans.append(problem.candidates[shares > 0.5])

    def note_bound(event: highspy.HighsCallbackEvent) -> None:
        nonlocal bound
        bound = min(bound, -event.data_out.mip_dual_bound)
        event.interrupt(given_up.is_set())

    highs.cbMipImprovingSolution.subscribe(note_plan)
    highs.cbMipInterrupt.subscribe(note_bound)
    # HiGHS looks at the clock only now and then. In a thread, it delays neither the deadline
    # nor Ctrl-C.
    thread = ThreadPoolExecutor(1)
    try:
        search = thread.submit(highs.run)
        wait([search], None if math.isinf(seconds) else seconds)
    finally:
        given_up.set()
        thread.shutdown(wait=False)
    if search.done():
        if search.result() == highspy.HighsStatus.kError:
            raise SitemeasureError(
                f"The solver failed ({highs.modelStatusToString(highs.getModelStatus())}). "
                "Check the free memory, or plan with a time limit of 0."
            )
        if highs.getModelStatus() == highspy.HighsModelStatus.kOptimal:
            bound = min(bound, -highs.getInfo().mip_dual_bound)
    # HiGHS takes 0.999999 for 1, which can pass a budget of millions.
    return Solution(max(filter(problem.fits, plans), key=problem.value), round_down(bound))


def _load(highs: highspy.Highs, problem: Problem, start: Ids) -> None:
    """Maximize sum(w[g] * y[g]), with y[g] <= sum(x[s] for the sets s that hold group g).

    The columns are x, a 0/1 choice for each candidate, and then y. HiGHS minimizes, so the
    weights are negated.
    """
    count = len(problem.candidates)
    sets, values = np.arange(count, dtype=np.int32), np.zeros(count)
    highs.addVars(count, np.zeros(count), np.ones(count))
    highs.changeColsIntegrality(count, sets, np.ones(count, np.uint8))
    highs.addRow(-np.inf, problem.budget, count, sets, problem.costs[problem.candidates].tolist())
    group_values: list[float] = []
    for key, weight in _group_members(problem).items():
        holders = np.frombuffer(key, np.int32)
        if len(holders) == 1:  # needs no column of its own
            values[holders] += weight
            continue
        highs.addVar(0, 1)
        columns = np.append(holders, count + len(group_values)).astype(np.int32)
        highs.addRow(-np.inf, 0, len(columns), columns, [-1.0] * len(holders) + [1.0])
        group_values.append(weight)
    values = np.append(values, group_values)
    highs.changeColsCost(len(values), np.arange(len(values), dtype=np.int32), -values)
    highs.setSolution(count, sets, np.isin(problem.candidates, start).astype(float))


def _group_members(problem: Problem) -> dict[bytes, float]:
    """Members with the same holders count as one: their weight, by the places of those holders."""
    members = [
        each[problem.weights[each] > 0] for each in map(problem.sets.members, problem.candidates)
    ]
    flat = np.concatenate(members)
    order = np.argsort(flat, kind="stable")
    places = np.repeat(np.arange(len(members), dtype=np.int32), list(map(len, members)))
    held, firsts = np.unique(flat[order], return_index=True)
    groups: defaultdict[bytes, float] = defaultdict(float)
    for member, holders in zip(held, np.split(places[order], firsts)[1:], strict=True):
        groups[holders.tobytes()] += problem.weights[member]
    return groups
