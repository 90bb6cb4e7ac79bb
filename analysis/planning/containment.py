"""The paper's relation R (Definitions 1 and 2): a page covers the pages that it contains."""

import os
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from analysis.errors import SitemeasureError
from analysis.planning.compiling import bit_count, compiled, compiled_part, lowest_bit
from analysis.planning.coverage import NO_PAGE, Coverage
from analysis.planning.sets import Bitmap, Flags, Ids, Sets, bitmap
from analysis.planning.sources import Source
from analysis.planning.tags import MAX_TAG_NAMES, Code, Codes, TagReader, TagSet
from analysis.progress import Progress, silent

Joined = tuple[Codes, Ids]  # arrays end to end, and where each starts

MAX_CLASSES = 150_000

_BUCKETS = 64  # of tag names, in the filter on tag counts
_LEVELS = 128  # different counts that the filter tells apart
_CREDIT = 32  # how many more tests than finds the search from the longest down may make
_MOST_THREADS = 4
_ONE = np.uint64(1)


@dataclass(frozen=True)
class Containment(Coverage):
    """A class is the pages with one tag sequence. As a member, it weighs its number of pages."""

    @cached_property
    def sinks(self) -> Ids:
        """The classes that no other contains (Definition 3), in URL order."""
        sinks = self.undominated(np.zeros(len(self.covers), np.int64))
        return sinks[np.argsort(self.representatives[sinks])]

    def pairs(self) -> list[tuple[str, str]]:
        """Each p and q with p R q, among the representatives of the classes."""
        urls = [self.urls[page] for page in self.representatives]
        return sorted(
            (urls[p], urls[q]) for q in range(len(urls)) for p in self.covers.members(q) if p != q
        )

    def undominated(self, costs: Ids) -> Ids:
        """Leave out each class that another contains at no higher price."""
        free = bitmap(np.ones(len(costs), bool))
        found = []
        for row in np.lexsort((-np.arange(len(costs)), costs)).tolist():
            if int(free[row // 64]) >> row % 64 & 1:
                found.append(row)
                self.covers.remove_from(free, row)
        return np.sort(found)

    def stand_ins(self, sample: Ids) -> Ids:
        """The first page that contains it."""
        places = np.full(len(self.covers), NO_PAGE)
        for place in reversed(range(len(sample))):
            places[self.covers.members(self.classes[sample[place]])] = place
        return places[self.classes]

    def uncovered_by(self, pages: Ids) -> tuple[str, ...]:
        return tuple(self.urls[page] for page in np.flatnonzero(self.left_by(pages)[self.classes]))


def read_containment(
    source: Source, tag_sets: Sequence[TagSet], progress: Progress = silent
) -> Iterator[Containment]:
    """The containment for each set of ignored tags, from one reading of the pages."""
    reader = TagReader()
    kept_by_set = [reader.kept(ignored) for ignored in tag_sets]
    ever_kept = np.logical_or.reduce(kept_by_set)
    distinct: dict[bytes, int] = {}

    def summarize(html: str) -> list[int]:
        tags = reader.read(html)
        sequence = distinct.setdefault(_only(ever_kept, tags.codes), len(distinct))
        if sequence >= MAX_CLASSES:
            raise SitemeasureError(
                f"{source.site} is over the limit of {MAX_CLASSES:,} different tag sequences. "
                "Ignore more tags, or cover patterns instead of pages."
            )
        return [sequence, *(int(tags.costs @ kept.take(tags.codes)) for kept in kept_by_set)]

    reading = source.read(summarize, progress)
    sequence_ids, *costs_by_set = np.array(reading.by_page).T
    for kept, costs in zip(kept_by_set, costs_by_set, strict=True):
        sequences, classes = _collapse([np.frombuffer(key, Code) for key in distinct], kept)
        classes = classes[sequence_ids]
        weights = np.bincount(classes).astype(float)
        covers = contained_sequences(sequences, progress)
        yield Containment(reading.urls, costs, classes, covers, weights, reading.notes)


def _only(kept: Flags, codes: Codes) -> bytes:
    return codes[kept.take(codes)].tobytes()


def _collapse(sequences: list[Codes], kept: Flags) -> tuple[list[Codes], Ids]:
    """The distinct sequences of kept tags, shortest first, and which one each input became."""
    keys = [_only(kept, sequence) for sequence in sequences]
    numbers = {key: number for number, key in enumerate(sorted(dict.fromkeys(keys), key=len))}
    return [np.frombuffer(key, Code) for key in numbers], np.array([numbers[key] for key in keys])


def contained_sequences(sequences: Sequence[Codes], progress: Progress = silent) -> Sets:
    """For each q, q and every p with p R q. The sequences are distinct, and shortest first."""
    joined = _join(sequences)
    unended = _join([_missing_end_tags(sequence) for sequence in sequences])
    contained = Sets()

    def search(q: int, candidates: Bitmap) -> Bitmap:
        has_tag = np.zeros(2 * MAX_TAG_NAMES, bool)
        has_tag[sequences[q]] = True
        found, known = (
            np.zeros_like(candidates),
            (contained.starts, contained.words, contained.masks),
        )
        _search(q, candidates, found, joined, unended, has_tag, known)
        return found

    candidates = _with_no_more_tags(sequences)
    with ThreadPoolExecutor(min(os.cpu_count() or 1, _MOST_THREADS)) as threads:
        # The 64 sequences of one word are searched at once, with the results of the words before.
        for first in range(0, len(sequences), 64):
            for found in list(threads.map(search, range(first, first + 64), candidates)):
                contained.add_bitmap(found)
            progress("Comparing pages", len(contained), len(sequences))
    return contained


def _join(arrays: Sequence[Codes]) -> Joined:
    return np.concatenate(arrays), np.cumsum([0, *map(len, arrays)])


def _missing_end_tags(sequence: Codes) -> Codes:
    """By Definition 2 ii, no page that has one of these contains this one."""
    present = set(np.bincount(sequence).nonzero()[0].tolist())
    return np.array([code + 1 for code in present if code | 1 not in present], Code)


def _with_no_more_tags(sequences: Sequence[Codes]) -> Iterator[Bitmap]:
    """For each q, the sequences before it that have no kind of tag more often than q has.

    Names share buckets and high counts share a level, so a few others pass too.
    """
    counts = np.array([np.bincount((s >> 1) % _BUCKETS, minlength=_BUCKETS) for s in sequences])
    at_most = np.zeros((_BUCKETS, _LEVELS, len(sequences) // 64 + 1), np.uint64)
    levels = np.empty_like(counts)
    for bucket, column in enumerate(counts.T):
        levels[:, bucket] = np.minimum(np.unique(column, return_inverse=True)[1], _LEVELS - 1)
        for level in range(levels[:, bucket].max() + 1):
            passing = bitmap(levels[:, bucket] <= level)
            at_most[bucket, level, : len(passing)] = passing
    buckets = np.flatnonzero(levels.any(axis=0))
    for q, own_levels in enumerate(levels[:, buckets]):
        candidates = np.bitwise_and.reduce(at_most[buckets, own_levels, : q // 64 + 1])
        candidates[-1] &= (1 << q % 64) - 1
        yield candidates


@compiled
def _search(
    q: int,
    candidates: Bitmap,
    found: Bitmap,
    sequences: Joined,
    unended: Joined,
    has_tag: Flags,
    known: tuple[Ids, NDArray[np.int32], Bitmap],
) -> None:
    """Set in `found` what q contains. R is transitive, which saves tests in both directions."""
    starts, words, masks = known
    # From the longest down: if q contains p, it contains all that p contains. This pass goes on
    # while it finds more sequences than it makes tests.
    p, credit = q // 64 * 64 - 1, _CREDIT
    while p >= 0 and credit > 0:
        bit = _ONE << np.uint64(p & 63)
        if candidates[p >> 6] & ~found[p >> 6] & bit:
            candidates[p >> 6] ^= bit
            credit -= 1
            if _contains(q, p, sequences, unended, has_tag):
                for at in range(starts[p], starts[p + 1]):
                    credit += bit_count(masks[at] & ~found[words[at]])
                    found[words[at]] |= masks[at]
        p -= 1
    # From the shortest up: q cannot contain a p that contains something which q does not.
    for word in range(len(candidates)):
        untested = candidates[word] & ~found[word]
        while untested:
            p = word * 64 + lowest_bit(untested)
            bit = untested & ~(untested - _ONE)
            untested ^= bit
            found[word] |= bit  # for now, since the set of p holds p itself
            first, at = (starts[p], starts[p + 1] - 1) if word < q >> 6 else (0, -1)
            while at >= first and not masks[at] & ~found[words[at]]:
                at -= 1
            if at >= first or not _contains(q, p, sequences, unended, has_tag):
                found[word] ^= bit
    found[q >> 6] |= _ONE << np.uint64(q & 63)


@compiled_part
def _contains(q: int, p: int, sequences: Joined, unended: Joined, has_tag: Flags) -> bool:
    """Whether p R q. Unsigned indices spare numba its check for negative ones."""
    end_tags, bounds = unended
    for at in range(bounds[p], bounds[p + 1]):
        if has_tag[end_tags[at]]:
            return False
    codes, bounds = sequences
    shift, most_shift = bounds[q] - bounds[p], bounds[q + 1] - bounds[p + 1]
    end = bounds[p + 1]
    # Match a common footer from behind, which saves walking through all of a long q to reach it.
    while end > bounds[p] and codes[np.uint64(end - 1)] == codes[np.uint64(end - 1 + most_shift)]:
        end -= 1
    for at in range(bounds[p], end):
        while codes[np.uint64(at)] != codes[np.uint64(at + shift)]:
            shift += 1
            if shift > most_shift:
                return False
    return True
