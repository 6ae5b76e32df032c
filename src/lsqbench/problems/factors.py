"""The random orthonormal factors of a problem, which all the cells of one shape and seed share."""

from dataclasses import dataclass

import numpy as np
import scipy

from lsqbench.arrays import Array


@dataclass(frozen=True)
class Basis:
    """Orthonormal columns, kept as the product `tall @ mixer` so that the tall side is multiplied only once."""

    tall: Array
    mixer: Array

    def times(self, small: Array) -> Array:
        """The leading columns times `small`."""
        return self.tall @ (self.mixer[:, : len(small)] @ small)

    def last_column(self) -> Array:
        return self.tall @ self.mixer[:, -1]


def random_basis(rows: int, cols: int, rng: np.random.Generator, leverage: float = 1.0) -> Basis:
    """A Haar-distributed basis, or with `leverage` one that leans on a few rows."""
    gaussian = rng.standard_normal((rows, cols))
    if leverage > 1:
        gaussian[few_rows(rows, cols, rng)] *= leverage
    elif rows >= 4 * cols + 20:
        # A tall Gaussian matrix has a cond near 1, so one Cholesky QR is orthonormal to rounding.
        triangle = np.linalg.cholesky(gaussian.T @ gaussian).T
        return Basis(gaussian, scipy.linalg.lapack.dtrtri(triangle)[0])
    orthonormal, triangle = scipy.linalg.qr(gaussian, mode="economic", check_finite=False)
    return Basis(orthonormal, np.diag(np.copysign(1.0, triangle.diagonal())))


def few_rows(rows: int, cols: int, rng: np.random.Generator) -> Array:
    """Too few rows to determine the fit, so that the others still matter."""
    return rng.choice(rows, max(min(rows, cols) // 2, 1), replace=False)


def singular_vectors(rows: int, cols: int, leverage: float, seed: int) -> tuple[Basis, Array]:
    """U, with one more column for the residual where there is room, and V."""
    rng = np.random.default_rng([seed, 0])
    rank = min(rows, cols)
    left = random_basis(rows, min(rows, rank + 1), rng, leverage)
    return left, random_basis(cols, rank, rng).times(np.eye(rank))
