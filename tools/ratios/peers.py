"""What a user would write without lsqbench."""

from contextlib import suppress
from itertools import product
from warnings import catch_warnings

import flint
import numpy as np
import scipy.linalg

from lsqbench.arrays import Array
from lsqbench.solvers.table import BASELINES, SOLVERS


def flint_solution(X: Array, y: Array) -> Array:
    with flint.ctx.workprec(256):
        matrix = flint.arb_mat(X.tolist())
        transposed = matrix.transpose()
        solution = (transposed * matrix).solve(transposed * flint.arb_mat(y[:, None].tolist()))
        return np.array([float(entry) for entry in solution.entries()])


def householder_problem(rows: int, cols: int, cond: float, seed: int = 0, residual: float = 0) -> tuple[Array, Array]:
    rng = np.random.default_rng(seed)
    left = np.linalg.qr(rng.standard_normal((rows, cols + 1)))[0]
    right = np.linalg.qr(rng.standard_normal((cols, cols)))[0]
    X = left[:, :cols] @ (np.geomspace(1, 1 / cond, cols)[:, None] * right.T)
    y = X @ rng.standard_normal(cols)
    return X, y + residual * np.linalg.norm(y) * left[:, cols]


def check(X: Array, y: Array) -> list[float]:
    """The error of each library solver."""
    errors, exact = [], flint_solution(X, y)
    for name in BASELINES:
        with suppress(np.linalg.LinAlgError), catch_warnings(action="ignore"):
            steps = SOLVERS[name].load()
            answer = steps.solve(steps.prepare(X, y))
            errors.append(float(np.linalg.norm(getattr(answer, "coef", answer) - exact) / np.linalg.norm(exact)))
    return errors


def sweep(rows: int, cols: int, conds: list[float], residuals: list[float], seeds: int) -> list[list[float]]:
    cells = product(range(seeds), conds, residuals)
    return [check(*householder_problem(rows, cols, cond, seed, residual)) for seed, cond, residual in cells]


LSTSQ = (np.linalg.lstsq, scipy.linalg.lstsq)
