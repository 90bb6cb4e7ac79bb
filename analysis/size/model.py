"""The fitted part, which `python -m benchmarks.size.fit` writes to model.json.

The formulas take arrays as well as numbers, so that the fit runs the same code on many crawls.
"""

from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
from numpy.typing import NDArray

MODEL_PATH = Path(__file__).with_name("model.json")

_AMPLE_SAMPLE = 1400  # pages
_PAGED_ERROR = 0.25  # with this relative error, half of what pagers will link to is believed


@dataclass(frozen=True)
class Network:
    """One layer of rectified units. Every list has an entry for each of them."""

    weights: dict[str, list[float]]  # by feature
    biases: list[float]
    outputs: list[float]

    def __call__(self, features: NDArray[np.float32]) -> NDArray[np.float32]:
        weights, biases, outputs = self._arrays
        return np.asarray(np.maximum(features @ weights + biases, 0) @ outputs)

    @cached_property
    def _arrays(self) -> list[NDArray[np.float32]]:
        parts = list(self.weights.values()), self.biases, self.outputs
        return [np.array(part, np.float32) for part in parts]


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
    recent: float  # found by the last fifth of the requests
    # Of the crawl.
    fetched: float  # pages
    backlog: float  # waiting pages for each that was fetched
    unlisted: float  # the share of linked pages that no sitemap lists
    novelty: float  # the share of recent pages that showed a new route
    variety: float  # the standard deviation of the logarithm of a page's worth

    def one_step_signs(self) -> dict[str, Any]:
        """Where few pages wait, what they bring will bring more; where many do, they share it."""
        return {
            "constant": 1,
            "backlog": np.log(self.backlog + 0.1),
            "fetched": np.log(self.fetched / 100),
            "one step": np.log((self.one_step + 1) / (self.known + 1)),
        }

    def trust_signs(self) -> dict[str, Any]:
        """The projection is the better of the two once it has a large sample of a large site."""
        return {
            "constant": 1,
            "error": np.log(self.sampling_error / (self.known + self.projected + 1) + 0.02),
            "projected": np.clip(np.log((self.projected + 1) / (self.known + 1)), -2, 3),
            "fetched": np.log(self.fetched / 100),
        }

    def doubts(self, unseen: Any, trust: Any) -> dict[str, Any]:
        """On a logarithmic scale: the sampling error, and what no sampling error allows for."""
        total, projection = self.known + unseen + 1, self.known + self.projected + 1
        hidden, waiting = np.log(total / (self.known + 1)), self.waiting / total
        sampling = np.log1p(self.sampling_error / projection)
        by_one_step = {
            "sampling": np.minimum(sampling, 0.5),
            "disagreement": np.minimum(np.abs(np.log(projection / total)), 1),
            "unseen": hidden,
            "any unseen": np.sqrt(hidden),
            "still finding": self.recent / total * (1 - waiting) * np.minimum(20 * self.backlog, 1),
        }
        shortfall = np.maximum(1 - self.fetched / _AMPLE_SAMPLE, 0)
        by_projection = {
            "sampling": sampling,
            "skew": np.log1p(self.skew_error / projection),
            "unseen": unseen / total,
            # A rare large list leaves no trace in a small sample.
            "few pages": (unseen / total) ** 2 * (10 / np.sqrt(self.fetched) + np.sqrt(shortfall)),
        }
        return {
            **{
                f"one step: {name}": doubt * np.sqrt(1 - trust)
                for name, doubt in by_one_step.items()
            },
            **{
                f"projection: {name}": doubt * np.sqrt(trust)
                for name, doubt in by_projection.items()
            },
            "dead URLs": self.dead_error / total,
            "new routes": np.sqrt(self.novelty * (unseen / total + 0.02)) * self.unlisted,
            "unlike pages": self.variety * waiting / self.fetched**0.25,
        }


@dataclass(frozen=True)
class Weights:
    one_step: dict[str, float]
    trust: dict[str, float]
    below: dict[str, float]
    above: dict[str, float]

    def unseen(self, terms: Terms) -> tuple[Any, Any]:
        """The total on unseen pages, and the projection's weight in it."""
        trust = (1 + np.tanh(_weigh(terms.trust_signs(), self.trust) / 2)) / 2
        by_one_step = terms.one_step * np.exp(_weigh(terms.one_step_signs(), self.one_step))
        # One step does not reach the pages that pagers imply, nor what those link to.
        error = terms.sampling_error / (terms.known + terms.projected + 1)
        by_one_step = np.maximum(by_one_step, terms.paged / (1 + (error / _PAGED_ERROR) ** 2))
        unseen = (by_one_step + 1) ** (1 - trust) * (terms.projected + 1) ** trust - 1
        return unseen, trust

    def interval(self, terms: Terms) -> tuple[Any, Any, Any]:
        """The estimate, and the ends of its 90% interval."""
        unseen, trust = self.unseen(terms)
        total, doubts = terms.known + unseen, terms.doubts(unseen, trust)
        below, above = (
            np.sqrt(sum((doubts[name] * weight) ** 2 for name, weight in end.items()))
            for end in (self.below, self.above)
        )
        return total, total * np.exp(-below), total * np.exp(np.minimum(above, 10))


def _weigh(signs: dict[str, Any], weights: dict[str, float]) -> Any:
    return sum(signs[name] * weight for name, weight in weights.items())


@dataclass(frozen=True)
class Model:
    order: Network
    pages: Weights  # for content pages too
    links: Weights


@cache
def load_model(path: Path = MODEL_PATH) -> Model:
    return msgspec.json.decode(path.read_bytes(), type=Model)
