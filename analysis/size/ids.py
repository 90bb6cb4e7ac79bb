"""How many pages a series of ids holds, from guesses spread over its range."""

from collections.abc import Iterator

import numpy as np
from numpy.random import Generator

from analysis.feed.records import GuessRecord, Outcome
from analysis.size.sample import PAGE, WAITING, Sample

_FEWEST_GUESSES = 12
_MISSES = 5  # an end is believed after so many misses, divided by the share of ids in use
_MOST_MISSES = 24
_REACH = 4  # a guess beyond an open end goes up to so many times the range's width


class IdRange:
    """Each guess stands for the unnamed ids that are nearer to it than to any other guess."""

    def __init__(self, sample: Sample, series: int) -> None:
        numbers, guesses = sample.rows["number"], sample.catalog.id_guesses.get(series, {})
        self.series, self.guesses = series, len(guesses)
        self.members = np.flatnonzero(sample.rows["series"] == series)
        nodes = np.array(sorted(guesses, key=numbers.__getitem__), np.intp)
        self._guessed = numbers[nodes]
        self._is_hit = np.array([_is_hit(guesses[node]) for node in nodes], bool)
        self.hits = nodes[self._is_hit]

        named = self.members[sample.is_named[self.members]]
        self._named = np.unique(numbers[named])
        alive = numbers[named[np.isin(sample.outcomes[named], (PAGE, WAITING))]]
        used = np.append(alive if len(alive) else self._named, numbers[self.hits])
        self._first, self._last = int(used.min()), int(used.max())
        self._below = self._first - self._guessed[self._guessed < self._first]  # as distances
        self._above = self._guessed[self._guessed > self._last] - self._last
        self._inside = (self._first <= self._guessed) & (self._guessed <= self._last)
        self._density = (len(self.hits) + 1) / (self._inside.sum() + 2)

    def unseen(self) -> tuple[float, float] | None:
        """The pages that no link has named, and the variance of that. None if it is too soon."""
        guessed, inside = self._guessed, self._inside
        if self._open_ends() or inside.sum() < _FEWEST_GUESSES:
            return None
        edges = [min(self._first, guessed[0]), *(guessed[1:] + guessed[:-1]) / 2, guessed[-1]]
        unnamed = np.maximum(np.diff(edges) - np.diff(np.searchsorted(self._named, edges)), 0)
        # Neighbours differ by chance alone, even where some stretches of ids are denser.
        spread = np.diff(self._is_hit[inside]).mean() / 2 + 1 / inside.sum()
        borders = np.diff(guessed)[np.diff(inside)] * self._density
        variance = (unnamed[inside] ** 2).sum() * spread + (borders**2).sum() / 12
        return float(unnamed @ self._is_hit), float(variance)

    def draws(self, rng: Generator) -> Iterator[int]:
        """Ids to guess: beyond an open end, or else in wide stretches, the more so near hits."""
        ends = self._open_ends()
        low = self._first - (self._below.min() if len(self._below) else 0)
        high = self._last + (self._above.min() if len(self._above) else 0)
        marks = [low, *self._guessed[self._inside], high]
        while True:
            if ends and rng.random() < 0.6:
                yield self._draw_beyond(rng.choice(ends), rng)
                continue
            is_hit = np.isin(marks, self._guessed[self._is_hit])
            hits_nearby = np.convolve(is_hit, [1, 1, 1, 1])[2 : len(marks) + 1]
            at = int((np.diff(marks) * np.sqrt(hits_nearby + 0.3)).argmax())
            number = round(marks[at] + (marks[at + 1] - marks[at]) * rng.uniform(0.25, 0.75))
            marks.insert(at + 1, number)
            yield number

    def _draw_beyond(self, direction: int, rng: Generator) -> int:
        misses = self._above if direction > 0 else self._below
        reach = misses.max() if len(misses) > 2 else _REACH * (self._last - self._first) + 10
        reach = max(reach, 2 * _MOST_MISSES)
        if direction > 0:
            return self._last + 1 + int(rng.integers(reach))
        return self._first - 1 - int(rng.integers(min(reach, self._first)))

    def _open_ends(self) -> list[int]:
        """-1 if ids may go on below those in use, and 1 if above."""
        needed = min(_MISSES / self._density, _MOST_MISSES)
        has_room_below = self._first > (self._last - self._first) / 20 + 2 * needed
        is_open = {-1: has_room_below and len(self._below) < needed, 1: len(self._above) < needed}
        return [direction for direction in is_open if is_open[direction]]


def _is_hit(guess: GuessRecord) -> bool:
    """An id that is only another name for a page is none."""
    return guess.outcome is Outcome.PAGE and guess.canonical in (None, guess.url)
