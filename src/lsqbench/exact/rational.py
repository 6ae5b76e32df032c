"""Symmetric semidefinite systems in rational arithmetic: slow when large, but it decides every case."""

import math

import flint
import numpy as np

from lsqbench.arrays import Array

PRIME = 2**61 - 1


def to_flint(integers: Array) -> flint.fmpz_mat:
    return flint.fmpz_mat(len(integers), integers.size // len(integers), integers.ravel().tolist())


def from_flint(matrix: flint.fmpz_mat) -> Array:
    return np.array(list(map(int, matrix.entries())), dtype=object).reshape(matrix.nrows(), matrix.ncols())


def minimum_norm_solve(matrix: Array, rhs: Array, exponents: Array) -> tuple[Array, int, int]:
    """Numerators, their denominator, and the rank: of all solutions u, the one with the least ‖u · 2^−exponents‖.

    Where there is no solution and the exponents are equal, matrix · u is still the nearest that it can be to rhs.
    """
    system = to_flint(matrix)
    nullity = 0
    # A matrix that is regular modulo a prime is regular.
    if flint.nmod_mat(system, PRIME).rank() < len(matrix):
        basis, nullity = system.nullspace()
        null = from_flint(basis)[:, :nullity] << (2 * (exponents.max() - exponents)).astype(object)[:, None]
        null //= np.array([math.gcd(*column) for column in null.T], dtype=object)
        # The least solution is the one orthogonal to these vectors, so it also solves this regular system.
        constraint = to_flint(null)
        system += constraint * constraint.transpose()
    numerators, denominator = system.solve(to_flint(rhs)).numer_denom()  # type: ignore[attr-defined]
    return from_flint(numerators)[:, 0], int(denominator), len(matrix) - nullity


def equilibrated_inverse(matrix: Array) -> Array:
    """The inverse of a positive definite matrix scaled to a unit diagonal, to float64's precision."""
    order = len(matrix)
    precision = 256
    while True:
        with flint.ctx.workprec(precision):
            lengths = np.array([flint.arb(entry).sqrt() for entry in matrix.diagonal()], dtype=object)
            scaled = flint.arb_mat((matrix / np.outer(lengths, lengths)).tolist())
            identity = flint.arb_mat(np.eye(order).tolist())
            inverse = scaled.solve(identity, nonstop=True, algorithm="precond")
        if all(inverse[i, i].rel_accuracy_bits() > 53 for i in range(order)):
            return np.array(list(map(float, inverse.entries()))).reshape(order, order)
        precision *= 2
