"""Fitting the estimate's weights, and those of its interval's ends."""

from collections.abc import Callable, Sequence
from dataclasses import astuple, dataclass, replace

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize

from analysis.size.model import Terms, Weights

Floats = NDArray[np.float64]

# The two leave out less than 10%: a crawl stops when its interval happens to be narrow, and
# sites outside the fit are missed more often.
_QUANTILE_BELOW, _QUANTILE_ABOVE = 0.975, 0.95
_START = (0.5, -0.5, -0.4, 0, -3, -0.5, 3, 3)
# The projection's interval comes from its sampling error, with a margin, and is not fitted.
_FIXED = {
    "projection: sampling": 2.2,
    "projection: skew": 0.85,
    "projection: unseen": 0.06,
    "projection: few pages": 0.4,
}
# No fit may let a crawl stop while one of these is large.
_LEAST_BELOW = {"dead URLs": 1.3}
_LEAST_ABOVE = {"dead URLs": 1.3, "one step: sampling": 0.55, "one step: disagreement": 1.2}
_RIDGE = 2.5e-5


@dataclass(frozen=True)
class Case:
    terms: Terms
    truth: int
    weight: float
    shapes_interval: bool  # whether the interval's ends are fitted to it too
    requests: float


def calibrate(cases: Sequence[Case]) -> Weights:
    terms = Terms(*np.array([astuple(case.terms) for case in cases]).T)
    truth, weights, shapes_interval, _ = np.array([astuple(case)[1:] for case in cases]).T
    steps, trusts = terms.one_step_signs(), terms.trust_signs()

    def with_point(x: Floats) -> Weights:
        return Weights(_named(steps, x[: len(steps)]), _named(trusts, x[len(steps) :]), {}, {})

    def point_loss(x: Floats) -> float:
        errors = np.log((terms.known + with_point(x).unseen(terms)[0]) / truth)
        return np.average(np.log1p(np.hypot(errors, 0.02)), weights=weights) + _RIDGE * x @ x

    point = with_point(minimize(point_loss, _START).x.round(2))
    unseen, trust = point.unseen(terms)
    errors, doubts = np.log(truth / (terms.known + unseen)), terms.doubts(unseen, trust)
    squares = np.array(list(doubts.values())).T ** 2

    def end(sign: int, quantile: float, least: dict[str, float]) -> dict[str, float]:
        bounds = [((least | _FIXED).get(name, 0), _FIXED.get(name)) for name in doubts]
        fitted = _fit_end(squares, sign * errors, weights * shapes_interval, quantile, bounds)
        return _named(doubts, fitted.round(2))

    below, above = end(-1, _QUANTILE_BELOW, _LEAST_BELOW), end(1, _QUANTILE_ABOVE, _LEAST_ABOVE)
    return replace(point, below=below, above=above)


def _fit_end(
    squares: Floats, errors: Floats, weights: Floats, quantile: float, bounds: list[tuple]
) -> Floats:
    """A quantile regression, repeated so that narrow intervals count as much as wide ones."""

    def widths(x: Floats) -> Floats:
        return np.sqrt(squares @ x**2 + 1e-9)

    def loss_with(scaled: Floats) -> Callable[[Floats], float]:
        return lambda x: _pinball(errors - widths(x), scaled, quantile)

    x = np.array([least or 0.5 for least, _ in bounds]) * squares.any(axis=0)
    for _ in range(3):
        x = minimize(loss_with(weights / (widths(x) + 0.1)), x, bounds=bounds).x
    return x


def _pinball(errors: Floats, weights: Floats, quantile: float) -> float:
    """Least at the errors' quantile. Its kink is rounded, for the optimizer's sake."""
    return np.average(np.hypot(errors, 0.002) / 2 + (quantile - 0.5) * errors, weights=weights)


def _named(terms: dict[str, Floats], weights: Floats) -> dict[str, float]:
    return dict(zip(terms, weights.tolist(), strict=True))
