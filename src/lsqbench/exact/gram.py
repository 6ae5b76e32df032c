"""The exact Gram matrix of [X y], from BLAS products of slices that have few enough bits."""

import numpy as np

from lsqbench.arrays import Array, row_blocks
from lsqbench.exact.limbs import BITS, EXACT_TERMS, Limbs, Sums, add_at, carry_into

# Three slices hold every bit of nearly every row. Only the few rows with bits left over are cut further.
DENSE_SLICES = 3
# An entry from here up could round to a slice that overflows.
TOO_LARGE = 2.0**1023


def column_maxima(X: Array, y: Array) -> Array:
    """The largest magnitude in each column of [X y]."""
    largest = np.zeros(X.shape[1] + 1)
    for block in row_blocks(len(X), EXACT_TERMS):
        largest = np.maximum(largest, np.abs(_columns(X[block], y[block])).max(axis=1))
    return largest


def sliced_gram(X: Array, y: Array, maxima: Array) -> tuple[Limbs, Array]:
    """An integer matrix G and exponents e, such that ([X y]ᵀ[X y])ᵢⱼ = Gᵢⱼ · 2^(eᵢ + eⱼ) exactly."""
    shifts = (BITS - 1 - np.frexp(maxima)[1].astype(np.int64))[:, None]
    total: Sums = {}
    slices = np.empty((DENSE_SLICES, len(maxima), min(len(X), EXACT_TERMS)))
    for block in row_blocks(len(X), EXACT_TERMS):
        columns = _columns(X[block], y[block])
        carry_into(total, _block_gram(columns, shifts, slices[:, :, : columns.shape[1]]))
    gram = Limbs.carried(total)
    half = gram.levels[0] // 2
    return Limbs([level - 2 * half for level in gram.levels], gram.digits), BITS * half - shifts[:, 0]


def _columns(X: Array, y: Array) -> Array:
    """[X y]ᵀ in float64, so that each column of X is contiguous."""
    columns = np.empty((X.shape[1] + 1, len(X)))
    columns[:-1], columns[-1] = X.T, y
    return columns


def _block_gram(rest: Array, shifts: Array, slices: Array) -> Sums:
    """The Gram matrix of one block, by level: slices at depths a and b meet at level −(a + b)."""
    order = len(rest)
    depths = list(range(DENSE_SLICES))
    for depth in depths:
        _cut(rest, shifts + BITS * depth, slices[depth])
    stack = slices.reshape(DENSE_SLICES * order, -1)
    products = (stack @ stack.T).astype(np.int64).reshape(DENSE_SLICES, order, DENSE_SLICES, order)
    sums: Sums = {}
    for a in depths:
        for b in depths:
            add_at(sums, -a - b, products[a, :, b].copy())

    while (unfinished := np.flatnonzero((rest != 0).any(axis=0))).size:
        rest, stack = rest[:, unfinished], stack[:, unfinished]
        # Go straight to the next depth that has any bits.
        leading = (np.frexp(rest)[1] + shifts)[rest != 0].max()
        depth = max(depths[-1] + 1, int(BITS - 1 - leading) // BITS)
        digits = _cut(rest, shifts + BITS * depth, np.empty_like(rest))
        crossed = (stack @ digits.T).astype(np.int64).reshape(-1, order, order)
        for earlier, product in zip(depths, crossed, strict=True):
            add_at(sums, -earlier - depth, product + product.T)
        add_at(sums, -2 * depth, (digits @ digits.T).astype(np.int64))
        stack = np.concatenate([stack, digits])
        depths.append(depth)
    return sums


def _cut(rest: Array, shifts: Array, out: Array) -> Array:
    """Move the part of `rest` that is a whole multiple of 2^−shifts into `out`, as integers."""
    np.rint(_scaled(rest, shifts, out), out=out)
    rest -= _scaled(out, -shifts)
    return out


def _scaled(values: Array, shifts: Array, out: Array | None = None) -> Array:
    # A product is several times faster than ldexp, but needs a factor that float64 can hold.
    if np.abs(shifts).max() < 1000:
        return np.multiply(values, np.ldexp(1.0, shifts), out=out)
    return np.ldexp(values, shifts, out=out)
