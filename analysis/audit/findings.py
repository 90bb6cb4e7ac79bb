"""An audit's result: the failures of all checked pages, grouped by cause and sized."""

import math
import time
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from analysis.audit.checks import IMPACTS, Failure, PageCheck
from analysis.audit.sample import AuditSample
from analysis.audit.sizing import Sizer
from analysis.errors import SitemeasureError
from analysis.output import counted, replacing
from analysis.planning.result import Plan
from analysis.planning.sets import Ids
from analysis.size.estimator import Interval

RESULT_NAME = "audit.json"
CAVEAT = "Automatic checks find only part of the barriers. Check the sample by hand too."
_EXAMPLES = 3
_Z = 1.645  # of a 90% interval


@dataclass(frozen=True)
class Finding:
    rule: str
    help: str
    help_url: str
    criteria: tuple[str, ...]  # of WCAG; none if the rule is only a best practice
    impact: str
    element: str
    html: str
    types: tuple[str, ...]  # of the checked pages that have it, the most frequent first
    found_on: int  # checked pages
    pages: Interval
    examples: tuple[str, ...]


@dataclass(frozen=True)
class Audit:
    site: str
    checked_at: str  # the first check's time
    checker: str
    pages_checked: int
    content_pages: Interval
    findings: tuple[Finding, ...]  # by impact, and then by pages
    not_checked: dict[str, str]  # URLs, and why
    plan: Plan  # the sample to check by hand
    notes: tuple[str, ...]

    @property
    def rules(self) -> list[list[Finding]]:
        """The findings of each rule."""
        by_rule = defaultdict(list)
        for finding in self.findings:
            by_rule[finding.rule].append(finding)
        return list(by_rule.values())

    def to_json(self) -> dict[str, Any]:
        return msgspec.json.decode(msgspec.json.encode(self), type=dict[str, Any])


def save_audit(feed: Path, audit: Audit) -> None:
    with replacing(feed / RESULT_NAME) as file:
        file.write(msgspec.json.encode(audit))


def last_audit(feed: Path) -> Audit | None:
    try:
        return msgspec.json.decode((feed / RESULT_NAME).read_bytes(), type=Audit)
    except FileNotFoundError:
        return None
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise SitemeasureError(
            f"{feed / RESULT_NAME} is damaged ({error}). Delete it, or audit the site again."
        ) from None


def summarize_checks(
    sample: AuditSample,
    checks: Sequence[PageCheck],
    total: Interval,
    notes: Sequence[str] = (),
) -> Audit:
    """`total` is the site's content pages."""
    site = sample.site
    done = [check for check in checks if not check.error]
    numbers = {url: page for page, url in enumerate(site.urls) if site.is_content[page]}
    urls = [check.url for check in done if check.url in numbers]
    checked = np.array([numbers[url] for url in urls], np.int64)
    sizer = Sizer(site, checked, np.isin(urls, list(sample.random_urls)), sample.unfetched)

    causes: defaultdict[tuple[str, str], dict[str, Failure]] = defaultdict(dict)
    for check in done:
        for failure in check.failures:
            causes[failure.rule, failure.element].setdefault(check.url, failure)
    share_fetched = len(numbers) / max(total.estimate, 1)
    findings = []
    for (_, element), by_url in causes.items():
        has_defect = np.isin(urls, list(by_url))
        types = Counter(site.type_names[each] for each in site.types[checked[has_defect]])
        if (seen := int(has_defect.sum())) and total.high != len(urls):
            pages = _interval(seen, sizer.draw(has_defect, element), total, share_fetched)
        else:  # all pages were checked, or only a screen such as the log-in has the defect
            pages = Interval(count := seen or len(by_url), count, count)
        findings.append(_finding(by_url, types, pages))
    findings.sort(key=lambda each: (IMPACTS.index(each.impact), -each.pages.estimate, each.rule))
    failed = {check.url: check.error for check in checks if check.error}
    return Audit(
        sample.plan.site,
        time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(min(check.time for check in checks))),
        done[0].checker if done else "",
        len(done),
        total,
        tuple(findings),
        failed,
        sample.plan,
        (*_failure_notes(failed), *_style_notes(done), *notes),
    )


def _finding(by_url: dict[str, Failure], types: Counter[str], pages: Interval) -> Finding:
    worst = min(by_url.values(), key=lambda failure: IMPACTS.index(failure.impact))
    return Finding(
        worst.rule,
        worst.help,
        worst.help_url,
        worst.criteria,
        worst.impact,
        worst.element,
        worst.html,
        tuple(name for name, _ in types.most_common()),
        len(by_url),
        pages,
        tuple(by_url)[:_EXAMPLES],
    )


def _interval(seen: int, draws: Ids, total: Interval, share_fetched: float) -> Interval:
    """The doubt about the site's size adds to that about the share of its pages."""
    if total.high is None:
        low, estimate = seen + np.percentile(draws, [5, 50])
        return Interval(round(estimate), max(math.floor(low * share_fetched), seen), None)
    normal = np.random.default_rng(1).standard_normal(len(draws))
    ends = np.where(normal < 0, total.low, total.high)
    scaled = draws * (ends / total.estimate) ** (np.abs(normal) / _Z)
    estimate, (low, high) = round(seen + np.median(draws)), seen + np.percentile(scaled, [5, 95])
    # Some pages were not checked, so the ends must differ: equal ones would mean "exact".
    return Interval(
        estimate,
        max(min(math.floor(low), estimate - 1), seen),
        max(min(max(math.ceil(high), estimate + 1), total.high), estimate),
    )


def _failure_notes(failed: dict[str, str]) -> Iterator[str]:
    for why, count in Counter(failed.values()).items():
        url = next(url for url in failed if failed[url] == why)
        yield f"Not checked: {counted(count, 'page')}, such as {url} ({why})."


def _style_notes(checks: Sequence[PageCheck]) -> Iterator[str]:
    if urls := [check.url for check in checks if check.lacks_styles]:
        yield (
            f"A style sheet did not load on {counted(len(urls), 'page')}, such as {urls[0]}, so "
            "contrast there may differ. If robots.txt forbids it, allow it or add --ignore-robots."
        )
