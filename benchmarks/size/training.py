"""Fitting the order's network: Poisson regression by gradient descent (AdamW), in numpy."""

from collections.abc import Sequence

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from analysis.order.figures import FIGURES
from analysis.size.model import Network
from benchmarks.size.hindsight import Lesson

Floats = NDArray[np.float32]

_RUNS, _UNITS = 3, 8  # the mean of several runs is steadier than one run with all the units
_STEPS, _BATCH = 1200, 1024
_RATE, _DECAY, _DROPOUT = 0.005, 1.5, 0.05

UNTRAINED = Network({name: [0] for name in FIGURES}, [0], [0])


def train(lessons: Sequence[Lesson], rng: Generator) -> Network:
    figures = np.vstack([lesson.figures for lesson in lessons])
    gains = np.concatenate([lesson.gains for lesson in lessons])
    # Each lesson counts alike, however rich its moment was.
    weights = np.concatenate([np.full_like(x.gains, 1 / (x.gains.mean() + 0.5)) for x in lessons])
    centre, scale = figures.mean(axis=0, dtype=float), figures.std(axis=0, dtype=float) + 0.05
    inputs = ((figures - centre) / scale).astype(np.float32)
    firsts, lasts = zip(*(_run(inputs, gains, weights, rng) for _ in range(_RUNS)), strict=True)

    first = np.hstack(firsts)
    slopes = first[:-1] / scale[:, None]
    outputs = np.concatenate([last[:-1] for last in lasts]).astype(float) / _RUNS
    return Network(
        dict(zip(FIGURES, slopes.round(3).tolist(), strict=True)),
        (first[-1] - centre @ slopes).round(3).tolist(),
        outputs.round(3).tolist(),
    )


def _run(inputs: Floats, gains: Floats, weights: Floats, rng: Generator) -> list[Floats]:
    """The two layers. Each has a row of weights per input, and then its biases."""
    first = rng.standard_normal((len(FIGURES) + 1, _UNITS), np.float32) / 8
    last = rng.standard_normal(_UNITS + 1, np.float32) / 50
    moments = [(layer, np.zeros_like(layer), np.zeros_like(layer)) for layer in (first, last)]
    for step in range(1, _STEPS + 1):
        batch = rng.integers(len(inputs), size=_BATCH)
        kept = (rng.random(len(FIGURES)) > _DROPOUT) / np.float32(1 - _DROPOUT)
        given = inputs.take(batch, axis=0) * kept
        hidden = np.maximum(given @ first[:-1] + first[-1], 0)
        expected = np.exp(np.minimum(hidden @ last[:-1] + last[-1], 6))
        errors = weights[batch] * (expected - gains[batch]) / _BATCH
        back = np.outer(errors, last[:-1]) * (hidden > 0)
        gradients = (
            np.vstack([given.T @ back, back.sum(axis=0)]),
            np.append(errors @ hidden, errors.sum()),
        )
        rate = _RATE * min(step / 50, 1, 2 * (1 - step / _STEPS))
        for (layer, mean, square), gradient in zip(moments, gradients, strict=True):
            mean += 0.1 * (gradient - mean)
            square += 0.01 * (gradient**2 - square)
            layer[:-1] *= 1 - rate * _DECAY
            layer -= rate * mean / (np.sqrt(square / (1 - 0.99**step)) + 1e-8)
    return [first, last]
