"""Sums and means by group. A group with few members leans on the coarser groups around it."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ids = NDArray[np.intp]
Mask = NDArray[np.bool_]
Levels = NDArray[np.intp]  # group ids: a row for each level, coarse to fine, and a column an item

NO_GROUP = -1
_MANY = 3000  # items: beyond, it pays to work out each distinct case once


def sum_by(groups: NDArray[np.integer], values: NDArray[Any], size: int = 0) -> Floats:
    return np.bincount(groups, values, size).astype(float, copy=False)


def shares_of(weights: NDArray[Any]) -> Floats:
    """They add up to 1, unless all are 0."""
    return np.asarray(weights / (weights.sum() or 1), float)


def sum_rows_by(groups: Ids, rows: Floats) -> Floats:
    width, size = rows.shape[1], groups.max(initial=-1) + 1
    cells = groups[:, None] * width + np.arange(width)
    return sum_by(cells.ravel(), rows.ravel(), size * width).reshape(size, width)


def max_by(groups: Ids, values: NDArray[Any], size: int, default: float = -np.inf) -> Floats:
    result = np.full(size, float(default))
    np.maximum.at(result, groups, values.astype(float))
    return result


def min_by(groups: Ids, values: NDArray[Any], size: int) -> Floats:
    return -max_by(groups, -values, size)


def number_groups(*keys: NDArray[Any]) -> Ids:
    """Numbers from 0 for the distinct combinations of these keys, none of which is negative."""
    combined = np.zeros(len(keys[0]), np.intp)
    for key in keys:
        size = int(key.max(initial=0)) + 1
        if int(combined.max(initial=0)) * size > 2**62:
            combined = number_groups(combined)
        combined = combined * size + key
    return np.unique(combined, return_inverse=True)[1]


def examples_of(groups: Ids) -> Ids:
    """For groups numbered from 0: the place of one member of each."""
    examples = np.zeros(groups.max(initial=-1) + 1, np.intp)
    examples[groups] = np.arange(len(groups))
    return examples


class Pool:
    """Weighted observations, each in one group at every level."""

    def __init__(self, levels: Levels, weights: Floats | None = None) -> None:
        self.weights = np.ones(levels.shape[1]) if weights is None else weights
        self._offsets = np.arange(len(levels))[:, None] + len(levels)
        keys = levels * len(levels) + self._offsets
        # Groups with observations are numbered from 1, and 0 stands for all that have none.
        present = np.unique(keys[levels != NO_GROUP])
        self._numbers = np.zeros(present.max(initial=0) + 2, np.intp)
        self._numbers[present] = np.arange(1, len(present) + 1)
        self._size, self.members = len(present) + 1, self.groups(levels)
        self.totals = self.sums(np.ones(len(self.weights)))

    def groups(self, levels: Levels) -> Levels:
        """These groups, by their numbers in this pool."""
        keys = levels * len(levels)
        keys += self._offsets
        return self._numbers.take(keys, mode="clip")

    def sums(self, values: NDArray[Any]) -> Floats:
        """By group: the weighted sum of `values`, which are by observation."""
        weighted = np.concatenate([values * self.weights] * len(self.members))
        sums = sum_by(self.members.ravel(), weighted, self._size)
        sums[0] = 0
        return sums

    def mean(self, values: NDArray[Any]) -> float:
        return float(values @ self.weights / (self.weights.sum() or 1))

    def blend(self, levels: Levels, leaning: float, power: int = 2) -> "Blend":
        """A group of weight n leaves (leaning / (n + leaning))^power to the level above it."""
        groups, cases = self.groups(levels), np.arange(levels.shape[1])
        if len(cases) > _MANY:
            cases = number_groups(*groups)
            groups = groups[:, examples_of(cases)]
        weights = self.totals[groups]
        left = (leaning / (weights + leaning)) ** power
        left_by_all = np.cumprod(left[::-1], axis=0)[::-1]
        says = left_by_all / left - left_by_all
        return Blend(self, cases, groups, says / np.maximum(weights, 1e-9), left_by_all[0])


@dataclass(frozen=True)
class Blend:
    """How far each group of a pool speaks for each of some items."""

    pool: Pool
    cases: Ids  # by item. Items of the same groups may be one case.
    groups: Levels  # by level and case
    factors: Floats  # the group's say, over its weight
    unsupported: Floats  # by case: the say that no group takes

    def means(self, values: NDArray[Any], prior: Floats | float | None = None) -> Floats:
        """By item, from `values` by observation. The prior is their mean, unless it is given."""
        prior = self.pool.mean(values) if prior is None else prior
        return self.of_sums(self.pool.sums(values), prior)

    def of_sums(self, sums: Floats, prior: Floats | float) -> Floats:
        pooled = np.einsum("ij,ij->j", sums[self.groups], self.factors)
        return np.asarray(pooled[self.cases] + self.unsupported[self.cases] * prior)

    def represent(self, counts: Floats, prior_share: float) -> Floats:
        """By observation: how many items it stands for, of `counts` by item.

        The unsupported ones count by `prior_share`, and are spread over all observations.
        """
        pool, counts = self.pool, sum_by(self.cases, counts)
        by_group = sum_by(self.groups.ravel(), (self.factors * counts).ravel(), len(pool.totals))
        everywhere = prior_share * (self.unsupported @ counts) / pool.weights.sum()
        return np.asarray((by_group[pool.members].sum(axis=0) + everywhere) * pool.weights)
