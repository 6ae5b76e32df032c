"""Householder QR over cache-sized row blocks, which never copies a tall matrix.

Demmel, Grigori, Hoemmen and Langou, "Communication-optimal parallel and sequential QR and LU
factorizations", SIAM J. Sci. Comput. 34 (2012). It is backward stable column by column.
"""

import numpy as np
import scipy

from lsqbench.arrays import Array


def block_height(order: int) -> int:
    """Taller blocks mean longer sums, whose rounding errors would hide a rank deficiency."""
    return min(max(256, 2**15 // order), 1024)


def augmented_triangle(X: Array, y: Array, dtype: type = np.float64, *, row_scales: Array | None = None) -> Array:
    """The square factor R of [X y] = QR, with the rows times `row_scales`. y may have several columns.

    For a flat y, the last column holds Qᵀy above ± the norm of the residual.
    """
    rows, cols = X.shape
    targets = y.reshape(rows, -1)
    order = cols + targets.shape[1]
    height = block_height(order)
    panel = min(order, 8 if order < 32 else 16 if order < 150 else 32)
    triangle: Array = np.zeros((order, order), dtype, order="F")
    geqrf, tpqrt = scipy.linalg.get_lapack_funcs(("geqrf", "tpqrt"), (triangle,))

    def columns(block: slice) -> Array:
        work: Array = np.empty((len(X[block]), order), dtype, order="F")
        work[:, :cols], work[:, cols:] = X[block], targets[block]
        if row_scales is not None:
            work *= row_scales[block, None]
        return work

    # Starting from a triangle of zeros would cost near-square matrices half as much again.
    head = columns(slice(max(order, min(height, 4 * order))))
    done = len(head)
    triangle[: min(done, order)] = np.triu(geqrf(head, lwork=64 * order, overwrite_a=True)[0][:order])
    for start in range(done, rows, height):
        block = columns(slice(start, start + height))
        triangle = tpqrt(0, panel, triangle, block, overwrite_a=True, overwrite_b=True)[0]
    return triangle
