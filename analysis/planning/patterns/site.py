"""The site as the markup patterns that each of its pages shows."""

import hashlib
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import msgspec
import numpy as np
import turbohtml

from analysis.content.pages import find_content
from analysis.feed.reading import Feed
from analysis.output import replacing
from analysis.planning.coverage import NO_PAGE, Coverage
from analysis.planning.patterns.page import PageReader
from analysis.planning.patterns.weights import Pattern
from analysis.planning.sets import Flags, Floats, Ids, Sets
from analysis.planning.sources import Source
from analysis.planning.tags import TagSet
from analysis.progress import Progress, silent
from analysis.types.sketch import sketch_markup
from analysis.types.templates import NO_TYPE, find_templates

CACHE_NAME = "patterns.cache"
_FEWEST_PAGES_CACHED = 200


@dataclass(frozen=True)
class Markup(Coverage):
    """A class is the pages with the same patterns. Those that only variants show weigh 0."""

    names: list[str]  # by pattern
    titles: list[str]  # by page
    types: Ids  # by page: an index of `type_names`, or NO_TYPE for a variant
    type_names: list[str]
    is_partial: bool  # whether the site has more pages than these

    @cached_property
    def is_content(self) -> Flags:
        return self.types >= 0

    @cached_property
    def representatives(self) -> Ids:
        by_merit = np.lexsort((self.costs, ~self.is_content))
        return by_merit[np.unique(self.classes[by_merit], return_index=True)[1]]

    @cached_property
    def spread(self) -> Floats:
        """By pattern: how many content pages show it."""
        return self.holders(np.flatnonzero(self.is_content))

    def pages_with(self, pattern: int) -> Flags:
        only = np.zeros(len(self.names))
        only[pattern] = 1
        return self.covers.totals(np.arange(len(self.covers)), only)[self.classes] > 0

    def undominated(self, costs: Ids) -> Ids:
        return np.flatnonzero(self.is_content[self.representatives])

    def stand_ins(self, sample: Ids) -> Ids:
        """The page of its own type whose patterns are most like its own, by Jaccard's index."""
        sizes = self.covers.totals(np.arange(len(self.covers)), self.weights)[self.classes]
        places, best = np.full(len(self.urls), NO_PAGE), np.zeros(len(self.urls))
        for place, page in enumerate(sample):
            (pages,) = np.nonzero(self.is_content & (self.types == self.types[page]))
            own = self.weights * self.holders(np.array([page]))
            shared = self.covers.totals(self.classes[pages], own)
            likeness = shared / np.maximum(sizes[pages] + sizes[page] - shared, 1)
            places[pages[likeness > best[pages]]] = place
            best[pages] = np.maximum(best[pages], likeness)
        return places

    def uncovered_by(self, pages: Ids) -> tuple[str, ...]:
        """The most widespread first."""
        return self.ranked(np.flatnonzero(self.left_by(pages)), self.spread)

    def ranked(self, patterns: Ids, scores: Floats) -> tuple[str, ...]:
        order = np.argsort(-scores[patterns], kind="stable")
        return tuple(self.names[pattern] for pattern in patterns[order])


class _Reading(msgspec.Struct):
    """What is read from the HTML, in a form that a feed can keep for the next command."""

    key: str
    patterns: list[Pattern]
    covers: tuple[bytes, bytes, bytes]  # by class
    urls: list[str]
    pages: list[tuple[int, int, str, bytes]]  # class, cost, title and markup sketch
    notes: tuple[str, ...]


def read_patterns(source: Source, ignored: TagSet, progress: Progress = silent) -> Markup:
    reading = _cached_reading(source, ignored, progress)
    classes, costs, titles, sketches = map(list, zip(*reading.pages, strict=True))
    content = np.arange(len(reading.urls))
    if source.feed:
        state = source.feed.state
        ids = [state.ids[url] for url in reading.urls]
        sketches = [row.markup_sketch for url_id in ids if (row := state.rows[url_id])]
        content = np.flatnonzero(find_content(state).is_content[ids])
    found = find_templates(
        [reading.urls[page] for page in content],
        [sketches[page] for page in content],
        [titles[page] for page in content],
    )
    types = np.full(len(reading.urls), NO_TYPE)
    types[content] = found.template_of

    covers, class_of = Sets.from_bytes(reading.covers), np.array(classes)
    is_shown = covers.spread(class_of[content], np.ones(len(content)), len(reading.patterns)) > 0
    return Markup(
        reading.urls,
        np.array(costs),
        class_of,
        covers,
        np.array([weight for weight, _ in reading.patterns], float) * is_shown,
        reading.notes,
        [name for _, name in reading.patterns],
        titles,
        types,
        [template.name for template in found.templates],
        source.unfinished is not None,
    )


def _cached_reading(source: Source, ignored: TagSet, progress: Progress) -> _Reading:
    """`plan`, `audit` and `report` share one reading of a feed, until its pages change."""
    if not source.feed or (source.page_count or 0) < _FEWEST_PAGES_CACHED:
        return _read(source, ignored, progress, key="")
    path, key = source.feed.path / CACHE_NAME, _cache_key(source.feed, ignored)
    with suppress(OSError, msgspec.DecodeError):
        if (reading := msgspec.msgpack.decode(path.read_bytes(), type=_Reading)).key == key:
            return reading
    reading = _read(source, ignored, progress, key)
    with suppress(OSError), replacing(path) as file:  # the feed may be read-only
        file.write(msgspec.msgpack.encode(reading))
    return reading


def _cache_key(feed: Feed, ignored: TagSet) -> str:
    code = [file.read_bytes() for file in sorted(Path(__file__).parents[1].rglob("*.py"))]
    crawl = feed.manifest.started, feed.log_bytes, feed.complete
    return hashlib.sha256(repr((code, sorted(ignored), crawl)).encode()).hexdigest()


def _read(source: Source, ignored: TagSet, progress: Progress, key: str) -> _Reading:
    reader = PageReader(ignored)
    class_numbers: dict[bytes, int] = {}
    covers = Sets()

    def summarize(html: str) -> tuple[int, int, str, bytes]:
        patterns, cost, title = reader.read(html)
        members = np.sort(np.fromiter(patterns, np.int64, len(patterns)))
        number = class_numbers.setdefault(hashlib.sha256(members.data).digest(), len(covers))
        if number == len(covers):
            covers.add(members)
        # A feed's rows hold their sketches.
        return number, cost, title, b"" if source.feed else sketch_markup(turbohtml.parse(html))

    read = source.read(summarize, progress)
    patterns = list(reader.numbers)
    return _Reading(key, patterns, covers.to_bytes(), read.urls, read.by_page, read.notes)
