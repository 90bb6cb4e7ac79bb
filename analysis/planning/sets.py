"""Many sets of small numbers, stored as the non-empty 64-bit words of their bitmaps.

Relation R is sparse on one site and holds for most pairs on the next. This is compact for both,
where a sparse matrix of a large forum would not fit in memory.
"""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from analysis.planning.compiling import compiled, lowest_bit

Ids = NDArray[np.int64]
Flags = NDArray[np.bool_]
Floats = NDArray[np.float64]
Bitmap = NDArray[np.uint64]
NO_IDS: Ids = np.zeros(0, np.int64)


def bitmap(flags: Flags) -> Bitmap:
    padded = np.zeros(-(-len(flags) // 64) * 64, bool)
    padded[: len(flags)] = flags
    return np.packbits(padded, bitorder="little").view(np.uint64)


class Sets:
    """Set `k` has the bits `masks[i]` in word `words[i]`, for i in `starts[k]:starts[k + 1]`."""

    def __init__(self, sets: Iterable[Iterable[int]] = ()) -> None:
        self.starts = np.zeros(1, np.int64)
        self.words = np.zeros(0, np.int32)
        self.masks = np.zeros(0, np.uint64)
        self._count = 0
        for members in sets:
            self.add(members)

    def to_bytes(self) -> tuple[bytes, bytes, bytes]:
        return self.starts[: self._count + 1].tobytes(), self.words.tobytes(), self.masks.tobytes()

    @classmethod
    def from_bytes(cls, stored: tuple[bytes, bytes, bytes]) -> "Sets":
        sets = cls()
        sets.starts = np.frombuffer(stored[0], np.int64).copy()
        sets.words = np.frombuffer(stored[1], np.int32).copy()
        sets.masks = np.frombuffer(stored[2], np.uint64).copy()
        sets._count = len(sets.starts) - 1
        return sets

    def __len__(self) -> int:
        return self._count

    def add(self, members: Iterable[int]) -> None:
        ids = np.sort(np.fromiter(members, np.int64))
        words, firsts = np.unique(ids >> 6, return_index=True)
        bits = np.uint64(1) << (ids & 63).astype(np.uint64)
        self._add_words(words, np.bitwise_or.reduceat(bits, firsts))

    def add_bitmap(self, members: Bitmap) -> None:
        (words,) = members.nonzero()
        self._add_words(words, members[words])

    def _add_words(self, words: Ids, masks: Bitmap) -> None:
        start = self.starts[self._count]
        end = start + len(words)
        self._count += 1
        for array, length in (self.starts, self._count + 1), (self.words, end), (self.masks, end):
            if len(array) < length:
                array.resize(length + length // 8, refcheck=False)  # in place: no second copy
        self.starts[self._count] = end
        self.words[start:end], self.masks[start:end] = words, masks

    def members(self, row: int) -> Ids:
        span = slice(self.starts[row], self.starts[row + 1])
        (bits,) = np.unpackbits(self.masks[span].view(np.uint8), bitorder="little").nonzero()
        members: Ids = self.words[span][bits >> 6] * np.int64(64) + (bits & 63)
        return members

    def remove_from(self, live: Bitmap, row: int) -> None:
        span = slice(self.starts[row], self.starts[row + 1])
        live[self.words[span]] &= ~self.masks[span]

    def totals(self, rows: Ids, values: Floats, live: Bitmap | None = None) -> Floats:
        """By row: the sum of its members' values, or of those that are `live`."""
        live = bitmap(values != 0) if live is None else live
        totals = np.empty(len(rows))
        _sum_members(self.starts, self.words, self.masks, rows, values, live, totals)
        return totals

    def spread(self, rows: Ids, values: Floats, size: int) -> Floats:
        """By member: the sum of the values of the rows that hold it."""
        totals = np.zeros(size)
        _add_to_members(self.starts, self.words, self.masks, rows, values, totals)
        return totals


@compiled
def _sum_members(
    starts: Ids,
    words: NDArray[np.int32],
    masks: Bitmap,
    rows: Ids,
    values: Floats,
    live: Bitmap,
    totals: Floats,
) -> None:
    for index in range(len(rows)):
        total = 0.0
        for at in range(starts[rows[index]], starts[rows[index] + 1]):
            mask = masks[at] & live[words[at]]
            while mask:
                total += values[np.uint64(words[at] * 64 + lowest_bit(mask))]
                mask &= mask - np.uint64(1)
        totals[index] = total


@compiled
def _add_to_members(
    starts: Ids, words: NDArray[np.int32], masks: Bitmap, rows: Ids, values: Floats, totals: Floats
) -> None:
    for index in range(len(rows)):
        for at in range(starts[rows[index]], starts[rows[index] + 1]):
            mask = masks[at]
            while mask:
                totals[words[at] * 64 + lowest_bit(mask)] += values[index]
                mask &= mask - np.uint64(1)
