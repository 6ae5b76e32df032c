"""Singular values from 1 down to 1 / cond, in the five shapes of LAPACK's test-matrix generator."""

from collections.abc import Callable

import numpy as np

from lsqbench.arrays import Array

Spectrum = Callable[[int, float, np.random.Generator], Array]


def _log_uniform(count: int, cond: float, rng: np.random.Generator) -> Array:
    inner = np.sort(rng.random(max(count - 2, 0)))
    return cond ** -np.concatenate([[0.0], inner, [1.0]])[:count]


SPECTRA: dict[str, Spectrum] = {
    "geometric": lambda count, cond, rng: np.geomspace(1, 1 / cond, count),
    "arithmetic": lambda count, cond, rng: np.linspace(1, 1 / cond, count),
    "one-large": lambda count, cond, rng: np.append(1.0, np.full(count - 1, 1 / cond)),
    "one-small": lambda count, cond, rng: np.append(np.ones(count - 1), 1 / cond),
    "log-uniform": _log_uniform,
}
