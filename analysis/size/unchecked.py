"""The lists that could hide much of a site, since nothing bounds their length yet.

No sample of lists can rule out one huge list among the rest. So each known list is *checked*: it
is opened and, if its pager hides its end, asked for one page far out.
"""

from dataclasses import dataclass

import numpy as np

from analysis.size.pooling import Floats, sum_by
from analysis.size.projection import Projection, Total

# Of the estimate. A huge list is missed about this often, which a 90% interval has room for.
_MOST_UNCHECKED = 0.05
_GOOD_SAMPLE = 150  # pagers
_LIST_YIELD = 4  # a list is a page that stands for so many, with those that it leads to


@dataclass(frozen=True)
class Unchecked:
    """How much of a total lies in unchecked lists."""

    open_lists: Floats  # by pager
    unopened: Floats  # by node: in itself as a list, or in the lists that its pager leads to
    share: float
    requests: float  # that it would take to check them all

    @classmethod
    def of(cls, projection: Projection, total: Total) -> "Unchecked":
        pagers, first = projection.pagers, projection.pagers.first
        is_list = total.values >= _LIST_YIELD * total.usual_worth
        in_pagers = np.zeros(len(is_list))
        # Pages that lead nowhere, as of a long thread, matter less: a good sample of them will do.
        ended = sum_by(pagers.family, ~pagers.is_open)[pagers.family]
        weights = np.where(is_list[first], 1, pagers.hides_end * (1 - ended / _GOOD_SAMPLE).clip(0))
        in_pagers[first] = (projection.bundle * total.values)[first] * weights
        is_unopened = is_list & ~pagers.is_member
        behind = np.where(is_unopened, total.values, projection.leads_to(in_pagers, total))
        unopened, open_lists = projection.unfetched * behind, in_pagers[first] * pagers.may_be_huge
        probes = is_list[first] @ (pagers.may_be_huge + projection.copies[first])
        return cls(
            open_lists,
            unopened,
            min(float(open_lists.sum() + unopened.sum()) / (total.estimate + 1), 1),
            float(probes + projection.unfetched @ is_unopened),
        )

    @property
    def matters(self) -> bool:
        return self.share > _MOST_UNCHECKED
