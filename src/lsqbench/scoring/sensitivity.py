"""How far the exact solution moves when every measured number moves to a neighbouring float.

Of arrays those are all the entries. Of a table they are its own columns, and the terms are built from them anew.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

import numpy as np
import scipy

from lsqbench.arrays import UNIT_ROUNDOFF, Array, neighbours, nonzero, row_blocks
from lsqbench.errors import InputError
from lsqbench.exact.nullspace import Dependence
from lsqbench.problems.written import Plain, Term, Written, evaluator
from lsqbench.scoring.metrics import MAX_DIGITS, digits
from lsqbench.scoring.reference import Reference, norm
from lsqbench.scoring.structure import inflation

TRIALS = 3
# While roundoff · scaled cond is below this, X's triangular factor gives the move to a tenth of a digit.
FACTOR_SERVES = 2e-2
SAFE_LENGTHS = (1e-100, 1e100)


@dataclass(frozen=True)
class Sensitivity:
    data_digits: float
    zeros: Array  # marks the coefficients that the data cannot tell from 0


def sensitivity(reference: Reference, dependence: Dependence) -> Sensitivity:
    cols = reference.X.shape[1]
    if not dependence.basis:
        return Sensitivity(MAX_DIGITS, np.ones(cols, bool))
    noise = np.zeros(cols)
    if reference.is_deficient:
        # Any move would make X full rank, which is another problem. Its independent columns give the same fit.
        kept, moved = data_digits(reference.of_columns(dependence.basis))
        noise[dependence.basis] = moved
        noise[dependence.involved] = 0
    else:
        kept, noise = data_digits(reference)
    return Sensitivity(kept, _zeros(reference, noise))


def data_digits(reference: Reference, trials: int = TRIALS) -> tuple[float, Array]:
    """The digits that survive, and each coefficient's largest move. Both are for columns of unit length."""
    if _factor_serves(reference):
        kept, moves = _trials(reference, _move_by_factor, trials)
        if _is_above_own_rounding(reference, norm(moves)):
            return kept, moves
    return _trials(reference, _move_by_solving, trials)


def _trials(reference: Reference, move: Callable[[Reference, int], Array], trials: int) -> tuple[float, Array]:
    lengths = reference.column_norms
    size = norm(reference.exact.coef * lengths)
    moves: list[Array] = []
    kept = MAX_DIGITS
    while len(moves) < trials and kept > 0:
        moves.append(move(reference, len(moves)) * lengths)
        kept = min(kept, digits(norm(moves[-1]) / size if size else float(moves[-1].any())))
    return kept, np.abs(moves).max(axis=0)


def _zeros(reference: Reference, noise: Array) -> Array:
    shares = np.abs(reference.exact.coef) * reference.column_norms
    # Random moves average out over the rows. Real rounding errors need not, as when rows repeat.
    aligned = inflation(reference.factor, reference.exact.rank) * (
        _roundoff(reference.problem.y) * reference.y_norm + _roundoff(reference.problem.X) * shares.sum()
    )
    # That is a factor of √rows at most, which holds the bound down where heavy rows inflate it.
    aligned = np.where(noise > 0, np.minimum(aligned, 5 * noise * np.sqrt(len(reference.y))), aligned)
    return (shares <= np.maximum(10 * noise, 2 * aligned)) & (shares <= reference.y_norm / 10)


def _roundoff(values: Array) -> float:
    return UNIT_ROUNDOFF[values.dtype.name]


def _factor_serves(reference: Reference) -> bool:
    lengths = np.append(reference.column_norms, reference.y_norm)
    return (
        not reference.is_wide
        and SAFE_LENGTHS[0] < lengths.min() <= lengths.max() < SAFE_LENGTHS[1]
        and _roundoff(reference.problem.X) * reference.conds[1] < FACTOR_SERVES
    )


def _is_above_own_rounding(reference: Reference, move: float) -> bool:
    """`_move_by_factor` errs by up to (roundoff · cond)² times the largest row of |X||b|.

    Heavy rows raise that, and cond, without making the solution any more sensitive.
    """
    X, sizes = reference.X, np.abs(reference.exact.coef)
    margin = 10 * (_roundoff(reference.problem.X) * reference.conds[1]) ** 2
    if move > margin * (sizes @ reference.column_norms):  # a bound that needs no pass over X
        return True
    return all(move > margin * (np.abs(X[block]) @ sizes).max() for block in row_blocks(len(X), 4096))


def _move_by_solving(reference: Reference, seed: int) -> Array:
    problem = reference.problem
    X, y, variables = map(np.concatenate, list(zip(*_moved_blocks(reference, seed), strict=True))[1:])
    moved = replace(problem, X=X, y=y, written=problem.written and replace(problem.written, variables=variables))
    try:
        return Reference(moved).exact.coef - reference.exact.coef
    except (InputError, OverflowError):  # the moved solution is past float64's range
        return np.full(X.shape[1], np.inf)


def _move_by_factor(reference: Reference, seed: int) -> Array:
    """With Z = X + dX, the move solves ZᵀZ move = dXᵀr + Zᵀ(dy − dX b). XᵀX stands in for ZᵀZ."""
    problem, coef, lengths = reference.problem, reference.exact.coef, nonzero(reference.column_norms)
    rhs, built = np.zeros(len(coef)), problem.written.built if problem.written else {}
    for block, moved_X, moved_y, variables in _moved_blocks(reference, seed):
        X, y = problem.X[block], problem.y[block]
        X_change, y_change = moved_X - X, moved_y - y
        if problem.written and built:
            moving = _moving_terms(problem.written.variables[block], variables)
            for column, term in built.items():
                (X_change[:, column] if column < len(coef) else y_change)[:] = moving(term).change
        weights = 1 if problem.weights is None else problem.weights[block]
        rhs += (weights * (y - X @ coef)) @ X_change + (weights * (y_change - X_change @ coef)) @ moved_X
    return scipy.linalg.cho_solve((reference.factor / lengths, False), rhs / lengths) / lengths


@dataclass(frozen=True)
class _Moving:
    """A value with its change kept apart, because that is below the value's own rounding."""

    value: Array | float
    change: Array | float = 0.0

    def __add__(self, other: "_Moving") -> "_Moving":
        return _Moving(self.value + other.value, self.change + other.change)

    def __mul__(self, other: "_Moving") -> "_Moving":
        return _Moving(self.value * other.value, self.value * other.change + self.change * other.value)


def _moving_terms(given: Array, moved: Array) -> Callable[[Term], _Moving]:
    changes = moved - given
    return evaluator(lambda v: _Moving(given[:, v.index], changes[:, v.index]), lambda value: _Moving(float(value)))


def _moved_blocks(reference: Reference, seed: int) -> Iterator[tuple[slice, Array, Array, Array]]:
    """Of X, y and a table's variables. Terms that are built from those are left as they were."""
    problem, rng = reference.problem, np.random.default_rng(seed)
    rows, cols = problem.X.shape
    written = problem.written or Written((Plain.READ,) * (cols + 1), np.empty((rows, 0)))
    *fixed, is_y_fixed = (term != Plain.READ for term in written.terms)
    masks = np.flatnonzero(fixed), slice(None if is_y_fixed else 0), list(written.coded)
    for block in row_blocks(rows, max(64, 2**15 // cols)):
        given = problem.X[block], problem.y[block], written.variables[block]
        moved = [neighbours(values, rng) for values in given]
        for old, new, mask in zip(given, moved, masks, strict=True):
            new[..., mask] = old[..., mask]
        yield block, moved[0], moved[1], moved[2]
