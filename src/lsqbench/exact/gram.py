"""The exact Gram matrix of [X y], from BLAS products of slices that have few enough bits."""

from itertools import combinations

import numpy as np

from lsqbench.arrays import Array, row_blocks
from lsqbench.exact.limbs import BITS, EXACT_TERMS, Limbs, Sums, add_at, carry_once

# Three slices hold every bit of nearly every row. Only the few rows with bits left over are cut further.
DENSE_SLICES = 3
# From this many columns, six narrow products are faster than one wide one.
KARATSUBA_COLUMNS = 40
# An entry from here up could round to a slice that overflows.
TOO_LARGE = 2.0**1023
# One more block adds at most 2^60 to a level, even if its entries span the whole range of float64.
CARRY_AT = 2**60


def column_maxima(X: Array, y: Array) -> Array:
    """The largest magnitude in each column of [X y]."""
    largest = np.zeros(X.shape[1] + 1)
    for block in row_blocks(len(X), EXACT_TERMS):
        columns = _columns(X[block], y[block])
        largest = np.maximum(largest, np.abs(columns, out=columns).max(axis=1))
    return largest


def sliced_gram(X: Array, y: Array, maxima: Array) -> tuple[Limbs, Array]:
    """An integer matrix G and exponents e, such that ([X y]ᵀ[X y])ᵢⱼ = Gᵢⱼ · 2^(eᵢ + eⱼ) exactly."""
    slicer = _Slicer(maxima)
    sums: Sums = {}
    size = 0
    # The slices, and one more of scratch
    space = np.empty((DENSE_SLICES + 1, len(maxima), min(len(X), EXACT_TERMS)))
    for block in row_blocks(len(X), EXACT_TERMS):
        columns = _columns(X[block], y[block])
        size += _add_block(sums, columns, slicer, space[:, :, : columns.shape[1]])
        if size > CARRY_AT:
            sums, size = carry_once(sums), 0
    gram = Limbs.carried(sums)
    half = gram.levels[0] // 2
    return Limbs([level - 2 * half for level in gram.levels], gram.digits), BITS * half - slicer.shifts[:, 0]


class _Slicer:
    """Cuts columns into integer slices: the one at depth d counts in units of 2^−(shifts + BITS · d)."""

    def __init__(self, maxima: Array) -> None:
        self.shifts = (BITS - 1 - np.frexp(maxima)[1].astype(np.int64))[:, None]
        self._largest_shift = int(np.abs(self.shifts).max())

    def cut(self, rest: Array, depth: int, out: Array, scratch: Array) -> Array:
        """Move the slice at `depth` from `rest` into `out`."""
        shifts = self.shifts + BITS * depth
        # A product is several times faster than ldexp, but needs a factor that float64 can hold.
        if self._largest_shift + BITS * depth < 1000:
            scale, up, down = np.multiply, np.ldexp(1.0, shifts), np.ldexp(1.0, -shifts)
        else:
            scale, up, down = np.ldexp, shifts, -shifts  # type: ignore[assignment]
        np.rint(scale(rest, up, out=out), out=out)
        rest -= scale(out, down, out=scratch)
        return out

    def first_depth(self, rest: Array) -> int:
        """The deepest slice that can hold the largest of what is left."""
        return int(BITS - 1 - (np.frexp(rest)[1] + self.shifts)[rest != 0].max()) // BITS


def _columns(X: Array, y: Array) -> Array:
    """[X y]ᵀ in float64, so that each column of X is contiguous."""
    columns = np.empty((X.shape[1] + 1, len(X)))
    columns[:-1], columns[-1] = X.T, y
    return columns


def _add_block(sums: Sums, rest: Array, slicer: _Slicer, space: Array) -> int:
    """Add a block's Gram matrix, where depths a and b meet at level −(a + b). Returns the most that a level grew."""
    slices, scratch = space[:-1], space[-1]
    depths = list(range(DENSE_SLICES))
    for depth in depths:
        slicer.cut(rest, depth, slices[depth], scratch)
    products = _karatsuba_products(slices, scratch) if len(rest) >= KARATSUBA_COLUMNS else None
    for level, product in (products or _stacked_products(slices)).items():
        add_at(sums, level, product)

    while (unfinished := (rest != 0).any(axis=0).nonzero()[0]).size:
        rest, slices = rest.take(unfinished, axis=-1), slices.take(unfinished, axis=-1)
        depth = max(depths[-1] + 1, slicer.first_depth(rest))
        digits = slicer.cut(rest, depth, np.empty_like(rest), np.empty_like(rest))
        for earlier, product in zip(depths, (slices @ digits.T).astype(np.int64), strict=True):
            add_at(sums, -earlier - depth, product + product.T)
        add_at(sums, -2 * depth, (digits @ digits.T).astype(np.int64))
        slices = np.concatenate([slices, digits[None]])
        depths.append(depth)
    return len(depths) << 53


def _stacked_products(slices: Array) -> Sums:
    count, order, _ = slices.shape
    stack = slices.reshape(count * order, -1)
    products = (stack @ stack.T).reshape(count, order, count, order).swapaxes(1, 2).astype(np.int64, order="C")
    sums: Sums = {}
    for a in range(count):
        for b in range(count):
            add_at(sums, -a - b, products[a, b])
    return sums


def _karatsuba_products(slices: Array, scratch: Array) -> Sums | None:
    """ABᵀ + BAᵀ = (A + B)(A + B)ᵀ − AAᵀ − BBᵀ, and BLAS forms a square at half the cost of a product."""
    squares = [(part @ part.T).astype(np.int64) for part in slices]
    sums: Sums = {}
    for a, b in combinations(range(len(slices)), 2):
        np.add(slices[a], slices[b], out=scratch)
        both = scratch @ scratch.T
        # By Cauchy-Schwarz no partial sum passes the largest on the diagonal, so below 2^53 all were exact.
        if both.diagonal().max() >= 2.0**53:
            return None
        add_at(sums, -a - b, both.astype(np.int64) - squares[a] - squares[b])
    for a, square in enumerate(squares):
        add_at(sums, -2 * a, square)
    return sums
