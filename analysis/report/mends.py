"""The few things most worth mending, in words for the first screen."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, islice
from urllib.parse import unquote

from analysis.audit.checks import IMPACTS
from analysis.audit.findings import Audit
from analysis.audit.text import pages_in_words
from analysis.check.result import Kind
from analysis.output import counted
from analysis.report.faults import Breakage, Faults
from analysis.web.urls import past_origin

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


def choose_mends(faults: Faults, audit: Audit | None, urls: list[str]) -> list[Mend]:
    return list(islice(chain(_barriers(audit), _by_urgency(faults, urls)), _MOST))


def _barriers(audit: Audit | None) -> Iterator[Mend]:
    """Of the defects that shut visitors out, or else of all, those on the most pages."""
    findings = audit.findings if audit else ()
    grave = [each for each in findings if each.impact in IMPACTS[:2]] or findings
    for finding in sorted(grave, key=lambda each: -each.pages.estimate)[:_MOST_BARRIERS]:
        detail = f"The element “{finding.element}” fails this on {pages_in_words(finding.pages)}."
        yield Mend(f"Accessibility: {finding.help}", detail, "audit")


def _by_urgency(faults: Faults, urls: list[str]) -> Iterator[Mend]:
    in_templates = [link for link in faults.broken if link.template]
    if len(in_templates) > _MOST_TEMPLATES:
        names = " and ".join(map(_name, in_templates[:_MOST_TEMPLATES]))
        yield Mend(
            f"{len(in_templates):,} broken links or files in templates",
            f"Such as {names}. Each is on up to {in_templates[0].pages:,} pages, "
            "and takes one change to mend.",
            "broken",
        )
    else:
        for link in in_templates:
            yield Mend(
                f"One {_FAULTS[link.kind]} in a template: {_name(link)}",
                f"It is on {counted(link.pages, 'page')}, and one change mends them all.",
                "broken",
            )
    for kind, fault in _FAULTS.items():
        if others := [link for link in faults.broken if link.kind is kind and not link.template]:
            first, is_told = others[0], any(link.kind is kind for link in in_templates)
            page = unquote(past_origin(urls[first.targets[0].ways[0].pages[0]]))
            where = counted(first.pages, "page") if first.pages > 1 else f"the page {page}"
            yield Mend(
                counted(len(others), f"other {fault}" if is_told else fault),
                f"{'Such as ' if others[1:] else ''}{_name(first)}, on {where}",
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
    """A link by its text, and a file by its name."""
    way = link.targets[0].ways[0]
    text = way.text if link.kind in (Kind.LINK, Kind.OUTSIDE, Kind.FRAGMENT) else ""
    return f"“{(link.label or text or way.href.rstrip('/').rpartition('/')[2])[:60]}”"
