"""From a cell and a seed to X, y and the planted coefficients."""

from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache
from numbers import Integral
from pathlib import Path
from typing import Any

import numpy as np
import scipy
from numpy.typing import DTypeLike

from lsqbench import usercode
from lsqbench.arrays import Array, as_matrix, as_vector, column_norms, nonzero, require_finite
from lsqbench.errors import InputError, Unscorable
from lsqbench.problems.cell import CHOICES, LEAST, Cell, require_valid
from lsqbench.problems.factors import Basis, few_rows, singular_vectors
from lsqbench.problems.families import FAMILIES, Family, is_users
from lsqbench.problems.problem import Problem, spread_weights
from lsqbench.problems.spectra import SPECTRA
from lsqbench.regression import column_of_ones
from lsqbench.text import describe

Factors = Callable[[int, int, float, int], tuple[Basis, Array]]


# A study's problems come with one shape and seed together, so one entry serves them all.
_shared_factors = lru_cache(maxsize=1)(singular_vectors)


def make_problem(
    rows: int,
    cols: int,
    cond: float,
    *,
    residual: float = 0.0,
    spectrum: str = "geometric",
    dtype: DTypeLike = "float64",
    seed: int = 0,
    **hardness: Any,
) -> Problem:
    """A problem X = U diag(s) Vᵀ, y = X planted + r, with random U and V and with r orthogonal to X's columns.

    `cond` is X's 2-norm condition number, at most 1e15 (float32: 1e7), and `residual` is ‖r‖ / ‖X planted‖.
    The other axes of a study (family, column_scale, row_scale, leverage, deficiency, direction, weight_scale)
    are keywords too.
    """
    dtype_name = dtype if isinstance(dtype, str) else np.dtype(dtype).name
    cell = Cell(rows, cols, cond, residual, spectrum, dtype_name, **hardness)
    for axis in (*CHOICES, *LEAST):
        require_valid(axis, getattr(cell, axis))
    if not isinstance(seed, Integral) or seed < 0:
        raise InputError(f"seed must be a whole number of at least 0, not {seed!r}.")
    if is_users(cell.family):
        cell = replace(cell, family=usercode.locate(str(cell.family), Path(), "family"))
    return generate(cell, seed, singular_vectors)


def generate(cell: Cell, seed: int, factors: Factors = _shared_factors) -> Problem:
    """The problem of a valid cell."""
    if obstacle := cell.obstacle():
        raise InputError(obstacle)
    rng = np.random.default_rng([seed, 1])
    y: Array | None = None
    if cell.family == "random":
        X, right_vectors, orthogonal = _random_matrix(cell, factors, seed, rng)
        chosen = _chosen(right_vectors.shape[1], cell.direction)
        planted = right_vectors[:, chosen] @ np.asarray(rng.standard_normal(right_vectors.shape[1]))[chosen]
    else:
        family, X, y = _family_matrix(cell, rng)
        planted, orthogonal = _like_real_data(X, family, cell.direction, rng)

    if cell.column_scale > 1:
        scales = rng.permutation(np.geomspace(1, cell.column_scale, len(planted)))
        X, planted = X * scales, planted / scales
    if cell.row_scale > 1:
        heavy = few_rows(cell.rows, cell.independent_cols, rng)
        X[heavy] *= cell.row_scale
        orthogonal[heavy] /= cell.row_scale
        if y is not None:
            y[heavy] *= cell.row_scale
    if cell.deficiency:
        sources = np.arange(cell.cols) % len(planted)
        X, planted = X[:, sources], (planted / np.bincount(sources))[sources]

    weights = spread_weights(cell.rows, cell.weight_scale, cell.dtype, seed)
    if y is not None:
        return Problem(np.ascontiguousarray(X, cell.dtype), y.astype(cell.dtype, copy=False), weights=weights)
    y = X @ planted
    if cell.residual:
        # With weights, it is W r that must be orthogonal to the columns, and norms are of the weighted rows.
        roots = 1.0 if weights is None else np.sqrt(weights, dtype=np.float64)
        size = cell.residual * scipy.linalg.norm(roots * y) / scipy.linalg.norm(orthogonal / roots)
        y += orthogonal / roots**2 * size
    return Problem(
        np.ascontiguousarray(X, cell.dtype), y.astype(cell.dtype, copy=False), planted=planted, weights=weights
    )


def _random_matrix(cell: Cell, factors: Factors, seed: int, rng: np.random.Generator) -> tuple[Array, Array, Array]:
    """X, its right singular vectors, and a vector orthogonal to its columns."""
    left, right = factors(cell.rows, cell.independent_cols, cell.leverage, seed)
    values = SPECTRA[str(cell.spectrum)](right.shape[1], cell.cond or 1.0, rng)
    orthogonal = left.last_column() if cell.residual else np.zeros(cell.rows)
    return left.times(values[:, None] * right.T), right, orthogonal


def _family_matrix(cell: Cell, rng: np.random.Generator) -> tuple[Family, Array, Array | None]:
    name, shape = str(cell.family), (cell.rows, cell.independent_cols)
    if not is_users(name):
        return FAMILIES[name], FAMILIES[name].build(*shape, cell.cond or 1.0, rng), None
    title = f"family {Path(name).name}"
    family = Family(usercode.load(name, title), takes_cond=True)
    try:
        built = family.build(*shape, cell.cond or 1.0, rng)
        X, y = built if isinstance(built, tuple) else (built, None)
        X = as_matrix(X).astype(np.float64)
        if X.shape != shape:
            raise InputError(f"Its X is {X.shape[0]} x {X.shape[1]}.")
        y = None if y is None else as_vector(y, "y", len(X)).astype(np.float64)
        require_finite(X, X[:, 0] if y is None else y)
    except (Exception, SystemExit) as error:
        reason = str(error) if isinstance(error, InputError) else describe(error)
        raise Unscorable(f"The {title} fails at {shape[0]} x {shape[1]} ({reason.rstrip('.')}).") from None
    return family, X, y


def _like_real_data(X: Array, family: Family, direction: str, rng: np.random.Generator) -> tuple[Array, Array]:
    """Coefficients with which every column explains a like share of y, and a vector orthogonal to the columns.

    They are drawn for standardised columns: centred if there is an intercept, and with indicators left as they are.
    """
    (rows, cols), ones = X.shape, column_of_ones(X)
    is_indicator = ((X == 0) | (X == 1)).all(axis=0)
    means = np.where(is_indicator | (ones is None), 0, X.mean(axis=0))
    spreads = np.where(is_indicator, 1, nonzero(column_norms(X - means)) / np.sqrt(rows))
    left, _, right = scipy.linalg.svd((X - means) / spreads, full_matrices=False)
    rank = min(rows, cols - family.deficiency)
    # By projection, because the signs of singular vectors vary with the BLAS.
    chosen = right[:rank][_chosen(rank, direction)]
    planted = chosen.T @ (chosen @ rng.standard_normal(cols)) / spreads
    if ones is not None:
        planted[ones] -= means @ planted
    orthogonal = np.asarray(rng.standard_normal(rows))
    for _ in range(2):
        orthogonal -= left[:, :rank] @ (orthogonal @ left[:, :rank])
    return planted, orthogonal


def _chosen(count: int, direction: str) -> slice:
    """The singular vectors that the coefficients lie along: all, or the first or the last quarter."""
    quarter = max(count // 4, 1)
    return {"random": slice(None), "large": slice(quarter), "small": slice(count - quarter, None)}[direction]
