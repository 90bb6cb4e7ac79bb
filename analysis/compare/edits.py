"""Whether a page's own text was edited, or only what it shows of other pages.

The sketches say which pages differ at all. Only those are read from the WARC files.
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import takewhile
from typing import BinaryIO

from turbohtml import Document, Element, Node

from analysis.compare.crawls import Crawl
from analysis.compare.result import Edit
from analysis.content.addresses import is_further_page
from analysis.feed.warc import read_page
from analysis.web import markup, urls
from analysis.web.text import prose_pieces

_HEADINGS = "h1, h2, h3, h4"
_ENTRIES = ":is(li, tr, dt, pre > a):not(nav *, aside *, footer *)"
_MOST_WORDS_IN_AN_ENTRY = 50
_WORDS_OF_A_LINK = 4
_LISTED_SHARE = 0.6  # of its words, from which a page is a list
_FEWEST_ROTATIONS = 2
_SENTENCE_WORDS = 5
_NUMBER = re.compile(r"\d+")
_LONGEST_QUOTE = 200


@dataclass(frozen=True)
class Difference:
    """The pieces of main text that only one version of a page has, by their hashes."""

    removed: frozenset[int]
    added: frozenset[int]

    def __bool__(self) -> bool:
        return bool(self.removed or self.added)

    def less(self, pieces: set[int]) -> "Difference":
        return Difference(self.removed - pieces, self.added - pieces)


@dataclass(frozen=True)
class Reading:
    is_list: bool
    own: list[tuple[int, str]]  # its main text, less what it shows of other pages
    words: Counter[str]  # all that a visitor sees


def differ(
    old: Crawl, before: int, new: Crawl, after: int, template: frozenset[int]
) -> tuple[Difference, bool]:
    """The difference in prose, and whether the links differ on a page that has little else."""
    if old.row(before).text_sketch == new.row(after).text_sketch:
        return Difference(frozenset(), frozenset()), False
    first, second = old.texts.sketch(before), new.texts.sketch(after)
    counts = [
        Counter(
            piece
            for piece, words in zip(each.prose, each.words, strict=True)
            if words and piece not in template
        )
        for each in (first, second)
    ]
    # Text that a link elsewhere on the page repeats is taken for a label, and is still there.
    removed = frozenset(counts[0] - counts[1]).difference(second.labels)
    added = frozenset(counts[1] - counts[0]).difference(first.labels)
    labels = {*first.labels} - template, {*second.labels} - template
    is_relinked = labels[0] != labels[1] and len(counts[1]) < 2 * max(map(len, labels))
    return Difference(removed, added), is_relinked


def read(crawl: Crawl, warc: BinaryIO, page: int, template: frozenset[int]) -> Reading:
    row = crawl.row(page)
    document, _ = markup.parse(*read_page(warc, row))
    prose = [(piece, text) for piece, text in prose_pieces(document) if piece not in template]
    teasers = {text for node in _teasers(document, row.url) for text in node.stripped_strings}
    entries = [each for each in document.select(_ENTRIES) if _is_entry(each, row.url)]
    listed = teasers.union(*(entry.stripped_strings for entry in entries))
    words = Counter[bool]()  # by whether they are listed
    for _, text in prose:
        words[text in listed] += len(text.split())
    words[True] += _WORDS_OF_A_LINK * min(len(entries), len(crawl.texts.of(page).labels))
    is_list = words[True] > _LISTED_SHARE * words.total()
    borrowed = listed if is_list else teasers
    own = [(piece, text) for piece, text in prose if text not in borrowed]
    return Reading(is_list, own, Counter(" ".join(markup.visible_text(document)).split()))


def rotating_pieces(differences: Iterable[Difference]) -> set[int]:
    """The pieces that left several pages and came to several others, as random quotations do."""
    left, came = Counter[int](), Counter[int]()
    for difference in differences:
        left.update(difference.removed)
        came.update(difference.added)
    return {piece for piece, pages in (left & came).items() if pages >= _FEWEST_ROTATIONS}


def edit_between(
    before: Reading, after: Reading, difference: Difference, rotating: set[int]
) -> Edit | None:
    """None if the page's own words are the same, however they are marked up."""

    def texts(reading: Reading, pieces: frozenset[int]) -> list[str]:
        # "Sold out" also comes and goes, and is news.
        return [
            text
            for piece, text in reading.own
            if piece in pieces and not (piece in rotating and text.count(" ") >= _SENTENCE_WORDS)
        ]

    removed, added = texts(before, difference.removed), texts(after, difference.added)
    old, new = " ".join(removed).split(), " ".join(added).split()
    if after.is_list and _NUMBER.sub("", "".join(old)) == _NUMBER.sub("", "".join(new)):
        return None  # "Page 2 of 31"
    if "".join(old) == "".join(new):
        return None
    lost, gained = Counter(old) - Counter(new), Counter(new) - Counter(old)
    if (lost or gained) and not (
        lost & (before.words - after.words) or gained & (after.words - before.words)
    ):
        return None  # words that went into a link, or came out of one
    return Edit(lost.total(), gained.total(), _quote(old, new), _quote(new, old))


def _quote(words: list[str], other: list[str]) -> str:
    """From a little before the first word that differs."""
    same = sum(
        1 for _ in takewhile(lambda pair: pair[0] == pair[1], zip(words, other, strict=False))
    )
    start = max(0, same - 5)
    text = " ".join(words[start:])
    return "…" * bool(start) + text[:_LONGEST_QUOTE] + "…" * (len(text) > _LONGEST_QUOTE)


def _teasers(document: Document, url: str) -> Iterator[Node]:
    """What stands under headings that link to other pages, as excerpts do."""
    linked = [each for each in document.select(_HEADINGS) if _is_link(each, url)]
    alike = Counter((heading.tag, heading.attr("class")) for heading in linked)
    for heading in linked:
        box = heading.closest("article, li")
        if box and box.select_one(_HEADINGS) == heading:
            yield box
        elif alike[heading.tag, heading.attr("class")] > 1 or is_further_page(url):
            box = heading
            while isinstance(parent := box.parent, Element) and _has_one_heading(parent):
                box = parent
            yield box
            yield from takewhile(_has_no_heading, box.next_siblings) if box == heading else ()


def _is_entry(element: Element, url: str) -> bool:
    """Whether it is a short line of a list or table that links to another page of the site."""
    anchor = element.select_one("a[href]") or element.closest("a[href]")
    return len(element.text.split()) <= _MOST_WORDS_IN_AN_ENTRY and _leads_away(anchor, url)


def _is_link(heading: Element, url: str) -> bool:
    anchor = heading.select_one("a[href]") or heading.closest("a[href]")
    is_whole = bool(anchor and 2 * len(anchor.text.strip()) >= len(heading.text.strip()))
    return is_whole and _leads_away(anchor, url)


def _leads_away(anchor: Element | None, url: str) -> bool:
    target = anchor and urls.resolve(url, anchor.attr("href") or "")
    if not target or not target.startswith(f"{urls.origin_of(url)}/"):
        return False
    return target != url and urls.past_origin(target) != "/"


def _has_one_heading(element: Element) -> bool:
    return len(element.find_all(_HEADINGS.split(", "), limit=2)) == 1  # type: ignore[arg-type]


def _has_no_heading(node: Node) -> bool:
    return not (
        isinstance(node, Element) and (node.matches(_HEADINGS) or node.select_one(_HEADINGS))
    )
