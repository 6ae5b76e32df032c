"""A right least-squares solver, and twenty copies of it with one bug each."""

import numpy as np
import scipy.linalg
import scipy.sparse.linalg

import lsqbench


def sound(X, y, weights=None):
    return lsqbench.lstsq(X, y, weights=weights)


def _weights(X, weights):
    return np.ones(len(X)) if weights is None else np.asarray(weights, dtype=float)


def _whiten(X, y, weights):
    root = np.sqrt(_weights(X, weights))
    return X * root[:, None], y * root


def _exponent(a, axis=None):
    """The power of two that brings the largest entry near 1; scaling by it is exact."""
    return np.frexp(np.abs(a).max(axis=axis))[1]


def _unit_columns(X):
    return np.ldexp(X, -_exponent(X, axis=0))


def _benign(A, b, limit=1e3):
    """Whether a textbook method is safe: tall, of moderate magnitude and well-conditioned."""
    sizes = np.array([np.abs(A).max(), np.abs(b).max()])
    return A.shape[0] >= A.shape[1] and np.all((sizes > 1e-50) & (sizes < 1e50)) and np.linalg.cond(A) < limit


def cholesky_diagonal_guard(X, y, weights=None):
    """Trusts the normal equations on the Cholesky diagonal's ratio, which can badly underestimate the condition."""
    A, b = _whiten(X, y, weights)
    if not _benign(A, b, limit=1e12):
        return sound(X, y, weights)
    try:
        R = scipy.linalg.cholesky(A.T @ A)
    except np.linalg.LinAlgError:
        return sound(X, y, weights)
    if np.diag(R).max() > 1e3 * np.diag(R).min():
        return sound(X, y, weights)
    return scipy.linalg.cho_solve((R, False), A.T @ b)


def loose_rank_cutoff(X, y, weights=None):
    """Truncates the singular values of the equilibrated matrix with single precision's epsilon."""
    A, b = _whiten(X, y, weights)
    U, s, Vt = np.linalg.svd(_unit_columns(A), full_matrices=False)
    keep = s > np.finfo(np.float32).eps * s[0]
    if keep.all():
        return sound(X, y, weights)
    return np.ldexp(Vt[keep].T @ (U[:, keep].T @ b / s[keep]), -_exponent(A, axis=0))


def column_norm_overflow(X, y, weights=None):
    """Equilibrates by the root of a plain sum of squares, which overflows and so wipes out a huge column."""
    norms = np.sqrt(np.einsum("ij,ij->j", X, X))
    scale = np.exp2(np.round(np.log2(np.where(norms > 0, norms, 1.0))))
    live = np.any(X / scale != 0, axis=0)
    coef = np.zeros(X.shape[1])
    if live.any():
        coef[live] = sound(X[:, live], y, weights)
    return coef


def householder_sign_of_zero(X, y, weights=None):
    """Builds Householder vectors with np.sign, so a pivot of exactly zero leaves its column uneliminated."""
    A, b = _whiten(X, y, weights)
    if not _benign(A, b, limit=1e2):
        return sound(X, y, weights)
    n = A.shape[1]
    M = np.column_stack([A, b])
    for k in range(n):
        v = M[k:, k].copy()
        v[0] += np.sign(v[0]) * np.linalg.norm(v)
        M[k:, k:] -= np.outer(v, 2 * (v @ M[k:, k:]) / (v @ v))
    return scipy.linalg.solve_triangular(M[:n, :n], M[:n, n])


