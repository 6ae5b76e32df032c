"""Design matrices of the kinds that users meet, and two classic test matrices."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import scipy

from lsqbench.arrays import Array
from lsqbench.regression import design_matrix

RANDOM_VERSION = 1


@dataclass(frozen=True)
class Family:
    """`build(rows, cols, cond, rng)` gives X, or X and y. Without `takes_cond`, its shape decides its cond."""

    build: Callable[[int, int, float, np.random.Generator], Any]
    takes_cond: bool
    summary: str = ""  # for a report's reader
    deficiency: int = 0
    # Raise it when a seed gives another problem: runs from before and after are then never compared.
    version: int = 2


def _polynomial(rows: int, cols: int, cond: float, rng: np.random.Generator) -> Array:
    """Raw powers of x, uniform on 0 to 10."""
    return np.vander(rng.uniform(0, 10, rows), cols, increasing=True)


def _timestamps(rows: int, cols: int, cond: float, rng: np.random.Generator) -> Array:
    """An intercept, Unix milliseconds about a minute apart, and Gaussian features."""
    milliseconds = 1.75e12 + np.cumsum(rng.integers(1, 120_000, rows))
    return design_matrix(np.column_stack([milliseconds, rng.standard_normal((rows, cols - 2))]))


def _one_hot(rows: int, cols: int, cond: float, rng: np.random.Generator) -> Array:
    """An intercept and a column for every category, which add up to it: the rank is cols − 1."""
    return design_matrix(np.eye(cols - 1)[rng.permutation(rows) % (cols - 1)])


def _correlated(rows: int, cols: int, cond: float, rng: np.random.Generator) -> Array:
    """Gaussian features with one correlation between every pair, chosen so that the population has this cond."""
    shared = np.sqrt((1 - cond**-2) / cols)
    return shared * rng.standard_normal((rows, 1)) + rng.standard_normal((rows, cols)) / cond


def _lauchli(rows: int, cols: int, cond: float, rng: np.random.Generator) -> Array:
    """A row of ones above a small multiple of the identity, then rows of zeros."""
    X = np.eye(rows, cols, k=-1) / cond
    X[0] = np.sqrt((1 - cond**-2) / cols)
    return X


def _kahan(rows: int, cols: int, cond: float, rng: np.random.Generator) -> Array:
    """Kahan's triangle, whose diagonal hides its smallest singular value, times an orthonormal basis."""

    def triangle(cosine: float) -> Array:
        unit = np.eye(cols) - cosine * np.triu(np.ones((cols, cols)), 1)
        return (1 - cosine**2) ** (np.arange(cols)[:, None] / 2) * unit

    low, high = 0.0, 1.0
    for _ in range(50):
        middle = (low + high) / 2
        matrix = triangle(middle)
        inverse, singular = scipy.linalg.lapack.dtrtri(matrix)
        below = not singular and np.abs(inverse).max() < cond
        if below and np.linalg.norm(matrix, 2) * np.linalg.norm(inverse, 2) < cond:
            low = middle
        else:
            high = middle
    return np.linalg.qr(rng.standard_normal((rows, cols)))[0] @ triangle(low)


FAMILIES = {
    "polynomial": Family(_polynomial, takes_cond=False, summary="raw powers of x"),
    "timestamps": Family(_timestamps, takes_cond=False, summary="an intercept, Unix milliseconds, other features"),
    "one-hot": Family(_one_hot, takes_cond=False, deficiency=1, summary="an intercept and every category's dummy"),
    "correlated": Family(_correlated, takes_cond=True, summary="features that are all strongly correlated"),
    "lauchli": Family(_lauchli, takes_cond=True, summary="a test matrix that defeats normal equations"),
    "kahan": Family(_kahan, takes_cond=True, summary="a test matrix that hides how singular it is"),
}


def is_users(family: object) -> bool:
    return isinstance(family, str) and ":" in family


def generator_version(family: str) -> int:
    return RANDOM_VERSION if family == "random" else FAMILIES[family].version
