"""The few things most worth mending, in words for the first screen."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, islice

from analysis.audit.checks import IMPACTS
from analysis.audit.findings import Audit
from analysis.audit.text import pages_in_words
from analysis.check.result import Kind
from analysis.output import counted
from analysis.report.faults import Breakage, Faults

_MOST = 5
_MOST_TEMPLATES = _MOST_BARRIERS = 2
_FAULTS = {  # the most urgent first
    Kind.STYLE: "missing style sheet",
    Kind.SCRIPT: "missing script",
    Kind.LINK: "broken link",
    Kind.IMAGE: "missing image",
    Kind.MEDIA: "missing media file",
    Kind.OUTSIDE: "dead outside link",
    Kind.FRAGMENT: "broken in-page link",
}


@dataclass(frozen=True)
class Mend:
    what: str
    detail: str
    section: str  # of the report


def choose_mends(faults: Faults, audit: Audit | None) -> list[Mend]:
    return list(islice(chain(_barriers(audit), _by_urgency(faults)), _MOST))


def _barriers(audit: Audit | None) -> Iterator[Mend]:
    """Of the defects that shut visitors out, those on the most pages."""
    grave = [each for each in audit.findings if each.impact in IMPACTS[:2]] if audit else []
    for finding in sorted(grave, key=lambda each: -each.pages.estimate)[:_MOST_BARRIERS]:
        detail = f"The element “{finding.element}” fails this on {pages_in_words(finding.pages)}."
        yield Mend(f"Accessibility: {finding.help}", detail, "audit")


def _by_urgency(faults: Faults) -> Iterator[Mend]:
    in_templates = [link for link in faults.broken if link.template][:_MOST_TEMPLATES]
    for link in in_templates:
        yield Mend(
            f"One {_FAULTS[link.kind]} in a template: {_name(link)}",
            f"It is on {counted(link.pages, 'page')}, and one change mends them all.",
            "broken",
        )
    for kind, fault in _FAULTS.items():
        alike = [link for link in faults.broken if link.kind is kind]
        told = sum(link.kind is kind for link in in_templates)
        if others := [link for link in alike if not any(link is each for each in in_templates)]:
            yield Mend(
                counted(len(others), f"other {fault}" if told else fault),
                f"{'Such as ' if others[1:] else ''}{_name(others[0])}, "
                f"on {counted(others[0].pages, 'page')}.",
                "broken",
            )
    if faults.dead:
        yield Mend(
            f"{counted(len(faults.dead), 'dead URL')} in a sitemap or list",
            "Search engines and bookmarks that lead there end in an error.",
            "dead",
        )
    if faults.orphans:
        yield Mend(
            f"{counted(len(faults.orphans), 'page')} that no link leads to",
            "Visitors can only get there by a search.",
            "orphans",
        )
    if faults.copies:
        yield Mend(
            f"{counted(len(faults.copies), 'page')} with copies at other addresses",
            "Search engines have to guess which is the original.",
            "copies",
        )
    if chains := sum(len(each.hops) > 2 for each in faults.redirects):
        yield Mend(
            f"{counted(chains, 'link')} with a chain of redirects",
            "Each step makes the visitor wait.",
            "redirects",
        )


def _name(link: Breakage) -> str:
    way = link.targets[0].ways[0]
    return f"“{(link.label or way.text or way.href)[:60]}”"
