"""Matrices of long integers, cut into limbs so short that BLAS multiplies them without error.

The idea is from Ozaki, Ogita, Oishi and Rump, "Error-free transformations of matrix multiplication by using
fast routines of matrix multiplication and its applications", Numerical Algorithms 59 (2012).
"""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.linalg import blas

from lsqbench.arrays import Array
from lsqbench.exact.integers import bit_length

BITS = 22
HALF = 1 << (BITS - 1)
MASK = (1 << BITS) - 1
# A sum of this many products of two digits of size at most HALF is at most 2^53: exact, in any order.
EXACT_TERMS = 2048

Sums = dict[int, Array]


def add_at(sums: Sums, level: int, digits: Array) -> None:
    """Add int64 digits to a level, which takes them over."""
    if level in sums:
        sums[level] += digits
    else:
        sums[level] = digits


def _take_carry(digits: Array) -> Array:
    """Bring int64 digits to at most HALF, in place, and return what the next level is owed."""
    digits += HALF
    high = digits >> BITS
    digits &= MASK
    digits -= HALF
    return high


def carry_once(sums: Sums) -> Sums:
    """The same number with far smaller levels. Uses `sums` up."""
    for level, high in [(level, _take_carry(digits)) for level, digits in sums.items()]:
        add_at(sums, level + 1, high)
    return sums


@dataclass(frozen=True)
class Limbs:
    """The integer matrix Σ digits[i] · 2^(BITS · levels[i]). Levels that are all zero are left out."""

    levels: list[int]
    digits: Array

    @staticmethod
    def carried(sums: Sums) -> "Limbs":
        """With carries passed up until every digit is at most HALF. Uses `sums` up."""
        levels: list[int] = []
        kept: list[Array] = []
        while sums:
            level = min(sums)
            digits = sums.pop(level)
            high = _take_carry(digits)
            if level + 1 in sums or np.count_nonzero(high):
                add_at(sums, level + 1, high)
            if np.count_nonzero(digits) or not (sums or kept):
                levels.append(level)
                kept.append(digits)
        return Limbs(levels, np.array(kept, dtype=np.float64))

    @staticmethod
    def of(integers: Array) -> "Limbs":
        """From int64 of at most 62 bits, or Python integers."""
        levels = list(range((bit_length(integers) + 1) // BITS + 1))
        # With HALF added at every level below the top, plain shifts and masks give balanced digits.
        biased = integers + sum(HALF << (BITS * level) for level in levels[:-1])
        digits = np.array(
            [biased >> (BITS * level) & MASK for level in levels[:-1]] + [biased >> (BITS * levels[-1])], float
        )
        digits[:-1] -= HALF
        return Limbs(levels, digits)

    @property
    def T(self) -> "Limbs":
        return Limbs(self.levels, self.digits.transpose(0, 2, 1))

    def __getitem__(self, index: tuple[slice | int, ...]) -> "Limbs":
        return Limbs(self.levels, self.digits[(slice(None), *index)])

    def congruent(self, upper: "Limbs") -> "Limbs":
        """upperᵀ · self · upper, for a symmetric self and an upper triangular `upper`."""
        half = self._premultiplied(upper)
        return Limbs(half.levels, np.ascontiguousarray(half.T.digits))._premultiplied(upper)

    def _premultiplied(self, upper: "Limbs") -> "Limbs":
        """upperᵀ · self"""
        sums: Sums = {}
        for right_level, right in zip(upper.levels, map(np.asfortranarray, upper.digits), strict=True):
            for left_level, left in zip(self.levels, self.digits, strict=True):
                product = blas.dtrmm(1.0, right, left.T, side=1).T
                add_at(sums, left_level + right_level, product.astype(np.int64))
        return Limbs.carried(sums)

    def times(self, vector: Array) -> Array:
        """The exact product with a vector of integers, as Python integers."""
        pieces = Limbs.of(vector)
        products = (self.digits @ pieces.digits.T).astype(np.int64).transpose(2, 0, 1)
        sums = np.zeros((self.levels[-1] + len(pieces.levels), products.shape[2]), np.int64)
        levels = np.array(self.levels)
        for piece, product in enumerate(products):
            sums[levels + piece] += product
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
    return (digits.T.astype(object) @ weights).T
