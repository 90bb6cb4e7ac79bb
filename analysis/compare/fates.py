"""What became of an old URL in a new crawl, and where its text is now."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable
from dataclasses import dataclass, replace
from enum import Enum, auto
from functools import cached_property

import numpy as np

from analysis.compare.crawls import Crawl, home_of, relocate
from analysis.content.texts import MainText
from analysis.feed.records import Manifest, Outcome, UrlRecord
from analysis.feed.state import NO_URL
from analysis.size.verdict import unanswered_urls
from analysis.web.urls import path_of

_GONE_STATUSES = {404, 410}
_HOME_NAMES = {"index", "home", "default"}
_MOST_PAGES_FOR_A_CLUE = 12  # a piece of text that more pages hold does not tell which is meant
_FEWEST_WORDS = 20  # for text alone to show that two pages are one


class Fate(Enum):
    KEPT = auto()
    REDIRECTED = auto()  # to the same content
    GONE = auto()
    UNCHECKED = auto()


@dataclass(frozen=True, slots=True)
class Finding:
    fate: Fate
    page: int = NO_URL  # in the new crawl
    reason: str | None = None
    matched_by: str | None = None  # what leads to `page`: a redirect, its text, title or address


class Tracer:
    """Follows the pages of one crawl into another. Without `old`, only URLs are known."""

    def __init__(self, old: Crawl | None, new: Crawl, *, was_asked: bool = False) -> None:
        """`was_asked`: the new crawl requested each old URL, so any error there is a loss."""
        self._old, self._new, self._was_asked = old, new, was_asked
        self._homes = (home_of(old.feed), home_of(new.feed)) if old else None

    def counterpart(self, url: str) -> int:
        """The id of an old URL in the new crawl, or NO_URL."""
        return self._new.find(relocate(url, *self._homes) if self._homes else url)

    def trace(self, url: str, page: int = NO_URL) -> Finding:
        """`page` is the URL's id in the old crawl."""
        new = self._new
        if (asked := self.counterpart(url)) == NO_URL:
            if page == NO_URL or self._was_asked or self._may_be_hidden[page]:
                return Finding(Fate.UNCHECKED, reason="the crawl did not reach it")
            return Finding(Fate.GONE, reason="no longer linked")
        end = int(new.graph.final[asked])
        if new.row(end).outcome not in (Outcome.PAGE, Outcome.FILE):
            return self._without_a_page(end)
        if self._was_asked and end != new.home and _is_unbuilt(new.row(end)):
            return Finding(Fate.UNCHECKED, reason="it takes a browser to see what it shows")
        original = int(new.content.variant_of[end])
        shown = original if original != NO_URL and new.content.is_content[original] else end
        if asked == end and (shown != new.home or shown == end):
            return Finding(Fate.KEPT, end)
        if self._is_same(url, page, shown):
            if asked == end:
                return Finding(Fate.KEPT, shown)
            return Finding(Fate.REDIRECTED, shown, matched_by="redirect")
        verb = "shows" if asked == end else "redirects to"
        other = "the home page" if shown == new.home else f"other content at {new.state.urls[end]}"
        return Finding(Fate.GONE, reason=f"{verb} {other}")

    def _without_a_page(self, end: int) -> Finding:
        row = self._new.row(end)
        if row.outcome is Outcome.REDIRECT:
            if end in self._new.state.redirects:
                return Finding(Fate.GONE, reason="redirects in a loop")
            target = row.redirect and (row.redirect.target or row.redirect.href)
            return Finding(Fate.UNCHECKED, reason=f"redirects off the site, to {target}")
        if row.outcome is Outcome.SOFT_404 or row.status in _GONE_STATUSES:
            return Finding(Fate.GONE, reason=row.reason)
        if row.outcome is Outcome.BROKEN and self._was_asked and end not in self.in_doubt:
            return Finding(Fate.GONE, reason=row.reason)
        return Finding(Fate.UNCHECKED, reason=row.reason or "the crawl did not reach it")

    @cached_property
    def in_doubt(self) -> set[int]:
        """The errors that a ban or an outage may have caused."""
        state = self._new.state
        errors = [] if self._new.feed.complete else state.rows_with(Outcome.BROKEN)
        refusals = (state.ids[row.url] for row in errors if row.is_refusal)
        return {*unanswered_urls(state), *refusals}

    def _is_same(self, url: str, page: int, shown: int) -> bool:
        old, new = self._old, self._new
        if not old or page == NO_URL or old.row(page).outcome is Outcome.FILE:
            is_home = path_of(url) in ("/", new.feed.manifest.folder) or _slug(url) in _HOME_NAMES
            return is_home or shown != new.home
        if page == old.home and shown == new.home:
            return True
        if _likeness(old.texts.of(page), new.texts.of(shown)):
            return True
        # A new theme or editor may cut the same words into other pieces.
        return shown != new.home and old.headline(page) == new.headline(shown) != ()

    @cached_property
    def _may_be_hidden(self) -> list[bool]:
        """By old id: whether something other than its removal may keep it from the new crawl."""
        old, new = self._old, self._new
        assert old
        has_other_scope = _scope(old.feed.manifest) != _scope(new.feed.manifest)
        if has_other_scope or not new.feed.complete or new.state.unrendered_pages():
            return [True] * len(old.state.urls)
        ids = np.array([self.counterpart(url) for url in old.state.urls])
        is_unknown = ids == NO_URL
        hidden = np.zeros(len(ids), bool)
        hidden[old.state.starts] = True
        if any(sitemap.may_hide_pages for sitemap in new.state.sitemaps.values()):
            hidden |= np.array(old.state.listed, bool)
        hidden &= is_unknown
        ends = new.graph.final[ids]
        is_shown = np.isin(new.graph.outcomes[ends], [Outcome.PAGE.code, Outcome.FILE.code])
        for page in np.flatnonzero(old.graph.is_page & ~is_unknown & ~is_shown).tolist():
            hidden[page] = self._without_a_page(ends[page]).fate is Fate.UNCHECKED
        # Whatever only such pages linked to is hidden as well.
        behind = defaultdict(list)
        into_unknown = is_unknown[old.graph.targets]
        links = old.graph.sources[into_unknown].tolist(), old.graph.targets[into_unknown].tolist()
        for source, target in zip(*links, strict=True):
            behind[source].append(target)
        reached = np.flatnonzero(hidden).tolist()
        for page in reached:
            targets = behind.pop(page, [])
            hidden[targets] = True
            reached += targets
        return list(hidden)

    def search(self, url: str, page: int, gone: Finding) -> Finding:
        """The finding for a gone page, with the new page that it has become if there is one."""
        successor, evidence = self._successor(url, page) or (NO_URL, None)
        return replace(gone, page=successor, matched_by=evidence)

    def _successor(self, url: str, page: int) -> tuple[int, str] | None:
        old, new = self._old, self._new
        if not old or old.row(page).outcome is Outcome.FILE:
            return _sole(self._by_slug.get(_slug(url)), "address")
        text = old.texts.of(page)
        clues: Counter[int] = Counter()
        for piece, words in text.prose.items():
            if len(holders := self._by_piece.get(piece, ())) <= _MOST_PAGES_FOR_A_CLUE:
                clues.update(dict.fromkeys(holders, words))
        candidates = [each for each, _ in clues.most_common(_MOST_PAGES_FOR_A_CLUE)]
        scores = {each: _likeness(text, new.texts.of(each)) for each in candidates}
        best = max(scores, key=scores.__getitem__, default=NO_URL)
        if scores.get(best) and (
            text.words >= _FEWEST_WORDS or old.headline(page) == new.headline(best)
        ):
            return best, "text"
        return _sole(self._by_headline.get(old.headline(page)), "title")

    @cached_property
    def _by_piece(self) -> dict[int, list[int]]:
        holders = defaultdict(list)
        for page in self._new.pages:
            for piece in self._new.texts.of(page).prose:
                holders[piece].append(page)
        return holders

    @cached_property
    def _by_headline(self) -> dict[Hashable, list[int]]:
        return _index(self._new.pages, self._new.headline)

    @cached_property
    def _by_slug(self) -> dict[Hashable, list[int]]:
        files = np.flatnonzero(self._new.graph.outcomes == Outcome.FILE.code).tolist()
        return _index(self._new.pages + files, lambda page: _slug(self._new.state.urls[page]))


