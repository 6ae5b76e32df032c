"""Matrices of long integers, cut into limbs so short that BLAS multiplies them without error.

The idea is from Ozaki, Ogita, Oishi and Rump, "Error-free transformations of matrix multiplication by using
fast routines of matrix multiplication and its applications", Numerical Algorithms 59 (2012).
"""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import product

import numpy as np
import scipy

from lsqbench.arrays import Array, row_blocks
from lsqbench.exact.integers import bit_length

BITS = 22
HALF = 1 << (BITS - 1)
MASK = (1 << BITS) - 1
# A sum of this many products of two digits of size at most HALF is at most 2^53: exact, in any order.
EXACT_TERMS = 2048
# This many terms of at most 2^55 stay clear of int64's limit, and so do three such sums of terms up to 2^53.
INT64_TERMS = 128


class Sums:
    """A running sum of matrices of whole numbers up to 2^55, each counting in units of 2^(BITS · its level)."""

    def __init__(self) -> None:
        self._sums: dict[int, Array] = {}
        self._terms: Counter[int] = Counter()

    def add(self, level: int, term: Array) -> None:
        if level not in self._sums:
            self._sums[level] = term.astype(np.int64)
            return
        total = self._sums[level]
        np.add(total, term, out=total, dtype=np.int64, casting="unsafe")
        self._terms[level] += 1
        if self._terms[level] % INT64_TERMS == 0:
            self.add(level + 1, _take_carry(total))

    def add_product(self, left: "Limbs", right: "Limbs") -> None:
        for terms in row_blocks(len(right), EXACT_TERMS):
            for (left_level, first), (right_level, second) in product(left[:, terms], right[terms, :]):
                self.add(left_level + right_level, first @ second)

    def add_part(self, part: "Sums", is_used: Array) -> None:
        """Add the sums of a square matrix's marked rows and columns. Uses `part` up."""
        index = np.ix_(is_used, is_used)
        for level, digits in part.carried() if part._sums else ():
            if level not in self._sums:
                self._sums[level] = np.zeros((len(is_used), len(is_used)), np.int64)
            self._sums[level][index] += digits.astype(np.int64)  # too small to count as a term

    def add_large(self, level: int, term: Array) -> None:
        """Add an int64 term of up to 2^62, and use it up."""
        self.add(level + 1, _take_carry(term))
        self.add(level, term)

    def take(self) -> list[tuple[int, Array]]:
        """Each level with its sum."""
        return list(self._sums.items())

    def carried(self) -> "Limbs":
        """With carries passed up until every digit is at most HALF. Uses the sums up."""
        levels: list[int] = []
        kept: list[Array] = []
        while self._sums:
            level = min(self._sums)
            digits = self._sums.pop(level)
            high = _take_carry(digits)
            if np.count_nonzero(high):
                self.add(level + 1, high)
            if np.count_nonzero(digits) or not (self._sums or kept):
                levels.append(level)
                kept.append(digits.astype(np.float32))  # holds a digit, in half the room
        return Limbs(levels, np.array(kept, dtype=np.float64))


def squares_were_exact(squares: Array) -> bool:
    """Of products AᵀA. By Cauchy-Schwarz no partial sum passes the largest on the diagonal."""
    return squares.diagonal(axis1=-2, axis2=-1).max() < 2.0**53


def _take_carry(digits: Array) -> Array:
    """Bring int64 digits to at most HALF, in place, and return what the next level is owed."""
    digits += HALF
    high = digits >> BITS
    digits &= MASK
    digits -= HALF
    return high


@dataclass(frozen=True)
class Limbs:
    """The matrix Σ digits[i] · 2^(BITS · levels[i]), with rising levels. Those that are all zero may be left out."""

    levels: list[int]
    digits: Array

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

    def __iter__(self) -> Iterator[tuple[int, Array]]:
        return zip(self.levels, self.digits, strict=True)

    def __len__(self) -> int:
        return self.digits.shape[1]

    def __getitem__(self, index: tuple[slice | int | Array, ...]) -> "Limbs":
        return Limbs(self.levels, self.digits[(slice(None), *index)])

    @property
    def T(self) -> "Limbs":
        return Limbs(self.levels, self.digits.transpose(0, 2, 1))

    def raised(self, levels: int) -> "Limbs":
        """Times 2^(BITS · levels)."""
        return Limbs([level + levels for level in self.levels], self.digits)

    def __add__(self, other: "Limbs") -> "Limbs":
        sums = Sums()
        for level, digits in (*self, *other):
            sums.add(level, digits)
        return sums.carried()

    def __mul__(self, other: "Limbs") -> "Limbs":
        """Entry by entry, with numpy's broadcasting."""
        sums = Sums()
        for (left_level, left), (right_level, right) in product(self, other):
            sums.add(left_level + right_level, left * right)
        return sums.carried()

    def __matmul__(self, other: "Limbs") -> "Limbs":
        sums = Sums()
        sums.add_product(self, other)
        return sums.carried()

    def congruent(self, upper: "Limbs") -> "Limbs":
        """upperᵀ · self · upper, for a symmetric self and an upper triangular `upper`."""
        if len(self) > EXACT_TERMS:
            return upper.T @ self @ upper
        half = self._premultiplied(upper)
        return Limbs(half.levels, np.ascontiguousarray(half.T.digits))._premultiplied(upper)

    def _premultiplied(self, upper: "Limbs") -> "Limbs":
        """upperᵀ · self"""
        sums = Sums()
        for right_level, right in zip(upper.levels, map(np.asfortranarray, upper.digits), strict=True):
            for left_level, left in self:
                sums.add(left_level + right_level, scipy.linalg.blas.dtrmm(1.0, right, left.T, side=1).T)
        return sums.carried()

    def times(self, vector: Array) -> Array:
        """The exact product with a vector of integers, as Python integers. No level may be negative."""
        pieces, levels = Limbs.of(vector), np.array(self.levels)
        total = np.zeros(len(self), object)
        for terms in row_blocks(len(vector), EXACT_TERMS):
            products = (self.digits[:, :, terms] @ pieces.digits[:, terms].T).astype(np.int64).transpose(2, 0, 1)
            sums = np.zeros((levels[-1] + len(products), len(self)), np.int64)
            for piece, part in enumerate(products):
                sums[levels + piece] += part
            used = np.flatnonzero(sums.any(axis=1))
            total += _join(used.tolist(), sums[used])
        return total

    def integers(self) -> Array:
        return _join(self.levels, self.digits.astype(np.int64))

    def modulo(self, prime: int) -> Array:
        """The remainders, for a prime below 2^30."""
        total = np.zeros(self.digits.shape[1:], np.int64)
        for level, digits in self:
            total += digits.astype(np.int64) * pow(2, BITS * level, prime)  # at most 2^51 each
        return total % prime

    @cached_property
    def approximation(self) -> tuple[Array, int]:
        """Floats and a power with self ≈ floats · 2^power, each within 4 roundings or below underflow."""
        top = self.levels[-1]
        floats = np.zeros(self.digits.shape[1:])
        # From the smallest level up, so that only the last sums round by anything that matters.
        for level, digits in self:
            floats += digits * 2.0 ** (BITS * (level - top))
        return floats, BITS * top


def _join(levels: Iterable[int], digits: Array) -> Array:
    weights = np.array([1 << (BITS * level) for level in levels], dtype=object)
    return (digits.T.astype(object) @ weights).T
