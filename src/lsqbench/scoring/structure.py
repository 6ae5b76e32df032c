"""Which columns and rows make a problem hard."""

import math
from dataclasses import dataclass

import flint
import numpy as np
import scipy

from lsqbench.arrays import UNIT_ROUNDOFF, Array, row_blocks, unit_columns
from lsqbench.exact.integers import to_integers
from lsqbench.exact.nullspace import Dependence
from lsqbench.exact.rational import PRIME, to_flint
from lsqbench.householder import augmented_triangle
from lsqbench.scoring.reference import FLOAT_COND, Reference

HEAVY = 100  # how much heavy rows outweigh light ones, and how much they raise cond, at the least


@dataclass(frozen=True)
class HeavyRows:
    rows: Array  # heaviest first
    ratio: float
    balanced_factor: Array  # of X with its rows brought to one size
    balanced_cond: float


def exact_dependence(reference: Reference) -> Dependence:
    cols, rank = reference.X.shape[1], reference.exact.rank
    if rank == cols:
        return Dependence(list(range(cols)), [])
    # Taking the columns in pivot order gives a well-conditioned basis.
    order = scipy.linalg.qr(unit_columns(reference.factor), mode="r", pivoting=True)[1]
    if not reference.is_wide:
        safest, usual = map(reference.exact.small_dependence, (order, _keeping_order(reference)))
        margins = [_distances(reference, found.basis).min(initial=1) for found in (safest, usual)]
        return usual if HEAVY * margins[1] >= margins[0] else safest
    layers = [reference.X] if reference.as_written is None else reference.as_written.layers()
    matrix = to_flint(to_integers(np.array(layers)[:, :, order])[0].sum(axis=0))
    echelon, found = flint.nmod_mat(matrix, PRIME).rref()
    entries = echelon.entries() if found == rank else matrix.rref()[0].entries()
    used = np.array([int(entry) != 0 for entry in entries]).reshape(-1, cols)[:rank]
    pivots = used.argmax(axis=1)
    alone = pivots[used.sum(axis=1) == 1]
    return Dependence(sorted(order[pivots].tolist()), sorted(np.delete(order, alone).tolist()))


def nearly_redundant(reference: Reference) -> list[int]:
    """The columns that add least to those kept before them: about as little as the least does."""
    order = _keeping_order(reference)
    distances = _distances(reference, order.tolist())[1:]
    return sorted(order[1:][distances <= HEAVY * max(distances.min(), 1 / FLOAT_COND)].tolist())


def _keeping_order(reference: Reference) -> Array:
    """The intercept, the dummies, and then the other variables, each as they come."""
    X = reference.problem.X
    kinds = np.full(X.shape[1], 2)
    for column in np.flatnonzero(np.isin(X[:64], (0, 1)).all(axis=0)):
        ones = np.count_nonzero(X[:, column] == 1)
        kinds[column] = 0 if ones == len(X) else 1 if ones == np.count_nonzero(X[:, column]) else 2
    return np.argsort(kinds, kind="stable")


def _distances(reference: Reference, columns: list[int]) -> Array:
    """Of each at unit length from the span of those before it."""
    return np.abs(np.diagonal(np.linalg.qr(unit_columns(reference.factor)[:, columns], mode="r")))


def inflation(factor: Array, rank: int) -> Array:
    """For each column at unit length, 1 / its distance from the span of the others: the root of its VIF."""
    _, values, right = scipy.linalg.svd(unit_columns(factor), full_matrices=False)
    return np.linalg.norm(right[:rank].T / values[:rank].clip(UNIT_ROUNDOFF["float64"]), axis=1)


def collinear_columns(reference: Reference, heavy: HeavyRows | None = None) -> list[int]:
    """Those whose inflation has at least half as many digits as the largest, once any heavy rows are scaled."""
    factor = heavy.balanced_factor if heavy else reference.factor
    inflations = inflation(factor, min(factor.shape))
    return np.flatnonzero(inflations >= min(np.sqrt(inflations.max()), inflations.max())).tolist()


def heavy_rows(reference: Reference) -> HeavyRows | None:
    """The rows that far outweigh the rest, if it is they that make the scaled cond large."""
    X = reference.X
    # A column's length would hide heavy rows, which make up most of it; its median entry does not.
    sample = np.abs(X[:: max(1, len(X) // 2000)].T, dtype=np.float64)
    typical = np.array(
        [_low(column, 0.5) or length for column, length in zip(sample, reference.column_norms, strict=True)]
    )
    sizes = np.concatenate([np.abs(X[block] / typical).max(axis=1) for block in row_blocks(len(X), 4096)])
    light = _low(sizes, 0.1)
    if not HEAVY * light <= sizes.max() < math.inf:
        return None
    factor = augmented_triangle(X / typical / sizes.clip(light)[:, None], np.zeros(len(X)))[:-1, :-1]
    cond = float(np.linalg.cond(unit_columns(factor)))
    if not cond < min(FLOAT_COND, reference.conds[1] / HEAVY):
        return None
    rows = np.flatnonzero(sizes > np.sqrt(light) * np.sqrt(sizes.max()))
    return HeavyRows(rows[np.argsort(-sizes[rows], kind="stable")], float(sizes.max() / light), factor, cond)


def smallest_singular_value(reference: Reference) -> float:
    """The smallest that is not exactly 0, over the largest. NaN where float64 cannot resolve it."""
    if not reference.is_deficient:
        return 1 / reference.conds[0]
    rank = reference.exact.rank
    ratio = float(reference.svd[0][rank - 1]) / reference.norm if rank else 0
    return ratio if ratio > 1 / FLOAT_COND else math.nan


def lstsq_cutoffs(X: Array, y: Array) -> dict[str, float]:
    """Each lstsq treats as 0 the singular values below this share of the largest."""
    is_numpy_2 = np.lib.NumpyVersion(np.__version__).major >= 2
    return {
        "scipy-lstsq": float(np.finfo(np.result_type(X, y)).eps),
        # Older numpy leaves the cutoff to LAPACK, whose eps is the unit roundoff.
        "numpy-lstsq": UNIT_ROUNDOFF["float64"] * (2 * max(X.shape) if is_numpy_2 else 1),
    }


def _low(sizes: Array, share: float) -> float:
    """A quantile of the sizes that are not 0, or 0 if there are none."""
    return float(np.quantile(sizes[sizes > 0], share, method="lower")) if sizes.any() else 0.0
