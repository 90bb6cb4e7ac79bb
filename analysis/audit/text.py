"""An audit for a person to read."""

from analysis.audit.findings import CAVEAT, Audit, Finding
from analysis.output import counted, format_table, printable
from analysis.size.estimator import Interval

_MOST_ROWS = 25
_HEADER = ("pages", "90% interval", "impact", "WCAG", "rule", "element", "example")


def describe(audit: Audit) -> str:
    pages = pages_in_words(audit.content_pages, "content page")
    defects = counted(len(audit.findings), "defect")
    lines = [
        f"{audit.site} has {pages}. {audit.checker} checked {audit.pages_checked:,} pages "
        f"on {audit.checked_at[:10]}.",
        f"It found {defects} under {counted(len(audit.rules), 'rule')}.",
    ]
    parts = ["\n".join(map(printable, lines))]
    if audit.findings:
        parts.append(format_table(_HEADER, map(_row, audit.findings[:_MOST_ROWS])))
    if rest := audit.findings[_MOST_ROWS:]:
        parts.append(f"The report and --json have the other {len(rest):,}.")
    parts.append("\n".join(map(printable, [*audit.notes, CAVEAT])))
    return "\n\n".join(parts)


def pages_in_words(pages: Interval, noun: str = "page") -> str:
    if pages.high is None:
        return f"at least {counted(pages.low, noun)}"
    return "about " * (pages.low < pages.high) + counted(pages.estimate, noun)


def _row(finding: Finding) -> tuple[object, ...]:
    estimate, low, high = finding.pages.estimate, finding.pages.low, finding.pages.high
    interval = (
        f"at least {low:,}" if high is None else f"{low:,} to {high:,}" if low < high else "exact"
    )
    criteria = ", ".join(finding.criteria) or None
    example = finding.examples[0].removeprefix("/".join(finding.examples[0].split("/")[:3]))
    return estimate, interval, finding.impact, criteria, finding.rule, finding.element, example
