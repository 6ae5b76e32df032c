"""All that is known about one problem, worked out once for all its solvers."""

import math
from collections.abc import Sequence
from functools import cached_property

import numpy as np
import scipy

from lsqbench.arrays import Array, as_weights, column_norms, nonzero
from lsqbench.errors import InputError
from lsqbench.exact.fit import ExactFit
from lsqbench.exact.fractions import Fractions, as_columns
from lsqbench.exact.gram import Columns
from lsqbench.exact.solution import solve_columns, solve_exactly
from lsqbench.householder import augmented_triangle
from lsqbench.problems.problem import Problem
from lsqbench.text import number

# Past this scaled cond, a float64 factor of X gives its smallest singular value to worse than 1%.
FLOAT_COND = 2e13
# The lengths of X and y, and the steps of their factorisations, must stay within float64.
LONGEST = 1e307


def norm(vector: Array) -> float:
    """The 2-norm, safe from overflow."""
    return float(scipy.linalg.blas.dnrm2(vector))


class Reference:
    def __init__(self, problem: Problem) -> None:
        self.problem, self.X, self.y = problem, problem.X, problem.y
        if problem.weights is not None:
            # Rounded, so they serve for conds and norms, and never for the exact solution.
            roots = np.sqrt(problem.weights, dtype=np.float64)
            self.X, self.y = self.X * roots[:, None], self.y * roots
        self._parts: dict[tuple[int, ...], Reference] = {}
        self.is_wide = self.X.shape[0] < self.X.shape[1]

    @cached_property
    def exact(self) -> ExactFit:
        fit = self.stored if self.as_written is None else solve_columns(self.as_written)
        largest = float(max(self.X.max(), -self.X.min(), self.y.max(), -self.y.min()))
        if largest > LONGEST / math.sqrt(self.X.size):
            raise InputError(
                f"An entry of {number(largest)} leaves float64 no room to measure errors; change its units."
            )
        return fit

    @cached_property
    def stored(self) -> ExactFit:
        """The solution of the floats that the solvers get."""
        return solve_exactly(self.problem.X, self.problem.y, as_weights(self.problem.weights, len(self.y)))

    @cached_property
    def as_written(self) -> Columns | None:
        """A table's numbers, where they are not its floats."""
        problem = self.problem
        if problem.written is None:
            return None
        exact = problem.written.exact_columns(problem.X, problem.y)
        weights = None if problem.weights is None else Fractions.meant(problem.weights.astype(np.float64))
        are_floats = not exact and (weights is None or weights.is_floats)
        return None if are_floats else as_columns(problem.X, problem.y, exact, weights)

    def of_columns(self, columns: Sequence[int]) -> "Reference":
        if (key := tuple(columns)) == tuple(range(self.X.shape[1])):
            return self
        if key not in self._parts:
            self._parts = {key: Reference(self.problem.of_columns(list(columns)))}  # one only: each copies X
        return self._parts[key]

    @property
    def is_deficient(self) -> bool:
        return self.exact.rank < min(self.X.shape)

    @cached_property
    def _reversed_qr(self) -> Array:
        # Last column first: `qr_coef` judges `lsqbench.lstsq`, so it must not share that solver's rounding errors.
        return augmented_triangle(self.X[:, ::-1], self.y)

    @cached_property
    def factor(self) -> Array:
        """A small matrix with X's singular values, right singular vectors and column lengths."""
        if self.is_wide:
            return self.X.astype(np.float64)
        return np.asarray(np.linalg.qr(self._reversed_qr[:-1, -2::-1], mode="r"))

    @cached_property
    def column_norms(self) -> Array:
        return column_norms(self.factor)

    @cached_property
    def y_norm(self) -> float:
        return norm(self.y)

    @cached_property
    def svd(self) -> tuple[Array, Array]:
        """The singular values and Vᵀ."""
        return scipy.linalg.svd(self.factor, full_matrices=False)[1:]

    @property
    def norm(self) -> float:
        return float(self.svd[0][0])

    @cached_property
    def conds(self) -> tuple[float, float]:
        """The cond of X as stored, and with its columns scaled to unit length."""
        if self.is_deficient:
            return math.inf, math.inf
        triangle = scipy.linalg.qr(self.factor.T, mode="raw")[1] if self.is_wide else self.factor
        lengths = column_norms(triangle)
        inverse, singular = scipy.linalg.lapack.dtrtri(triangle / lengths)
        if (
            singular
            or not np.abs(inverse).max() < FLOAT_COND
            or _two_norm(inverse) * _two_norm(triangle / lengths) > FLOAT_COND
        ):
            inverse = self.exact.small_inverse_root()
        if not np.isfinite(inverse).all():
            return math.inf, math.inf
        raw = self.norm / float(lengths.min()) * _two_norm(inverse * (lengths.min() / lengths)[:, None])
        if self.is_wide:
            return raw, float(np.linalg.cond(self.factor / nonzero(self.column_norms)))
        return raw, _two_norm(triangle / lengths) * _two_norm(inverse)

    @cached_property
    def residual_norm(self) -> float:
        return 0.0 if self.exact.rank == len(self.y) else self.exact.residual_norm

    @cached_property
    def fitted_norm(self) -> float:
        # By Pythagoras unless that cancels: X times the rounded solution is off by up to u · cond of itself.
        share = _ratio(self.residual_norm, self.y_norm)
        return self.y_norm * math.sqrt(1 - share**2) if share < 0.999 else self.exact.image_norm(self.exact.coef)

    @property
    def residual(self) -> float:
        """‖y − Xb‖ / ‖Xb‖ at the exact b."""
        return _ratio(self.residual_norm, self.fitted_norm)

    @property
    def rho(self) -> float:
        """‖y − Xb‖ / (‖X‖‖b‖) at the exact b: the residual as perturbation theory sees it."""
        return _ratio(self.residual_norm, self.norm * norm(self.exact.coef))

    @cached_property
    def qr_coef(self) -> Array | None:
        """What Householder QR, which column scaling does not change, gets in X's own precision."""
        cols = self.X.shape[1]
        try:
            if self.is_wide:
                basis, triangle = scipy.linalg.qr(self.X.T, mode="economic")
                coef = basis @ scipy.linalg.solve_triangular(triangle, self.y, trans="T", check_finite=False)
            else:
                single = self.problem.X.dtype == np.float32
                augmented = augmented_triangle(self.X[:, ::-1], self.y, np.float32) if single else self._reversed_qr
                coef = scipy.linalg.solve_triangular(
                    augmented[:cols, :cols], augmented[:cols, cols], check_finite=False
                )[::-1]
        except np.linalg.LinAlgError:
            return None
        return coef.astype(np.float64) if np.isfinite(coef).all() else None


def _two_norm(matrix: Array) -> float:
    return float(scipy.linalg.svdvals(matrix, check_finite=False)[0])


def _ratio(top: float, bottom: float) -> float:
    return top / bottom if bottom else math.inf if top else 0.0
