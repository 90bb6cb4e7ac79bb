"""From a source and a budget to a plan."""

import time
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import accumulate
from typing import Any

import numpy as np

from analysis.errors import SitemeasureError, UsageError
from analysis.output import counted
from analysis.planning.checklist import check_off, documents, find_needs, pages_for, random_tenth
from analysis.planning.containment import Containment, read_containment
from analysis.planning.coverage import Coverage
from analysis.planning.exact import quick_plan, solve_exact, solve_roughly
from analysis.planning.options import PlanOptions
from analysis.planning.pagelists import NamedPages, find_pages, read_names
from analysis.planning.paper import solve_paper
from analysis.planning.patterns.site import Markup, read_patterns
from analysis.planning.problem import Problem, Solution, greedy_steps
from analysis.planning.result import CurvePoint, Plan, Sweep, SweepRow
from analysis.planning.sample import drawn_at_random, explained, unread_page
from analysis.planning.sets import NO_IDS, Floats, Ids
from analysis.planning.sources import Source
from analysis.planning.tags import PAPER_TAG_SETS, tag_set
from analysis.progress import Progress, silent

_CURVE_PERCENTS = (5, 10, 25, 50, 75, 150, 200, 300, 500, 1000, 2000)
_BOUND_ROUNDS = 4


def make_plan(source: Source, /, *, progress: Progress = silent, **given: Any) -> Plan:
    """Choose the pages that cover most. `given` are the fields of `PlanOptions`."""
    options = PlanOptions(**given)
    deadline = options.deadline()
    # A mistake in a list should show before the site is read.
    to_include, include_notes = read_names(options.include)
    to_skip, checked_notes = read_names(options.checked)
    ignored = tag_set(options.ignore_tags or "TG0")
    site: Coverage
    if options.covers_patterns:
        site = read_patterns(source, ignored, progress)
    else:
        site = next(read_containment(source, [ignored], progress))
    included, checked = (find_pages(source, site.urls, names) for names in (to_include, to_skip))
    if included.unknown:
        raise UsageError(
            f"{included.unknown[0]} is no page of {source.site}. Correct it, or leave it out."
        )
    task = _Task(
        site,
        options,
        deadline,
        fixed=np.array(included.pages, np.int64),
        checked=np.array(checked.pages, np.int64),
        unread=len(included.unread),
    )
    task.check_budget(source.site)
    needs = []
    if isinstance(site, Markup) and options.pages:
        needs = find_needs(source, site)
        task = task.with_pages(pages_for(needs, site, task.taken, options.pages - task.spent))
    # First, since the search may take all the time that is left.
    at_other_limits = task.try_other_limits(progress) if options.curve else {}
    chosen, upper_bound = task.solve(progress)

    sample, taken = np.append(task.fixed, chosen), np.append(task.taken, chosen)
    checklist = check_off(needs, site, sample, task.checked) if isinstance(site, Markup) else []
    selected = explained(site, sample, len(included.pages), task.checked, checklist)
    selected[:0] = [unread_page(url, source.feed) for url in included.unread]
    drawn = drawn_at_random(site, taken, len(selected), options.seed) if options.add_random else []
    if needs:
        checklist += [*documents(source.feed), random_tenth(drawn)]
    covered = site.covered_by(taken)
    sinks = site.representatives[site.sinks] if isinstance(site, Containment) else None
    return Plan(
        site=source.site,
        method=options.method,
        cover="patterns" if sinks is None else "pages",
        unit="points" if sinks is None else "pages",
        budget=options.budget,
        page_limit=options.pages,
        pages=len(site.urls),
        content_pages=int(site.is_content.sum()) if isinstance(site, Markup) else None,
        sinks=None if sinks is None else len(sinks),
        site_cost=int(site.costs.sum()),
        sink_cost=None if sinks is None else int(site.costs[sinks].sum()),
        cost=sum(page.cost for page in selected),
        total=site.total,
        covered=covered,
        covered_before=site.covered_by(task.checked),
        upper_bound=upper_bound,
        optimal=covered == upper_bound,
        selected=(*selected, *drawn),
        checklist=tuple(checklist),
        uncovered=site.uncovered_by(taken),
        curve=_curve({**at_other_limits, options.limit: covered}) if options.curve else (),
        unfinished=source.unfinished,
        notes=(
            *site.notes,
            *include_notes,
            *checked_notes,
            *_notes(options, len(selected), checked),
        ),
    )


def sweep_tag_sets(source: Source, *, progress: Progress = silent, **given: Any) -> Sweep:
    """The paper's Table 1: a plan for each of TG0 to TG9. A time limit holds for each row."""
    options = PlanOptions(**given)
    if options.cover == "patterns":
        raise UsageError("Table 1 counts pages. Sweep without covering patterns.")
    sites = read_containment(source, list(PAPER_TAG_SETS.values()), progress)
    rows = []
    for name, site in zip(PAPER_TAG_SETS, sites, strict=True):
        pages, _ = _Task(site, options, options.deadline()).solve(progress)
        cost, covered = int(site.costs[pages].sum()), site.covered_by(pages)
        rows.append(SweepRow(source.site, name, cost, len(site.sinks), len(pages), covered))
    return Sweep(source.site, tuple(rows), site.notes)


