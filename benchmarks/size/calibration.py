"""Fitting the estimate's weights, and those of its interval's ends."""

from collections.abc import Sequence
from dataclasses import astuple, dataclass, replace

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize

from analysis.size.model import Terms, Weights

Floats = NDArray[np.float64]

# The ends leave out less than 10%, since a crawl stops when its interval happens to be narrow.
_QUANTILE = 0.96
_START = (0.5, -0.4, -0.2, -4.5, -2, 2, 2)
_RIDGE = 1e-3  # toward the start, since many weights fit about equally well
_LOW, _HIGH = 1, 2  # places in an interval


@dataclass(frozen=True)
class Case:
    terms: Terms
    truth: int
    weight: float
    shapes_interval: bool  # whether the interval's ends are fitted to it too


def calibrate(cases: Sequence[Case]) -> Weights:
    terms = Terms(*np.array([astuple(case.terms) for case in cases]).T)
    truth, weights, shapes_interval = np.array([astuple(case)[1:] for case in cases]).T
    steps, trusts = terms.one_step_signs(), terms.trust_signs()

    def with_point(x: Floats) -> Weights:
        return Weights(_named(steps, x[: len(steps)]), _named(trusts, x[len(steps) :]))

    def point_loss(x: Floats) -> float:
        shift = x - _START
        errors = np.log((terms.known + with_point(x).unseen(terms)[0]) / truth)
        return (
            np.average(np.log1p(np.hypot(errors, 0.02)), weights=weights) + _RIDGE * shift @ shift
        )

    point = with_point(minimize(point_loss, _START).x.round(2))

    def fit_end(model: Weights, end: int, **start: float) -> Weights:
        """A quantile regression, repeated so that narrow intervals count as much as wide ones."""
        quantile = 1 - _QUANTILE if end == _LOW else _QUANTILE

        def with_end(x: Floats) -> Weights:
            return replace(model, **_named(start, np.abs(x)))

        def loss(x: Floats, says: Floats) -> float:
            return _pinball(np.log(truth / with_end(x).interval(terms)[end]), says, quantile)

        x = np.array(list(start.values()))
        for _ in range(2):
            ends = with_end(x).interval(terms)
            says = weights * shapes_interval / (np.abs(np.log(ends[end] / ends[0])) + 0.1)
            x = minimize(loss, x, (says,), method="Nelder-Mead").x
        return with_end(x.round(2))

    with_low = fit_end(point, _LOW, one_step_below=0.2)
    return fit_end(with_low, _HIGH, one_step_above=0.5)


def _pinball(errors: Floats, weights: Floats, quantile: float) -> float:
    """Least at the errors' quantile. Its kink is rounded, for the optimizer's sake."""
    return np.average(np.hypot(errors, 0.002) / 2 + (quantile - 0.5) * errors, weights=weights)


def _named(terms: dict[str, Floats], weights: Floats) -> dict[str, float]:
    return dict(zip(terms, weights.tolist(), strict=True))
