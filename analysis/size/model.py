"""From the projection to an estimate and its interval, with the few numbers that are fitted.

`python -m benchmarks.size.fit` writes those to model.json. The formulas take arrays as well as
numbers, so that the fit runs the same code on many crawls. docs/size.md explains them.
"""

from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

MODEL_PATH = Path(__file__).with_name("model.json")

Z = 1.645  # standard errors at each end of a 90% interval
_PAGED_ERROR = 0.25  # with this error, half of what pagers will link to is believed
# The weight of recent finds in the upper end. Few crawls bear on it, so a fit gives 17 to 51.
_STILL_FINDING = 15


@dataclass(frozen=True)
class Terms:
    """What a crawl shows of one total: its pages, its content pages or its links."""

    # In the total's own unit.
    known: float  # on fetched, waiting and implied pages
    waiting: float  # the part of that on pages not fetched
    one_step: float  # what the waiting pages' links will add, if none of those pages is a hub
    projected: float  # on all unseen pages, by the projection
    paged: float  # the part of that which pagers will link to
    sampling_error: float  # standard errors of the projection
    skew_error: float
    dead_error: float
    tail: float  # what pages richer than any that was fetched may add
    recent: float  # found by the last fifth of the requests, as far as it may lead on
    # Of the crawl.
    fetched: float  # pages
    backlog: float  # waiting pages for each that was fetched
    unchecked: float  # the share of the total that lies in unchecked lists
    unlisted: float  # the share of linked pages that no sitemap lists
    variety: float  # the standard deviation of the logarithm of a page's worth

    def log_error(self, error: Any) -> Any:
        """An error of the projection, on a logarithmic scale."""
        return np.log1p(error / (self.known + self.projected + 1))

    def one_step_signs(self) -> dict[str, Any]:
        """Where few pages wait, what they bring will bring more; where many do, they share it."""
        return {
            "constant": 1,
            "backlog": np.log(self.backlog + 0.1),
            "fetched": np.log(self.fetched / 100),
        }

    def trust_signs(self) -> dict[str, Any]:
        """The projection is the better of the two once it has a large sample of a large site."""
        return {
            "constant": 1,
            "error": np.log(self.sampling_error / (self.known + self.projected + 1) + 0.02),
            "projected": np.clip(np.log((self.projected + 1) / (self.known + 1)), -2, 3),
            "fetched": np.log(self.fetched / 100),
        }


@dataclass(frozen=True)
class Weights:
    one_step: dict[str, float]
    trust: dict[str, float]
    # Of the error of one step, which no sample measures.
    one_step_below: float = 0
    one_step_above: float = 0

    def unseen(self, terms: Terms) -> tuple[Any, Any]:
        """The total on unseen pages, and the projection's weight in it."""
        trust = (1 + np.tanh(_weigh(terms.trust_signs(), self.trust) / 2)) / 2
        by_one_step = terms.one_step * np.exp(_weigh(terms.one_step_signs(), self.one_step))
        # One step does not reach the pages that pagers imply, nor what those link to.
        believed = 1 / (1 + (terms.log_error(terms.sampling_error) / _PAGED_ERROR) ** 2)
        by_one_step = np.maximum(by_one_step, terms.paged * believed)
        return (by_one_step + 1) ** (1 - trust) * (terms.projected + 1) ** trust - 1, trust

    def interval(self, terms: Terms) -> tuple[Any, Any, Any]:
        """The estimate, and the ends of its 90% interval. Errors add as squares of logarithms."""
        unseen, trust = self.unseen(terms)
        total = terms.known + unseen
        unseen, waiting, recent = (
            part / (total + 1) for part in (unseen, terms.waiting, terms.recent)
        )
        hidden = np.log((total + 1) / (terms.known + 1))
        one_step = np.sqrt((1 - trust) * hidden * (1 - terms.paged / (terms.projected + 1)))
        skew, few = terms.log_error(terms.skew_error), terms.fetched**-0.5
        either_way = [
            Z * terms.log_error(terms.sampling_error),
            Z * terms.dead_error / (total + 1),
            0.1 * unseen,  # the strata are never quite right
            terms.variety
            * waiting
            * np.sqrt(few),  # nor is a waiting page quite like those fetched
        ]
        below = [self.one_step_below * one_step, 0.6 * skew]
        above = [
            self.one_step_above * one_step,
            _STILL_FINDING * recent * (1 - waiting) * np.minimum(20 * terms.backlog, 1),
            1.2 * skew,
            2 * terms.log_error(terms.tail) * np.sqrt(trust),
            2.5 * waiting * terms.unlisted * few,  # a small sample misses a rare hub
            0.25 * terms.unchecked,
            3 * unseen**2 * few,
        ]
        down, up = (np.sqrt(sum(x**2 for x in either_way + end)) for end in (below, above))
        return total, total * np.exp(-np.minimum(down, 10)), total * np.exp(np.minimum(up, 10))


def _weigh(signs: dict[str, Any], weights: dict[str, float]) -> Any:
    return sum(signs[name] * weight for name, weight in weights.items())


@dataclass(frozen=True)
class Model:
    order: dict[str, float]  # by feature of a URL: its weight in the log of the new pages expected
    pages: Weights  # for content pages too
    links: Weights


@cache
def load_model() -> Model:
    return msgspec.json.decode(MODEL_PATH.read_bytes(), type=Model)
