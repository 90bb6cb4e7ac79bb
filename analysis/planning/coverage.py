"""What each page of a site costs and covers."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from analysis.planning.sets import Floats, Ids, Sets

NO_PAGE = -1


@dataclass(frozen=True)
class Coverage(ABC):
    """Each page covers some weighted *members*: the site's tag sequences, or its patterns.

    Pages that cover the same members form a *class*.
    """

    # By page, in URL order.
    urls: list[str]
    costs: Ids
    classes: Ids

    covers: Sets  # by class
    weights: Floats  # by member
    notes: tuple[str, ...]

    @cached_property
    def representatives(self) -> Ids:
        """By class: its cheapest page, and of several the first."""
        by_cost = np.argsort(self.costs, kind="stable")
        return by_cost[np.unique(self.classes[by_cost], return_index=True)[1]]

    @property
    def total(self) -> int:
        return int(self.weights.sum())

    def holders(self, pages: Ids) -> Floats:
        """By member: how many of these pages cover it."""
        return self.covers.spread(self.classes[pages], np.ones(len(pages)), len(self.weights))

    def left_by(self, pages: Ids) -> Floats:
        """By member: its weight, or 0 if one of these pages covers it."""
        return np.where(self.holders(pages), 0, self.weights)

    def covered_by(self, pages: Ids) -> int:
        return self.total - int(self.left_by(pages).sum())

    def undominated(self, costs: Ids) -> Ids:
        """The classes worth choosing at these costs. A best plan needs no other."""
        return np.arange(len(costs))

    @abstractmethod
    def stand_ins(self, sample: Ids) -> Ids:
        """By page: the place in the sample of the page that stands for it, or NO_PAGE."""

    @abstractmethod
    def uncovered_by(self, pages: Ids) -> tuple[str, ...]:
        """The names of what these pages leave out."""
