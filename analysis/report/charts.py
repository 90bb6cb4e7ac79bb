"""The report's line charts, as coordinates for inline SVG. The stylesheet gives the colours."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from analysis.output import counted
from analysis.size.estimator import Interval
from analysis.size.progress import Stop

Point = tuple[float, float]


@dataclass(frozen=True)
class Axis:
    title: str
    ends: tuple[int, int]  # its coordinates
    ticks: list[tuple[float, str]]  # each one's coordinate and label
    place: Callable[[float], float]


@dataclass(frozen=True)
class Chart:
    """`line`, `reference` and the outline of `band` are SVG point lists."""

    description: str  # for those who cannot see it
    x: Axis
    y: Axis
    line: str
    reference: str = ""
    band: str = ""


_ACROSS, _UP = (56, 410), (210, 28)  # the plot within a picture of 430 by 255


def history(stops: Sequence[Stop], answer: Interval) -> Chart | None:
    """The estimate and its interval as the crawl went on, against the answer at its end."""
    counts = {stop.fetched: stop.content_pages for stop in stops if stop.content_pages.high}
    if len(counts) < 2 or answer.high is None:
        return None
    first, last = min(counts), max(counts)
    x = _log_axis("Pages fetched", first, last, _ACROSS)
    y = _axis("Content pages", max(1.5 * answer.estimate, answer.high), _UP)
    lows = [(fetched, count.low) for fetched, count in counts.items()]
    highs = [(fetched, count.high or 0) for fetched, count in reversed(counts.items())]
    return Chart(
        f"After {counted(first, 'page')} the estimate was {counts[first].estimate:,}. "
        f"In the end it was {answer.estimate:,}.",
        x,
        y,
        _points(x, y, [(fetched, count.estimate) for fetched, count in counts.items()]),
        reference=_points(x, y, [(first, answer.estimate), (last, answer.estimate)]),
        band=_points(x, y, [*lows, *highs]),
    )


def in_links(links_in: NDArray[np.intp]) -> Chart:
    """The paper takes 1/(n(n+1)) of the pages to have n links, so 1/n have n or more."""
    links = np.unique(np.geomspace(1, max(links_in.max(), 2), 60).round())
    shares = 1 - np.searchsorted(np.sort(links_in), links) / len(links_in)
    x = _log_axis("Links to a page", 1, links[-1], _ACROSS)
    y = _axis("Pages with that many or more", 100, _UP, "%")
    return Chart(
        f"{np.mean(links_in >= 10):.0%} of the pages have ten or more links to them, "
        "where the paper's law gives 10%.",
        x,
        y,
        _points(x, y, list(zip(links, 100 * shares, strict=True))),
        reference=_points(x, y, list(zip(links, 100 / links, strict=True))),
    )


def _axis(title: str, most: float, ends: tuple[int, int], unit: str = "") -> Axis:
    """From 0 to `most` or a little more, in round steps."""
    most = max(most, 1)
    power = 10 ** max(math.floor(math.log10(most / 5)), 0)
    step = next(power * factor for factor in (1, 2, 5, 10) if 5 * power * factor >= most)
    top = math.ceil(most / step) * step

    def place(value: float) -> float:
        return round(float(np.interp(value, (0, top), ends)), 1)

    return Axis(
        title, ends, [(place(at), _label(at) + unit) for at in range(0, top + 1, step)], place
    )


def _log_axis(title: str, least: float, most: float, ends: tuple[int, int]) -> Axis:
    def place(value: float) -> float:
        return round(float(np.interp(math.log(value), np.log([least, most]), ends)), 1)

    factors = (1,) if most > 200 * least else (1, 2, 5)
    ticks = [factor * 10**power for power in range(9) for factor in factors]
    return Axis(
        title, ends, [(place(at), _label(at)) for at in ticks if least <= at <= most], place
    )


def _label(number: int) -> str:
    if number < 100_000:
        return f"{number:,}"
    return f"{number // 1000}k" if number < 10**6 else f"{number / 10**6:g}M"


def _points(x: Axis, y: Axis, points: Sequence[Point]) -> str:
    return " ".join(f"{x.place(across)},{y.place(up)}" for across, up in points)
