"""The comparison of two crawls, or of a list of old URLs with a crawl that asked for them."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from analysis.compare import edits
from analysis.compare.crawls import Crawl, home_of, relocate
from analysis.compare.fates import Fate, Finding, Tracer
from analysis.compare.result import BrokenLink, Comparison, Page, Side, TemplateChange, TypeChange
from analysis.content.pages import is_software_link
from analysis.feed.faults import why_broken
from analysis.feed.reading import Feed
from analysis.feed.records import Outcome
from analysis.feed.state import NO_URL
from analysis.types.sketch import split_sketch
from analysis.types.templates import find_templates

_MOST_READ = 3000  # pages that are read from the WARC files; the rest are judged by their type
_FEWEST_FOR_A_TEMPLATE = 10  # pages with the same new text, if that is half of their type
_EXAMPLES = 3


def compare_feeds(old: Feed, new: Feed, *, asked: bool = False) -> Comparison:
    """`asked`: the new crawl requested each of `old_urls(old)`."""
    return _Comparer(Crawl(old), Crawl(new), asked=asked).compare()


def old_urls(old: Feed, new_home: str) -> list[str]:
    """What a new site must still answer for, as it would spell them: content and documents."""
    home, urls = home_of(old), old.state.urls
    moved = (relocate(urls[url_id], home, new_home) for url_id in _worth_keeping(Crawl(old)))
    return [url for url in moved if url.startswith(new_home)]


def compare_list(name: str, urls: Sequence[tuple[str, str]], new: Feed) -> Comparison:
    """Each of `urls` is an old URL, and the same on the new site, which its crawl requested."""
    crawl = Crawl(new)
    tracer = Tracer(None, crawl, was_asked=True)
    result = Comparison(Side(name, None, None, True, len(urls)), _side(crawl), asked=True)
    for old_url, url in urls:
        finding = tracer.trace(url)
        if finding.fate is Fate.GONE:
            finding = tracer.search(url, NO_URL, finding)
        _enter(result, Page(old_url), finding, crawl)
    return result


def _enter(result: Comparison, page: Page, finding: Finding, new: Crawl) -> None:
    """Count an old page, or list it, by what became of its address."""
    if finding.fate is Fate.KEPT:
        result.kept += 1
        return
    to = None if finding.page == NO_URL else new.state.urls[finding.page]
    listing = {
        Fate.REDIRECTED: result.moved,
        Fate.GONE: result.lost if result.asked else result.moved,
        Fate.UNCHECKED: result.unchecked,
    }[finding.fate]
    listing.append(replace(page, reason=finding.reason, to=to, matched_by=finding.matched_by))


class _Comparer:
    def __init__(self, old: Crawl, new: Crawl, *, asked: bool) -> None:
        self._old, self._new, self._asked = old, new, asked
        self._tracer = Tracer(old, new, was_asked=asked)
        self._backwards = Tracer(new, old)
        self._template = old.texts.template | new.texts.template
        self._result = Comparison(_side(old), _side(new), asked)
        self._pairs: dict[int, int] = {}  # an old page, and the new one that it has become
        self._gone: dict[int, str | None] = {}  # old pages with no successor, and why
        self._added: list[int] = []
        self._old_type: dict[int, str] = {}
        self._new_type: dict[int, str] = {}

    def compare(self) -> Comparison:
        findings = self._pair_pages()
        self._find_added()
        self._assign_types()
        for page, finding in findings.items():
            if self._asked or page not in self._gone:  # a removed page may be a mere list
                _enter(self._result, self._old_page(page), finding, self._new)
        self._sort_out_text()
        self._compare_markup()
        self._compare_links()
        for pages in self._result.pages().values():
            pages.sort(key=lambda page: page.url)
        return self._result

    def _old_page(self, page: int) -> Page:
        row = self._old.row(page)
        return Page(row.url, row.title, self._old_type.get(page))

    def _new_page(self, page: int) -> Page:
        row = self._new.row(page)
        return Page(row.url, row.title, self._new_type.get(page))

    def _pair_pages(self) -> dict[int, Finding]:
        """Find what each old page has become. Returns the finding for each."""
        old, new, tracer = self._old, self._new, self._tracer
        pages = _worth_keeping(old) if self._asked else old.pages
        findings = {page: tracer.trace(old.state.urls[page], page) for page in pages}
        self._pairs = {page: each.page for page, each in findings.items() if each.page != NO_URL}
        taken = set(self._pairs.values())
        for page, finding in findings.items():
            if finding.fate is not Fate.GONE:
                continue
            found = findings[page] = tracer.search(old.state.urls[page], page, finding)
            if found.page != NO_URL and found.page not in taken:
                self._pairs[page] = found.page
                continue
            self._gone[page] = finding.reason
            # A page that was there before may take a lost one's visitors, but that is no move.
            if not (self._asked and found.matched_by == "text"):
                findings[page] = finding
        was_page, is_page = old.graph.is_page, new.graph.is_page
        self._pairs = {a: b for a, b in self._pairs.items() if was_page[a] and is_page[b]}
        return findings

    def _find_added(self) -> None:
        taken = set(self._pairs.values())
        for page in self._new.pages:
            if page in taken:
                continue
            finding = self._backwards.trace(self._new.state.urls[page], page)
            if finding.fate is Fate.UNCHECKED:
                reason = f"perhaps new: in the old crawl, {finding.reason}"
                if not self._asked:  # there, the question is what became of the old URLs
                    self._result.unchecked.append(replace(self._new_page(page), reason=reason))
            elif finding.fate is Fate.GONE or not self._old.content.is_content[finding.page]:
                self._added.append(page)

    def _assign_types(self) -> None:
        """One set of types serves both crawls: an old page has the type of what it has become."""
        old, new = self._old, self._new
        current = sorted({*new.pages, *self._pairs.values()})
        former = [page for page in old.pages if page not in self._pairs]
        rows = [*map(new.row, current), *map(old.row, former)]
        found = find_templates(
            [row.url for row in rows],
            [row.markup_sketch for row in rows],
            [row.title or "" for row in rows],
        )
        names = [found.templates[index].name for index in found.template_of.tolist()]
        self._new_type = dict(zip(current, names, strict=False))
        self._old_type = dict(zip(former, names[len(current) :], strict=True))
        self._old_type |= {page: self._new_type[after] for page, after in self._pairs.items()}

    def _differences(self) -> dict[int, edits.Difference]:
        """By old page, for those that may have changed."""
        found, relinked = {}, set()
        for page, after in self._pairs.items():
            difference, is_relinked = edits.differ(
                self._old, page, self._new, after, self._template
            )
            if difference or is_relinked:
                found[page] = difference
            if is_relinked:
                relinked.add(page)
        # The same change on most pages of a type was made in their template.
        sizes = Counter(self._old_type[page] for page in self._pairs)
        changes = Counter(
            (self._old_type[page], piece)
            for page, each in found.items()
            for piece in each.removed | each.added
        )
        boilerplate = {
            piece
            for (name, piece), pages in changes.items()
            if pages >= max(_FEWEST_FOR_A_TEMPLATE, sizes[name] / 2)
        }
        found = {page: each.less(boilerplate) for page, each in found.items()}
        return {page: each for page, each in found.items() if each or page in relinked}

    def _sort_out_text(self) -> None:
        """Tell the pages that were added, removed or edited from the lists that show them."""
        old, new, result = self._old, self._new, self._result
        differences = self._differences()
        stride = 1 + (len(differences) + len(self._added) + len(self._gone)) // _MOST_READ
        votes: defaultdict[str | None, list[bool]] = defaultdict(list)  # by type: is it a list?
        changed, rotating = set(), edits.rotating_pieces(differences.values())

        with old.feed.warc_path.open("rb") as old_warc, new.feed.warc_path.open("rb") as new_warc:

            def read(crawl: Crawl, url_id: int, page: Page, turn: int) -> edits.Reading | None:
                if turn % stride and len(votes[page.type]) >= _EXAMPLES:
                    return None
                warc = old_warc if crawl is old else new_warc
                reading = edits.read(crawl, warc, url_id, self._template)
                votes[page.type].append(reading.is_list)
                return reading

            def is_list(page: Page, reading: edits.Reading | None) -> bool:
                cast = votes[page.type]
                return reading.is_list if reading else 2 * sum(cast) > len(cast)

            for turn, url_id in enumerate(self._added):
                page = self._new_page(url_id)
                if is_list(page, read(new, url_id, page, turn)):
                    result.lists.append(replace(page, reason="added"))
                else:
                    result.added.append(page)
            for turn, (url_id, reason) in enumerate(() if self._asked else self._gone.items()):
                page = replace(self._old_page(url_id), reason=reason)
                if is_list(page, read(old, url_id, page, turn)):
                    result.lists.append(replace(page, reason="removed"))
                else:
                    result.removed.append(page)
            for turn, (url_id, difference) in enumerate(differences.items()):
                page = self._old_page(url_id)
                after = read(new, self._pairs[url_id], page, turn)
                edit = None
                if after and difference:
                    before = edits.read(old, old_warc, url_id, self._template)
                    edit = edits.edit_between(before, after, difference, rotating)
                if edit or (difference and not after and not is_list(page, None)):
                    result.changed.append(replace(page, edit=edit))
                    changed.add(url_id)
                elif is_list(page, after):
                    result.lists.append(replace(page, reason="changed"))
        self._count_by_type(changed)

    def _count_by_type(self, changed: set[int]) -> None:
        columns = [
            Counter(types[page] for page in pages if page in types)
            for types, pages in (
                (self._old_type, self._old.pages),
                (self._new_type, self._new.pages),
                (self._new_type, self._added),
                (self._old_type, self._gone),
                (self._old_type, changed),
            )
        ]
        self._result.types = [
            TypeChange(name, *(column[name] for column in columns))
            for name, _ in (columns[0] + columns[1]).most_common()
        ]

    def _compare_markup(self) -> None:
        """A template changed if most of its pages gained or lost the same box."""
        sizes = Counter(self._old_type[page] for page in self._pairs)
        changes: defaultdict[tuple[str, int], list[int]] = defaultdict(list)
        for page, after in self._pairs.items():
            sketches = self._old.row(page).markup_sketch, self._new.row(after).markup_sketch
            if sketches[0] != sketches[1]:
                first, second = (
                    {*memoryview(split_sketch(each)[1]).cast("H")} for each in sketches
                )
                for feature in first ^ second:
                    changes[self._old_type[page], feature].append(after)
        touched: defaultdict[str, set[int]] = defaultdict(set)
        for (name, _), pages in changes.items():
            if 2 * len(pages) > sizes[name]:
                touched[name].update(pages)
        urls = self._new.state.urls
        for name, members in sorted(touched.items(), key=lambda item: (-len(item[1]), item[0])):
            examples = tuple(sorted(urls[page] for page in members)[:_EXAMPLES])
            self._result.templates.append(TemplateChange(name, len(members), examples))

    def _compare_links(self) -> None:
        """Links in the content whose target was not broken in the old crawl."""
        old, new, graph = self._old, self._new, self._new.graph
        chosen = graph.is_broken[graph.targets] & new.content.is_content[graph.sources]
        # An outage may have left these without an answer.
        chosen &= ~np.isin(graph.targets, list(self._tracer.in_doubt))
        sources = defaultdict(set)
        links = graph.sources[chosen].tolist(), graph.targets[chosen].tolist()
        for source, target in zip(*links, strict=True):
            sources[target].add(source)
        visited = {*self._pairs.values(), *self._added}  # by both crawls, or known to be new
        for target, pages in sources.items():
            url = new.state.urls[target]
            before = self._backwards.counterpart(url)
            if before == NO_URL:
                pages &= visited
            elif old.row(old.graph.final[before]).outcome not in (Outcome.PAGE, Outcome.FILE):
                continue
            pages = {page for page in pages if not is_software_link(new.state, page, target)}
            if found_on := tuple(sorted(new.state.urls[page] for page in pages)):
                reason = why_broken(new.state, graph, target)
                self._result.broken_links.append(BrokenLink(url, reason, found_on))
        self._result.broken_links.sort(key=lambda link: (-len(link.sources), link.url))


def _worth_keeping(crawl: Crawl) -> list[int]:
    files = np.flatnonzero(crawl.graph.outcomes == Outcome.FILE.code).tolist()
    return sorted(crawl.pages + files)


def _side(crawl: Crawl) -> Side:
    feed = crawl.feed
    return Side(feed.site, home_of(feed), feed.dates[1] or None, feed.complete, len(crawl.pages))
