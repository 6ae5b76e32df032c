"""Minimum-norm solutions in the user's units, for wide and numerically rank-deficient matrices."""

import numpy as np
import scipy.linalg

from lsqbench.arrays import UNIT_ROUNDOFF, Array, column_norms, nonzero


def solve_wide(X: Array, y: Array) -> tuple[Array, Array]:
    """The minimum-norm solution of X b = y at full row rank, and the triangular factor of Xᵀ.

    With its rows sorted and its columns pivoted, QR of Xᵀ is stable whatever the units of X's columns (Cox and
    Higham, "Stability of Householder QR factorization for weighted least squares problems", 1998).
    """
    order = np.argsort(-np.abs(X).max(axis=0), kind="stable")
    (reflectors, tau), triangle, pivots = scipy.linalg.qr(
        X.T[order], mode="raw", pivoting=True, overwrite_a=True, check_finite=False
    )
    padded = np.zeros((len(order), 1), X.dtype)
    padded[: len(y), 0] = scipy.linalg.solve_triangular(triangle, y[pivots], trans="T", check_finite=False)
    (ormqr,) = scipy.linalg.get_lapack_funcs(("ormqr",), (reflectors,))
    coef = np.empty(len(order), X.dtype)
    coef[order] = ormqr("L", "N", reflectors, tau, padded, 1)[0][:, 0]
    return coef, triangle


def solve_truncated(X: Array, y: Array, rank: int) -> Array:
    """The minimum-norm solution with X, its columns scaled, cut down to `rank`."""
    if rank == 0:
        return np.zeros(X.shape[1])
    scales = nonzero(column_norms(X))
    projected, triangle, pivots = scipy.linalg.qr_multiply(X / scales, y, pivoting=True)
    inverse = scipy.linalg.lapack.dtrtri(triangle[:rank, :rank])[0]
    solved = scipy.linalg.solve_triangular(
        triangle[:rank, :rank], np.column_stack([triangle[:rank, rank:], projected[:rank]])
    )
    dependence, basic = solved[:, :-1], solved[:, -1]
    # Rounding ties each dependent column weakly to all the others. In the user's units such a tie to a far
    # smaller column would outweigh the real ones, so it has to go.
    noise = 64 * UNIT_ROUNDOFF["float64"] * np.linalg.norm(inverse, axis=1)[:, None]
    cleaned = np.where(np.abs(dependence) > noise, dependence, 0)
    # Ties that are uncertain one by one can still matter together.
    harmless = np.linalg.norm(triangle[:rank, :rank] @ (cleaned - dependence), axis=0) < 1e-13
    constraints = np.empty((rank, len(pivots)))
    constraints[:, pivots] = np.hstack([np.eye(rank), np.where(harmless, cleaned, dependence)])
    return solve_wide(constraints * scales, basic)[0]
