"""Least squares in Python's Fractions, by another method than the package's: a full-rank factorisation."""

from fractions import Fraction

import numpy as np


def fractions(values):
    return np.vectorize(Fraction, otypes=[object])(np.asarray(values, dtype=float))


def row_reduce(matrix):
    matrix, pivots = matrix.copy(), []
    for column in range(matrix.shape[1]):
        row = len(pivots)
        candidates = [i for i in range(row, len(matrix)) if matrix[i, column]]
        if candidates:
            matrix[[row, candidates[0]]] = matrix[[candidates[0], row]]
            matrix[row] = matrix[row] / matrix[row, column]
            for other in range(len(matrix)):
                if other != row and matrix[other, column]:
                    matrix[other] = matrix[other] - matrix[other, column] * matrix[row]
            pivots.append(column)
    return matrix[: len(pivots)], pivots


def solve(matrix, rhs):
    return row_reduce(np.column_stack([matrix, rhs]))[0][:, -1]


def oracle(X, y):
    """The minimum-norm solution, correctly rounded, and the rank."""
    X, y = fractions(X), fractions(y)
    right, pivots = row_reduce(X.T @ X)
    if not pivots:
        return np.zeros(X.shape[1]), 0
    left = X[:, pivots]
    coef = right.T @ solve(right @ right.T, solve(left.T @ left, left.T @ y))
    return coef.astype(float), len(pivots)
