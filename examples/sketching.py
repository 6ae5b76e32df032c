"""A randomized solver that is forward stable but not backward stable."""

import numpy as np
import scipy.linalg


def iterative_sketching(X, y, steps=60):
    """Epperly, "Fast and forward stable randomized algorithms for linear least-squares problems" (2024)."""
    sketched = scipy.linalg.clarkson_woodruff_transform(np.column_stack([X, y]), 40 * X.shape[1], 0)
    Q, R = np.linalg.qr(sketched[:, :-1])
    coef = scipy.linalg.solve_triangular(R, Q.T @ sketched[:, -1])
    for _ in range(steps):
        coef = coef + 0.9 * scipy.linalg.cho_solve((R, False), X.T @ (y - X @ coef))
    return coef
