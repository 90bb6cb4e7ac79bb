"""The pages to check: the plan that a report is given, and what it says about it."""

from collections import Counter
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import msgspec

from analysis.errors import UsageError
from analysis.feed.state import CrawlState
from analysis.planning.pagelists import read_names
from analysis.planning.planner import make_plan
from analysis.planning.result import Plan, Role, Status
from analysis.planning.sample import in_words
from analysis.planning.sources import Source
from analysis.progress import Progress
from analysis.userfiles import read_text


@dataclass(frozen=True)
class SampleFacts:
    plan: Plan
    titles: dict[str, str]  # by URL
    patterns_shown: int
    not_shown: list[str]  # those of the other patterns that have a name in plain words
    statuses: list[tuple[Status, int]]  # how many items of the checklist have each

    @classmethod
    def of(cls, plan: Plan, state: CrawlState) -> "SampleFacts":
        rows = (state.rows[state.ids[pick.url]] for pick in plan.selected if pick.url in state.ids)
        return cls(
            plan,
            {row.url: row.title for row in rows if row and row.title},
            sum(len(pick.patterns) for pick in plan.selected),
            list(dict.fromkeys(filter(None, map(in_words, plan.uncovered)))),
            Counter(item.status for item in plan.checklist).most_common(),
        )


def plan_from_file(source: Source, path: Path, progress: Progress) -> Plan:
    """A saved plan as it is, or else a plan of just the pages that the file lists."""
    text = read_text(path)
    with suppress(msgspec.DecodeError, RecursionError):
        for plan in msgspec.json.decode(text, type=list[Plan]):
            if plan.site == source.site:
                return plan
        raise UsageError(f"{path} holds no plan of {source.site}. Name the feed that it is for.")

    def plan_of(pages: int) -> Plan:
        return make_plan(source, pages=pages, include=path, curve=False, progress=progress)

    names = len(read_names(path)[0])
    if not names:
        raise UsageError(f"{path} lists no page.")
    # Several names may mean one page, and the plan must not fill the room that this leaves.
    plan = plan_of(names)
    pages = sum(pick.role is Role.INCLUDED for pick in plan.selected)
    return plan if pages == len(plan.selected) else plan_of(pages)