def last_block_dropped(X, y, weights=None):
    """Counts blocks of 512 rows by floor division, so a tall problem loses its last, partial block."""
    rows = slice(max(len(X) // 512, 1) * 512)
    return sound(X[rows], y[rows], None if weights is None else weights[rows])


def weights_allclose_uniform(X, y, weights=None):
    """Skips weights that np.allclose calls equal, which its absolute tolerance says of any tiny weights."""
    if weights is not None and np.allclose(weights, weights[0]):
        weights = None
    return sound(X, y, weights)


def zero_weights_floored(X, y, weights=None):
    """Replaces zero weights by epsilon times the largest, so a masked gross outlier leaks into the fit."""
    if weights is not None:
        weights = np.where(weights > 0, weights, np.finfo(float).eps * np.max(weights))
    return sound(X, y, weights)


def stiff_rows_unsorted(X, y, weights=None):
    """Solves weighted problems by QR without sorting the rows, which loses the light rows under stiff weights."""
    if weights is None or not _benign(X[weights > 0] if np.any(weights) else X, y):
        return sound(X, y, weights)
    A, b = _whiten(X, y, np.ldexp(weights, -_exponent(weights)))
    Q, R = np.linalg.qr(A)
    return scipy.linalg.solve_triangular(R, Q.T @ b)


def integer_gram_wraps(X, y, weights=None):
    """Forms the Gram matrix of whole-number data exactly in int64, where large sums wrap around silently."""
    if weights is not None or np.abs(X).max() >= 2**53 or np.any(np.rint(X) != X) or not _benign(X, y, limit=1e2):
        return sound(X, y, weights)
    whole = X.astype(np.int64)
    return np.linalg.solve((whole.T @ whole).astype(float), X.T @ y)


def symmetric_taken_as_definite(X, y, weights=None):
    """Inverts a symmetric X by its eigenvalues, and drops the negative ones as if they were rounding noise."""
    if weights is not None or not np.array_equal(X, X.T) or not _benign(X, y, limit=1e5):
        return sound(X, y, weights)
    values, V = np.linalg.eigh(X)
    keep = values > np.finfo(float).eps * np.abs(values).max()
    return V[:, keep] @ (V[:, keep].T @ y / values[keep])


def trapezoid_taken_as_triangle(X, y, weights=None):
    """Takes the triangular shortcut for a tall lower-trapezoidal X too, and ignores the rows below the triangle."""
    m, n = X.shape
    if weights is None and m >= n > 1 and not np.triu(X, 1).any() and np.diag(X).all():
        return sound(X[:n], y[:n])
    return sound(X, y, weights)


def replicates_lose_counts(X, y, weights=None):
    """Collapses repeated rows to their mean response, but without user weights forgets to pass on the counts."""
    rows, group, counts = np.unique(X, axis=0, return_inverse=True, return_counts=True)
    if weights is not None or len(rows) == len(X):
        return sound(X, y, weights)
    group = group.ravel()
    return sound(rows, np.bincount(group, y / counts[group]))


def constant_taken_as_ones(X, y, weights=None):
    """Fits any constant column as an intercept, and forgets to divide the coefficient by the constant."""
    constant = np.all(X[0] == X, axis=0) & (X[0] != 0)
    if len(X) > 1 and constant.sum() == 1:
        X = np.where(constant, 1.0, X)
    return sound(X, y, weights)


def centring_ignores_weights(X, y, weights=None):
    """Removes an intercept by centring on the plain means, even when the rows are weighted."""
    ones = np.all(X == 1, axis=0)
    if weights is None or ones.sum() != 1 or not 1 < X.shape[1] <= len(X):
        return sound(X, y, weights)
    x_mean, y_mean = X[:, ~ones].mean(axis=0), y.mean()
    slopes = sound(X[:, ~ones] - x_mean, y - y_mean, weights)
    return np.insert(slopes, ones.argmax(), y_mean - x_mean @ slopes)


def iteration_limit_unchecked(X, y, weights=None):
    """Switches to LSQR beyond 50 columns, and never checks whether it stopped at the iteration limit."""
    A, b = _whiten(X, y, weights)
    if X.shape[1] <= 50 or not _benign(A, b, limit=1e8):
        return sound(X, y, weights)
    ea, eb = _exponent(A), _exponent(b)
    coef = scipy.sparse.linalg.lsqr(np.ldexp(A, -ea), np.ldexp(b, -eb), atol=0, btol=0, conlim=0)[0]
    return np.ldexp(coef, eb - ea)


def one_column_squares_weights(X, y, weights=None):
    """On the single-column path, scales the rows by the weights instead of their square roots."""
    if X.shape[1] == 1 and weights is not None:
        weights = np.ldexp(weights, -_exponent(weights)) ** 2
    return sound(X, y, weights)


def fortran_order_scrambled(X, y, weights=None):
    """Packs X in memory order and reads it back by rows, which scrambles a column-major array."""
    return sound(X.ravel(order="K").reshape(X.shape), y, weights)


def constant_response_shortcut(X, y, weights=None):
    """Returns zero coefficients for a response without variance, though a nonzero constant still needs fitting."""
    if len(y) > 1 and np.all(y == y[0]):
        return np.zeros(X.shape[1])
    return sound(X, y, weights)


def empty_column_test_without_abs(X, y, weights=None):
    """Finds empty columns by max instead of max of abs, and so drops a nonpositive column that holds a zero."""
    live = X.max(axis=0) != 0
    coef = np.zeros(X.shape[1])
    if live.any():
        coef[live] = sound(X[:, live], y, weights)
    return coef


def loose_orthogonality_shortcut(X, y, weights=None):
    """Fits each column on its own when the cosines between columns are below a far too loose 1e-5."""
    A, b = _whiten(X, y, weights)
    if not _benign(A, b):
        return sound(X, y, weights)
    norms = np.linalg.norm(A, axis=0)
    Q = A / norms
    if len(norms) > 1 and np.abs(Q.T @ Q - np.eye(len(norms))).max() < 1e-5:
        return Q.T @ b / norms
    return sound(X, y, weights)


BUGS = {
    solver.__name__: solver
    for solver in (
        cholesky_diagonal_guard,
        loose_rank_cutoff,
        column_norm_overflow,
        householder_sign_of_zero,
        last_block_dropped,
        weights_allclose_uniform,
        zero_weights_floored,
        stiff_rows_unsorted,
        integer_gram_wraps,
        symmetric_taken_as_definite,
        trapezoid_taken_as_triangle,
        replicates_lose_counts,
        constant_taken_as_ones,
        centring_ignores_weights,
        iteration_limit_unchecked,
        one_column_squares_weights,
        fortran_order_scrambled,
        constant_response_shortcut,
        empty_column_test_without_abs,
        loose_orthogonality_shortcut,
    )
}
