"""Matrices of long integers, cut into limbs so short that BLAS multiplies them without error.

The idea is from Ozaki, Ogita, Oishi and Rump, "Error-free transformations of matrix multiplication by using
fast routines of matrix multiplication and its applications", Numerical Algorithms 59 (2012).
"""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from lsqbench.arrays import Array

BITS = 22
HALF = 1 << (BITS - 1)
# A sum of this many products of two digits of size at most HALF is at most 2^53: exact, in any order.
EXACT_TERMS = 2048
# `carried` leaves digits up to 1% over HALF, so products of Limbs get fewer terms.
MAX_ORDER = 2000

Sums = dict[int, Array]


def add_at(sums: Sums, level: int, digits: Array) -> None:
    """Add int64 digits to a level, which takes them over."""
    if level in sums:
        sums[level] += digits
    else:
        sums[level] = digits


def carry_into(total: Sums, sums: Sums) -> Sums:
    """Add `sums` to `total`, with the high part of each level moved one level up. Uses `sums` up."""
    for level, digits in sums.items():
        high = digits + HALF
        high >>= BITS
        digits -= high << BITS
        add_at(total, level, digits)
        add_at(total, level + 1, high)
    return total


@dataclass(frozen=True)
class Limbs:
    """The integer matrix Σ digits[i] · 2^(BITS · levels[i]). Levels that are all zero are left out."""

    levels: list[int]
    digits: Array

    @staticmethod
    def carried(sums: Sums) -> "Limbs":
        """From levels of size below 2^58, which two rounds of carries bring down to about HALF."""
        sums = carry_into({}, carry_into({}, sums))
        levels = [level for level in sorted(sums) if sums[level].any()] or [0]
        return Limbs(levels, np.array([sums[level] for level in levels], dtype=np.float64))

    @staticmethod
    def of(integers: Array) -> "Limbs":
        """From int64 or Python integers."""
        digits: list[Array] = []
        while integers.any() or not digits:
            high = (integers + HALF) >> BITS
            digits.append(integers - (high << BITS))
            integers = high
        return Limbs(list(range(len(digits))), np.array(digits, dtype=np.float64))

    @property
    def T(self) -> "Limbs":
        return Limbs(self.levels, self.digits.transpose(0, 2, 1))

    def __getitem__(self, index: tuple[slice | int, ...]) -> "Limbs":
        return Limbs(self.levels, self.digits[(slice(None), *index)])

    def __matmul__(self, other: "Limbs") -> "Limbs":
        sums: Sums = {}
        for left_level, left in zip(self.levels, self.digits, strict=True):
            for right_level, right in zip(other.levels, other.digits, strict=True):
                add_at(sums, left_level + right_level, (left @ right).astype(np.int64))
        return Limbs.carried(sums)

    def times(self, vector: Array) -> Array:
        """The exact product with a vector of integers, as Python integers."""
        pieces = Limbs.of(vector)
        products = (self.digits @ pieces.digits.T).astype(np.int64)
        sums = np.zeros((self.levels[-1] + len(pieces.levels), products.shape[1]), np.int64)
        for level, product in zip(self.levels, products, strict=True):
            sums[level : level + len(pieces.levels)] += product.T
        levels = np.flatnonzero(sums.any(axis=1))
        return _join(levels.tolist(), sums[levels])

    def integers(self) -> Array:
        return _join(self.levels, self.digits.astype(np.int64))

    @cached_property
    def approximation(self) -> tuple[Array, int]:
        """Floats and a power with self ≈ floats · 2^power, each within 4 roundings or below underflow."""
        top = self.levels[-1]
        floats = np.zeros(self.digits.shape[1:])
        # From the smallest level up, so that only the last sums round by anything that matters.
        for level, digits in zip(self.levels, self.digits, strict=True):
            floats += digits * 2.0 ** (BITS * (level - top))
        return floats, BITS * top


def _join(levels: Iterable[int], digits: Array) -> Array:
    weights = np.array([1 << (BITS * level) for level in levels], dtype=object)
    return np.moveaxis(digits, 0, -1).astype(object) @ weights
