"""The site as the markup patterns that each of its pages shows."""

import hashlib
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from analysis.planning.coverage import NO_PAGE, Coverage
from analysis.planning.patterns.page import page_patterns
from analysis.planning.patterns.tokens import Shape, token_shape
from analysis.planning.patterns.weights import Pattern
from analysis.planning.progress import Progress, silent
from analysis.planning.sets import Floats, Ids, Sets
from analysis.planning.sources import Source
from analysis.planning.tags import LONGEST_CACHED, TagSet


@dataclass(frozen=True)
class Markup(Coverage):
    """A class is the pages with the same patterns."""

    names: list[str]  # by pattern

    def stand_ins(self, sample: Ids) -> Ids:
        """The page whose patterns are most like its own, by Jaccard's index."""
        classes = np.arange(len(self.covers))
        sizes = self.covers.totals(classes, self.weights)
        places, best = np.full(len(classes), NO_PAGE), np.zeros(len(classes))
        for place, page in enumerate(sample):
            shared = self.covers.totals(classes, self.weights * self.holders(np.array([page])))
            likeness = shared / np.maximum(sizes + sizes[self.classes[page]] - shared, 1)
            places[likeness > best] = place
            best = np.maximum(best, likeness)
        return places

    def uncovered_by(self, pages: Ids) -> tuple[str, ...]:
        """The most widespread first."""
        spread = self.holders(np.arange(len(self.urls)))
        return self.ranked(np.flatnonzero(self.left_by(pages)), spread)

    def ranked(self, patterns: Ids, scores: Floats) -> tuple[str, ...]:
        order = np.argsort(-scores[patterns], kind="stable")
        return tuple(self.names[pattern] for pattern in patterns[order])


def read_patterns(source: Source, ignored: TagSet, progress: Progress = silent) -> Markup:
    remembered_shape = lru_cache(maxsize=2**15)(token_shape)
    numbers: dict[Pattern, int] = {}
    class_numbers: dict[bytes, int] = {}
    covers = Sets()

    def shape_of(token: str) -> Shape:
        return (token_shape if len(token) > LONGEST_CACHED else remembered_shape)(token, ignored)

    def summarize(html: str) -> tuple[int, int]:
        patterns, cost = page_patterns(html, shape_of)
        for new in sorted(patterns.difference(numbers)):  # a set's order differs between runs
            numbers[new] = len(numbers)
        members = np.sort(np.fromiter(map(numbers.__getitem__, patterns), np.int64))
        number = class_numbers.setdefault(hashlib.sha256(members.data).digest(), len(covers))
        if number == len(covers):
            covers.add(members)
        return number, cost

    reading = source.read(summarize, progress)
    classes, costs = np.array(reading.summaries).T
    weights = np.array([weight for weight, _ in numbers], float)
    names = [name for _, name in numbers]
    return Markup(reading.urls, costs, classes, covers, weights, reading.notes, names)