def _curve(covered: dict[int, int]) -> tuple[CurvePoint, ...]:
    """The curve never falls, since a plan that fits one budget fits the next."""
    limits, amounts = zip(*sorted(covered.items()), strict=True)
    return tuple(map(CurvePoint, limits, accumulate(amounts, max)))


def _notes(options: PlanOptions, sample_size: int, checked: NamedPages) -> Iterator[str]:
    for why, names in ("Not on the site", checked.unknown), ("Not fetched", checked.unread):
        if names:
            yield f"{why}: {counted(len(names), 'checked page')}, such as {names[0]}."
    if options.pages and sample_size < options.pages:
        size = counted(sample_size, "page")
        yield f"The sample has {size} and not {options.pages:,}, as no other adds anything."


@dataclass(frozen=True)
class _Task:
    """A site and the options, as a coverage problem for either method."""

    site: Coverage
    options: PlanOptions
    deadline: float
    fixed: Ids = field(default_factory=NO_IDS.copy)  # pages that the sample must hold
    checked: Ids = field(default_factory=NO_IDS.copy)
    unread: int = 0  # further URLs that it must hold, whose markup is not known

    @cached_property
    def _page_costs(self) -> Ids:
        """Under a limit of pages, each page costs 1."""
        return np.ones_like(self.site.costs) if self.options.pages else self.site.costs

    @cached_property
    def spent(self) -> int:
        return int(self._page_costs[self.fixed].sum()) + (self.unread if self.options.pages else 0)

    @property
    def taken(self) -> Ids:
        return np.append(self.fixed, self.checked)

    def with_pages(self, pages: list[int]) -> "_Task":
        return replace(self, fixed=np.array([*self.fixed, *pages], np.int64))

    @cached_property
    def _left(self) -> Floats:
        return self.site.left_by(self.taken)

    @cached_property
    def _candidates(self) -> Ids:
        rows = self.site.undominated(self._page_costs[self.site.representatives])
        return rows[self.site.covers.totals(rows, self._left) > 0]

    @property
    def _papers_sinks(self) -> Ids | None:
        if self.options.method == "paper" and isinstance(self.site, Containment):
            return self.site.sinks
        return None

    @property
    def _covered_at_start(self) -> int:
        return self.site.total - int(self._left.sum())

    def _problem(self, limit: int) -> Problem:
        costs = self._page_costs[self.site.representatives]
        budget = min(limit - self.spent, int(costs.sum()))
        affordable = self._candidates[costs[self._candidates] <= budget]
        return Problem(self.site.covers, costs, self._left, budget, affordable)

    def check_budget(self, site: str) -> None:
        limit = self.options.limit
        if self.spent > limit:
            raise UsageError(
                f"The pages to include take {self.spent:,}, and the budget is {limit:,}. Raise it."
            )
        sinks = self._papers_sinks
        pages = self.site.representatives if sinks is None else self.site.representatives[sinks]
        cheapest = int(self._page_costs[pages].min())
        if limit < cheapest and not (len(self.fixed) or self.unread):
            kind = "page" if sinks is None else "sink page"
            raise SitemeasureError(
                f"A budget of {limit} is below the cheapest {kind} of {site}, which costs "
                f"{cheapest}. Raise the budget, or ignore more tags."
            )

    def solve(self, progress: Progress) -> tuple[Ids, int]:
        """The pages to add, each in turn the one that adds most, and a bound on all coverage."""
        problem = self._problem(self.options.limit)
        if (sinks := self._papers_sinks) is None:
            solution = solve_exact(problem, self.deadline, progress)
        else:
            bound = solve_roughly(problem, _BOUND_ROUNDS, self.deadline).upper_bound
            solution = Solution(solve_paper(problem, sinks), bound)
        rows = solution.rows
        by_gain = Problem(problem.sets, np.ones_like(problem.costs), self._left, len(rows), rows)
        in_order = np.fromiter(greedy_steps(by_gain), np.int64)
        return self.site.representatives[in_order], self._covered_at_start + solution.upper_bound

    def try_other_limits(self, progress: Progress) -> dict[int, int]:
        """What a quick search covers at limits around the plan's own, until all is covered."""
        own = self.options.limit
        limits = sorted({own * percent // 100 for percent in _CURVE_PERCENTS} - {0, own})
        covered: dict[int, int] = {}
        for limit in (limit for limit in limits if limit >= self.spent):
            progress("Trying other budgets", len(covered), len(limits))
            problem, sinks = self._problem(limit), self._papers_sinks
            rows = (
                quick_plan(problem, self.deadline) if sinks is None else solve_paper(problem, sinks)
            )
            covered[limit] = self._covered_at_start + problem.value(rows)
            if covered[limit] == self.site.total or time.monotonic() >= self.deadline:
                break
        return covered
