"""A comparison as text, as CSV and as a redirect map."""

from collections.abc import Iterator, Sequence
from typing import TextIO

from analysis.compare.result import Comparison, Page, Side
from analysis.output import counted, format_table, printable, write_csv

_MOST_LINES = 20  # of each kind, in a terminal
_HEADINGS = {
    "lost": "Lost",
    "removed": "Removed",
    "added": "Added",
    "changed": "Changed in their main text",
    "moved": "Moved",
    "lists": "Lists that show other pages now",
    "unchecked": "Could not be checked",
}
_EXPLANATIONS = {
    "lost": "A visitor who follows an old link to one of these does not find its content.",
    "lists": "These differ only because other pages were added, removed or changed.",
    "unchecked": "Nothing shows that these are gone or new: a crawl did not get their answer.",
}
_EVIDENCE = {
    "redirect": "redirects to",
    "text": "its text is now at",
    "title": "its title is now at",
    "address": "a page of that name is at",
}


def sentence(comparison: Comparison) -> str:
    sentences = [_fates(comparison) if comparison.asked else _changes(comparison)]
    if comparison.unchecked:
        sentences.append(f"{counted(len(comparison.unchecked), 'page')} could not be checked.")
    sides = {"old": comparison.old, "new": comparison.new}
    sentences += [f"The {name} crawl is unfinished." for name in sides if not sides[name].complete]
    return printable(" ".join(sentences))


def _fates(comparison: Comparison) -> str:
    text = (
        f"Of {counted(comparison.checked, 'old URL')} checked at {comparison.new.site}: "
        f"{comparison.kept:,} kept, {len(comparison.moved):,} moved by a redirect, "
        f"{len(comparison.lost):,} lost"
    )
    if findable := sum(bool(page.to) for page in comparison.lost):
        text += f" ({findable:,} of them found at a new address)"
    return f"{text}."


def _changes(comparison: Comparison) -> str:
    old, new, pages = comparison.old, comparison.new, comparison.pages()
    text = f"From {_name(old)} to {_name(new)}"
    if old.complete and new.complete:
        text += f", {old.content_pages:,} content pages became {new.content_pages:,}"
    counts = (f"{len(pages[name]):,} {name}" for name in ("added", "removed", "changed", "moved"))
    text += f": {', '.join(counts)}"
    if comparison.lists:
        text += f", and {counted(len(comparison.lists), 'list')} with them"
    return f"{text}."


def remark(page: Page) -> str:
    """What there is to say about a page beside its address."""
    parts = [page.reason] if page.reason else []
    if page.to:
        parts.append(f"{_EVIDENCE[page.matched_by or '']} {page.to}")
    if edit := page.edit:
        parts.append(f"{counted(edit.words_added, 'word')} added, {edit.words_removed:,} removed")
    return "; ".join(parts)


def format_comparison(comparison: Comparison) -> str:
    sections = [sentence(comparison)]
    for name, pages in comparison.pages().items():
        lines = [f"{page.url}  {remark(page)}" for page in pages]
        sections += _section(_HEADINGS[name], lines, 5 if name == "lists" else _MOST_LINES)
    links = [
        f"{link.url}  {link.reason}; on {link.sources[0]}"
        + f" and {len(link.sources) - 1:,} more" * (len(link.sources) > 1)
        for link in comparison.broken_links
    ]
    sections += _section("Targets of newly broken links", links)
    templates = [
        f"{each.name}: {counted(each.pages, 'page')}, such as {each.examples[0]}"
        for each in comparison.templates
    ]
    sections += _section("Templates with new markup, to audit again", templates)
    if types := [each for each in comparison.types if each.added or each.removed or each.changed]:
        rows = [[t.name, t.before, t.after, t.added, t.removed, t.changed] for t in types]
        header = ["page type", "before", "after", "added", "removed", "changed"]
        sections.append(format_table(header, rows))
    return "\n\n".join(sections)


def render_comparisons(comparisons: Sequence[Comparison]) -> bytes:
    from analysis.report.page import render

    words = {"headings": _HEADINGS, "explanations": _EXPLANATIONS, "evidence": _EVIDENCE}
    return render("compare.html", comparisons=comparisons, sentence=sentence, **words)


def write_changes(stream: TextIO, comparisons: Sequence[Comparison]) -> None:
    header = ["site", "change", "url", "to", "matched_by", "reason", "type", "title", "source"]
    write_csv(stream, header, (row for each in comparisons for row in _rows(each)))


def write_redirects(stream: TextIO, comparisons: Sequence[Comparison]) -> None:
    pages = (page for each in comparisons for page in each.redirects())
    rows = ([page.url, page.to, page.matched_by] for page in pages)
    write_csv(stream, ["old_url", "new_url", "matched_by"], rows)


def _rows(comparison: Comparison) -> Iterator[list[str | None]]:
    site = comparison.new.site
    for name, pages in comparison.pages().items():
        change = "list" if name == "lists" else name
        for page in pages:
            details = [page.to, page.matched_by, page.reason, page.type, page.title]
            yield [site, change, page.url, *details, None]
    for link in comparison.broken_links:
        for source in link.sources:
            yield [site, "broken_link", link.url, None, None, link.reason, None, None, source]
    for each in comparison.templates:
        reason = f"new markup on {counted(each.pages, 'page')}"
        yield [site, "template", each.examples[0], None, None, reason, each.name, None, None]


def _name(side: Side) -> str:
    return f"{side.site} ({side.date})" if side.date else side.site


def _section(heading: str, lines: list[str], most: int = _MOST_LINES) -> list[str]:
    shown = [f"  {printable(line)}".rstrip() for line in lines[:most]]
    if len(lines) > most:
        shown.append(f"  and {len(lines) - most:,} more; --csv, --json and -o list them all")
    return ["\n".join([f"{heading} ({len(lines):,})", *shown])] if lines else []