def _is_unbuilt(page: UrlRecord) -> bool:
    """An app answers 200 with one shell for every address, whether or not it has such a page."""
    return bool(page.script_shell and page.script_fault)


def _likeness(old: MainText, new: MainText) -> float:
    """The Dice coefficient of their words if they are the same content, and else 0.

    They are if it reaches a half, or if one is nearly all in the other, as when comments are lost.
    """
    shared, words = old.words_shared(new), (old.words, new.words)
    dice = 2 * shared / (sum(words) or 1)
    return dice if dice >= 0.5 or shared >= max(0.8 * min(words), 3 * _FEWEST_WORDS) else 0


def _scope(manifest: Manifest) -> dict[str, object]:
    """The options that keep pages out of a crawl."""
    options = ("include", "exclude", "subdomains", "ignore_robots")
    scope = {name: manifest.scope.get(name) or None for name in options}
    return {**scope, "depth": manifest.scope.get("depth"), "folder": manifest.folder}


def _slug(url: str) -> str:
    """The last step of the path without its extension, unless that is a mere number."""
    name = path_of(url).rstrip("/").rpartition("/")[2].partition(".")[0].lower()
    return "" if name.isdigit() or "?" in url else name


def _index(pages: list[int], key: Callable[[int], Hashable]) -> dict[Hashable, list[int]]:
    index = defaultdict(list)
    for page in pages:
        if name := key(page):
            index[name].append(page)
    return index


def _sole(pages: list[int] | None, evidence: str) -> tuple[int, str] | None:
    return (pages[0], evidence) if pages and len(pages) == 1 else None
