"""Plans as a table, JSON, CSV, a list of URLs, and configuration for pa11y-ci and Lighthouse CI."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import asdict, astuple, fields
from pathlib import Path
from typing import Any, TextIO
from urllib.parse import quote

from analysis.output import counted, format_table, printable, write_csv, write_json
from analysis.planning.result import Plan, Role, SelectedPage, Status, Sweep, SweepRow
from analysis.planning.sample import in_words
from analysis.planning.sources import Source

_CSV_HEADER = ("url", "role", "cost", "adds", "stands_for", "reason")
_EXAMPLES = 5
_ADVICE = {Status.NO_ROOM: "no room: raise --pages", Status.NOT_DRAWN: "use --add-random"}


def write_plans(stream: TextIO, plans: Sequence[Plan], form: str, source: Source) -> None:
    """`source` tells where the pages are, if they are a folder's files."""
    selected = [page for plan in plans for page in plan.selected]
    pages, folder = [page.url for page in selected], source.folder
    if form in ("pa11y", "lighthouse"):  # these cannot check a document
        pages = [page.url for page in selected if not page.is_document]
    if source.base_url:
        pages, folder = _under(source.base_url, pages), None
    match form:
        case "table":
            print("\n\n".join(map(describe, plans)), file=stream)
        case "json":
            write_json(stream, [plan.to_json() for plan in plans])
        case "csv":
            write_csv(stream, _CSV_HEADER, map(_csv_row, selected))
        case "urls":
            stream.writelines(f"{printable(page)}\n" for page in pages)
        case "pa11y":
            # It would take a bare path for the name of a host.
            write_json(stream, {"urls": _under(folder.as_uri(), pages) if folder else pages})
        case "lighthouse":
            write_json(stream, {"ci": {"collect": _lighthouse_collect(pages, folder)}})


def write_sweeps(stream: TextIO, sweeps: Sequence[Sweep], form: str) -> None:
    header = [field.name for field in fields(SweepRow)]
    rows = [row for sweep in sweeps for row in sweep.rows]
    if form == "json":
        write_json(stream, list(map(asdict, rows)))
    elif form == "csv":
        write_csv(stream, header, map(astuple, rows))
    else:
        print(format_table(header, map(astuple, rows)), file=stream)


def _csv_row(page: SelectedPage) -> tuple[object, ...]:
    return page.url, page.role, page.cost, page.adds, len(page.stands_for), page.reason


def _lighthouse_collect(pages: list[str], folder: Path | None) -> dict[str, Any]:
    """Lighthouse CI serves a folder by itself, and puts its port into the URLs."""
    if folder and pages:  # given no URL, it would choose pages of its own
        return {"staticDistDir": str(folder), "url": _under("http://localhost", pages)}
    return {"url": pages}


def _under(base_url: str, paths: list[str]) -> list[str]:
    return [f"{base_url.rstrip('/')}/{quote(path)}" for path in paths]


def describe(plan: Plan) -> str:
    parts = ["\n".join(map(printable, _summary(plan)))]
    if plan.selected:
        selected = [(p.url, p.cost, p.adds, _why(p)) for p in plan.selected]
        parts.append(format_table(("page", "cost", "adds", "why"), selected))
    if missing := [each for each in plan.checklist if each.status is not Status.IN_SAMPLE]:
        rows = [(each.item, _ADVICE.get(each.status, each.status), each.url) for each in missing]
        parts.append(format_table(("WCAG-EM also asks for", "state", "page"), rows))
    if plan.uncovered:
        parts.append(printable(_left_over(plan)))
    if plan.curve:
        points = [(p.budget, p.covered, _share(p.covered, plan.total)) for p in plan.curve]
        limit = "pages" if plan.page_limit else "budget"
        parts.append(format_table((limit, "covered", "share"), points))
    return "\n\n".join(parts)


def _summary(plan: Plan) -> Iterator[str]:
    size = f"{plan.site}: {counted(plan.pages, 'page')} at cost {plan.site_cost:,}"
    if plan.sinks is not None:
        size += f", {counted(plan.sinks, 'sink')} at cost {plan.sink_cost:,}"
    yield f"{size}."
    if plan.content_pages not in (None, plan.pages):
        yield f"Only the markup of its {plan.content_pages:,} content pages counts."
    drawn = sum(page.role is Role.RANDOM for page in plan.selected)
    unit = "pages" if plan.cover == "pages" else "pattern points"
    yield (
        f"Plan: {counted(len(plan.selected) - drawn, 'page')} at cost {plan.cost:,}, covering "
        f"{plan.covered:,} of {plan.total:,} {unit} ({_share(plan.covered, plan.total)})."
    )
    if plan.covered_before:
        yield f"The pages already checked cover {plan.covered_before:,} of these."
    yield f"Upper bound: {plan.upper_bound:,}." + (" The plan is optimal." if plan.optimal else "")
    if drawn:
        yield f"Added at random, outside the budget: {counted(drawn, 'page')}."
    yield from plan.notes


def _why(page: SelectedPage) -> str:
    return f"included on request; {page.reason}" if page.role is Role.INCLUDED else page.reason


def _left_over(plan: Plan) -> str:
    if plan.cover == "patterns":
        features = list(dict.fromkeys(filter(None, map(in_words, plan.uncovered))))[:_EXAMPLES]
        which = f"among them other cases of {', '.join(features)}" if features else "all details"
        return f"Left uncovered: {counted(len(plan.uncovered), 'pattern')}, {which}."
    folders = Counter(url.partition("?")[0].rpartition("/")[0] for url in plan.uncovered)
    most = ", ".join(f"{n:,} in {folder or '.'}/" for folder, n in folders.most_common(_EXAMPLES))
    which = f"of which {most}" if len(folders) > 1 else f"such as {plan.uncovered[0]}"
    return f"Left uncovered: {counted(len(plan.uncovered), 'page')}, {which}"


def _share(part: int, total: int) -> str:
    """Rounded down, so that 100% means all."""
    return f"{1000 * part // total / 10 if total else 100:.1f}%"
