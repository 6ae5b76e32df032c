"""A user's solver: gradient descent on `lsqbench.cost`."""

import warnings

import numpy as np

from lsqbench import cost


def solve(X, y, steps=2000):
    rows, cols = X.shape
    rate = rows / np.linalg.norm(X, 2) ** 2  # 1 / the largest curvature of the cost
    coef, last = np.zeros(cols), np.inf
    for _ in range(steps):
        coef = coef - rate * X.T @ (X @ coef - y) / rows
        now = cost(X, y, coef)
        if now >= last:
            return coef
        last = now
    warnings.warn(f"The cost was still falling after {steps} steps.", stacklevel=2)
    return coef
