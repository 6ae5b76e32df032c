"""Solve an integer positive definite system at BLAS speed, with a proof of every rounded entry.

1. While the matrix A is too ill-conditioned for float64, replace it by PᵀAP, exactly, where P is a short
   integer approximation to the inverse of a shifted Cholesky factor (Ogita and Oishi, "Accurate and robust
   inverse Cholesky factorization", NOLTA 3, 2012).
2. Prove a lower bound λ on its eigenvalues by a Cholesky factorisation of A − 2λI (Rump, "Verification of
   positive definiteness", BIT 46, 2006).
3. Refine on exact residuals r until both ends of the interval x ± ‖P‖‖r‖/λ round to the same float.
"""

import math
import operator
from collections.abc import Iterator
from functools import cached_property, reduce
from typing import NamedTuple

import numpy as np
import scipy

from lsqbench.arrays import UNIT_ROUNDOFF, Array
from lsqbench.exact.integers import bit_length, rounded
from lsqbench.exact.limbs import BITS, Limbs

MAX_PRECONDITIONERS = 6  # each gains about 1e6 in cond(X) at 50 columns, and 1e4 at 3000
MAX_STEPS = 150  # enough to push an exact zero below the smallest float
STEP_BITS = 60


class Enclosure(NamedTuple):
    """Each entry of the solution is within radius / denominator of its middle / denominator."""

    middle: Array
    radius: Array | int
    denominator: int

    @property
    def is_narrow(self) -> bool:
        """Whether it gives the largest entry to a float's precision."""
        return bool(np.max(self.radius * np.ones(1, object)) << 53 <= np.abs(self.middle).max())

    def floats(self, powers: Array, units: Array, side: int = 0) -> Array:
        """Its middle, or an end, times 2^powers and the last of the units, and over each of the others."""
        numerators = (self.middle + side * self.radius) * units[-1]
        return np.array(list(map(rounded, numerators, powers.tolist(), self.denominator * units[:-1])))

    def rounded(self, powers: Array, units: Array) -> Array | None:
        """The solution as in `floats`, correctly rounded, if the enclosure is narrow enough to decide that."""
        high = self.floats(powers, units, 1)
        if not np.any(self.radius):
            return high
        # By their bits, which flushing to zero does not blur. Zeros of either sign agree.
        low_bits, high_bits = self.floats(powers, units, -1).view(np.int64), high.view(np.int64)
        return high if ((low_bits == high_bits) | ((low_bits | high_bits) << 1 == 0)).all() else None


