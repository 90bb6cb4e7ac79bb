"""The longer views of a site's size: its details, the paper's Table 2, and CSV."""

from collections.abc import Mapping, Sequence
from dataclasses import astuple, fields
from typing import TextIO

from analysis.output import counted, format_table, printable, write_csv, write_json
from analysis.size.paper import QUOTED_ROWS, Spread, Table2Row
from analysis.size.summary import SiteSize, format_sizes, format_types

_CAUSES_SHOWN = 3  # --json has them all
_TABLE2_COLUMNS = [field.name for field in fields(Table2Row)]


def write_sizes(
    stream: TextIO, sizes: Sequence[SiteSize], view: str, unmeasured: Mapping[str, str] = {}
) -> None:
    """`view` is json, csv, table2, quoted (Table 2 with the paper's rows), answer, brief or full.

    `unmeasured` has the error of each site that gave no size.
    """
    if view == "json":
        write_json(stream, [size.to_json() for size in sizes])
    elif view == "csv":
        write_sizes_csv(stream, sizes, unmeasured)
    elif view == "answer":
        print(*(_with_types(size.sentence(), size) for size in sizes), sep="\n", file=stream)
    elif view in {"table2", "quoted"}:
        rows = {size.site: size.table2 for size in sizes} | dict.fromkeys(unmeasured)
        table = format_table2(rows, quoted=view == "quoted")
        print(table, *_footnotes(sizes, unmeasured), sep="\n", file=stream)
    elif view == "full":
        print(format_sizes(sizes), *map(format_details, sizes), sep="\n\n", file=stream)
    elif sizes:
        print(format_sizes(sizes), *_footnotes(sizes, unmeasured), sep="\n", file=stream)


def _footnotes(sizes: Sequence[SiteSize], unmeasured: Mapping[str, str]) -> list[str]:
    """Under a table: the sites whose numbers need a word."""
    lines = [size.sentence() for size in sizes if size.reason or len(size.notes()) > 1]
    lines += [printable(f"{site} was not measured: {error}") for site, error in unmeasured.items()]
    return ["", *lines] if lines else []


def format_details(size: SiteSize) -> str:
    """The answer for one site, and what a migration quote needs beside it."""
    so_far = "" if size.complete else " fetched so far"
    documents = ", ".join(f"{count:,} {kind}" for kind, count in size.documents.items())
    causes, others = size.uncounted[:_CAUSES_SHOWN], size.uncounted[_CAUSES_SHOWN:]
    lines = [
        f"Distinct indexable pages: {size.indexable_pages:,} of {size.pages_fetched:,}{so_far}.",
        f"Documents{so_far}: {documents or 'none'}.",
        *(f"Not counted: {each}." for each in causes),
    ]
    if others:
        urls = sum(each.urls for each in others)
        lines.append(f"Not counted: {urls:,} more, for {counted(len(others), 'other cause')}.")
    if size.paper_reason:
        lines.append(f"The paper's method gives no estimate: {size.paper_reason}.")
    if size.paper_spread:
        lines.append(_describe_spread(size.paper_spread))
    answer = _with_types(size.sentence(), size) + "\n" * bool(size.types)
    return "\n".join([answer, *map(printable, lines)])


def _with_types(text: str, size: SiteSize) -> str:
    return f"{text}\n\n{format_types(size)}" if size.types else text


def format_table2(rows: dict[str, Table2Row | None], *, quoted: bool = False) -> str:
    """Sites in the paper's columns; with `quoted`, the paper's own rows follow."""
    if quoted:
        rows = rows | {f"{name} (quoted)": row for name, row in QUOTED_ROWS.items()}
    header = ["site", "a_total", "a*", "v_total", "v*", "a_k/a_total"]
    return format_table(header, [[site, *_table2_cells(row)] for site, row in rows.items()])


def write_sizes_csv(
    stream: TextIO, sizes: Sequence[SiteSize], unmeasured: Mapping[str, str] = {}
) -> None:
    header = ["site", "complete", "pages_fetched", "indexable_pages"]
    header += ["pages", "pages_low", "pages_high", "links", "links_low", "links_high"]
    header += ["paper_pages", "paper_links", *_TABLE2_COLUMNS]
    header += ["verdict", "reason", "measured", "not_counted", "advice"]
    header += ["content_pages", "content_pages_low", "content_pages_high"]
    rows: list[list[object]] = [
        [
            *(size.site, size.complete, size.pages_fetched, size.indexable_pages),
            *astuple(size.pages),
            *astuple(size.links),
            *(astuple(size.paper) if size.paper else [None] * 2),
            *(astuple(size.table2) if size.table2 else [None] * len(_TABLE2_COLUMNS)),
            *(size.verdict, size.failure or size.reason, size.period()),
            "; ".join(map(str, size.uncounted)),
            " ".join(size.advice),
            *astuple(size.content_pages),
        ]
        for size in sizes
    ]
    for site, error in unmeasured.items():
        cells = {"site": site, "verdict": "not measured", "reason": error}
        rows.append([cells.get(column) for column in header])
    write_csv(stream, header, rows)


def _table2_cells(row: Table2Row | None) -> list[object]:
    if row is None:
        return [None] * len(_TABLE2_COLUMNS)
    return [row.a_total, round(row.a_star), row.v_total, round(row.v_star), f"{row.share:.2f}"]


def _describe_spread(spread: Spread) -> str:
    start = f"The paper's method over {spread.shuffles:,} shuffles ({spread.failed:,} failed)"
    if not spread.pages:
        return f"{start} gives no estimate."
    pages, links = (
        f"{median:,.0f} ({low:,.0f} to {high:,.0f})"
        for low, median, high in (spread.pages, spread.links)
    )
    return f"{start}, as median (5th to 95th percentile): pages {pages}, links {links}."