class Definite:
    """A matrix A with a proof that it is positive definite. Get one from `prove_definite`."""

    def __init__(self, conditioned: Limbs, preconditioners: list[Limbs]) -> None:
        self._matrix, self._preconditioners = conditioned, preconditioners
        floats, self._power = conditioned.approximation
        self._factor = scipy.linalg.lapack.dpotrf(floats.T)[0]
        log_floor = math.log2(_floor(floats)) + self._power
        approximations = (step.approximation for step in preconditioners)
        self._log_norm = sum(math.log2(np.linalg.norm(entries)) + scale for entries, scale in approximations)
        # log2 of the most that the largest entry of a residual can move an entry of the answer; 1 for these roundings
        self._gain = math.ceil(1 + math.log2(len(floats)) / 2 - log_floor + self._log_norm)

    @cached_property
    def log_sigma(self) -> float:
        """log2 of a proved lower bound on the root of A's least eigenvalue, and a close one."""
        floats = self._matrix.approximation[0]
        floor = _floor(floats)
        # An estimate of 1 / ‖A⁻¹‖₁, which is at most the least eigenvalue
        guess = scipy.linalg.lapack.dpocon(self._factor, 1.0)[0] / 2
        least = guess if guess > floor and _cholesky(floats, -guess - floor) is not None else floor
        return (math.log2(least) + self._power) / 2 - self._log_norm - 1

    def enclosures(self, rhs: Array) -> Iterator[Enclosure]:
        """Ever narrower enclosures of A⁻¹ rhs, each with one radius and a power of 2 for its denominator."""
        residual = rhs
        for step in self._preconditioners:
            residual = step.T.times(residual)
        # The iterate is solution / 2^point, and its residual is residual / 2^point.
        solution, point = np.zeros(len(rhs), dtype=object), 0
        for _ in range(MAX_STEPS):
            size = bit_length(residual)
            # Rounding is worth a try once the radius is 53 bits below the answer, which is about this long.
            reach = bit_length(solution) + BITS * len(self._preconditioners)
            if not size or size + self._gain + 53 < reach:
                answer = solution
                for step in reversed(self._preconditioners):
                    answer = step.times(answer)
                yield Enclosure(answer, 1 << max(size + self._gain, 0) if size else 0, 1 << point)
            if not size:
                return
            approximate = scipy.linalg.lapack.dpotrs(self._factor, (residual / (1 << size)).astype(np.float64))[0]
            correction, unit = _fixed_point(approximate, STEP_BITS)
            unit += size - self._power
            finer, coarser = max(-unit, 0), max(unit, 0)
            solution = (solution << finer) + (correction.astype(object) << coarser)
            residual = (residual << finer) - (self._matrix.times(correction) << coarser)
            point += finer

    def inverse_root(self) -> tuple[Array, int]:
        """Floats F and a power, with A⁻¹ ≈ F Fᵀ · 2^power to a few digits of its norm, however large cond is."""
        root, power = scipy.linalg.lapack.dtrtri(self._factor)[0], -self._power
        for step in reversed(self._preconditioners):
            entries, scale = step.approximation
            root, power = scipy.linalg.blas.dtrmm(1.0, entries, root), power + 2 * scale
        return root, power

    def inverse_diagonal(self) -> tuple[Array, Array]:
        """That of A⁻¹ to a few roundings, as floats and powers of 4.

        A⁻¹ = P (PᵀAP)⁻¹ Pᵀ, and one more preconditioner leaves PᵀAP so near a multiple of I that nothing cancels.
        """
        last = _preconditioner(self._factor)
        floats, power = self._matrix.congruent(last).approximation
        whole, scale = reduce(operator.matmul, [*self._preconditioners, last]).approximation
        shifts = np.frexp(np.abs(whole).max(axis=1))[1]
        rows = np.ldexp(whole, -shifts[:, None])
        solved = scipy.linalg.blas.dtrsm(1.0, scipy.linalg.lapack.dpotrf(floats.T)[0], rows.T, trans_a=True)
        return np.array([math.fsum(column) for column in (solved * solved).T.tolist()]), shifts + scale - power // 2


def prove_definite(matrix: Limbs, *, may_precondition: bool) -> Definite | None:
    preconditioners: list[Limbs] = []
    while True:
        floats = matrix.approximation[0]
        floor = _floor(floats)
        if _cholesky(floats, -2 * floor) is not None:
            return Definite(matrix, preconditioners)
        if not may_precondition or len(preconditioners) == MAX_PRECONDITIONERS:
            return None
        if (factor := _cholesky(floats, 2 * floor)) is None:
            return None
        preconditioners.append(_preconditioner(factor))
        matrix = matrix.congruent(preconditioners[-1])


def _preconditioner(factor: Array) -> Limbs:
    return Limbs.of(_fixed_point(scipy.linalg.lapack.dtrtri(factor)[0], 2 * BITS - 2)[0])


def _floor(matrix: Array) -> float:
    """Covers the error of the approximation, of the shift and of the factorisation, with room to spare."""
    return 2 * (len(matrix) + 8) * UNIT_ROUNDOFF["float64"] * np.trace(matrix)


def _cholesky(matrix: Array, shift: float) -> Array | None:
    shifted = matrix.copy()
    shifted.flat[:: len(matrix) + 1] += shift
    factor, failed = scipy.linalg.lapack.dpotrf(shifted.T, overwrite_a=True)
    return None if failed else factor


def _fixed_point(values: Array, bits: int) -> tuple[Array, int]:
    """Integers of at most `bits` bits, and a power with values ≈ integers · 2^power."""
    power = math.frexp(np.abs(values).max())[1] - bits
    return np.rint(values * 2.0**-power).astype(np.int64), power
