"""Scoring an answer from elsewhere, which may be rounded for print and may leave columns out."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import scipy

from lsqbench.arrays import Array, as_weights, nonzero, unit_columns
from lsqbench.exact.solution import solve_each
from lsqbench.problems.given import GivenAnswer, Printed
from lsqbench.scoring.anatomy import Anatomy, anatomy, standard_errors
from lsqbench.scoring.metrics import coefficient_sizes, deviation, digits, relative_error
from lsqbench.scoring.reference import Reference
from lsqbench.scoring.sensitivity import sensitivity
from lsqbench.scoring.structure import exact_dependence


@dataclass(frozen=True)
class AnswerScore:
    given: GivenAnswer
    nearest: Array  # the exact solution that it stands for, with NaN for a column that it rightly leaves out
    digits: float
    coefficient_digits: Array
    right: bool
    is_minimum_norm: bool
    in_standard_errors: float  # its largest error
    exact_errors: Array  # the standard errors of `nearest`
    error_digits: Array | None  # of the standard errors that it gives
    errors_right: bool | None
    without: Sequence[int] = ()  # columns that were taken as combinations of the others

    @property
    def digits_worst(self) -> float:
        return float(np.nanmin(self.coefficient_digits))


def score_answer(whole: Reference, found: Anatomy, errors: Array, given: GivenAnswer, target: float) -> AnswerScore:
    """`errors` are the whole problem's standard errors."""
    values, cols = np.nan_to_num(given.coef.values), len(found.exact)
    kept = np.setdiff1d(np.arange(cols), [column for column in found.dependent if not values[column]])
    reference, zeros = whole, found.zeros
    if 0 < len(kept) < cols and (part := whole.of_columns(kept.tolist())).exact.rank == found.rank:
        reference, errors = part, standard_errors(part)
        zeros = sensitivity(part, exact_dependence(part)).zeros
    else:
        kept = np.arange(cols)

    spread = partial(_spread, kept, cols)
    off, exact = deviation(reference, values[kept], zeros), reference.exact.coef
    allowed = given.coef.slack[kept] + 10**-target * np.nan_to_num(coefficient_sizes(reference, zeros), posinf=0)
    distance = np.abs(values - found.exact)
    error_digits, errors_right = _against(given.standard_errors, spread(errors), target)
    return AnswerScore(
        given,
        spread(exact if reference.exact.rank == len(kept) else values[kept] - off.error),
        digits(relative_error(exact + off.error, exact)),
        spread(off.digits),
        off.worst >= target or _has_solution_within(reference, off.error, allowed),
        bool((distance <= given.coef.slack + 10**-target * np.abs(found.exact).max()).all()),
        in_standard_errors(off.error, errors),
        spread(errors),
        error_digits,
        errors_right,
    )


def score_without(whole: Reference, drop: Sequence[int], given: GivenAnswer, target: float) -> AnswerScore:
    """For an ill-posed problem, in which only rounding tells the columns `drop` from combinations of the others."""
    problem, drop, values = whole.problem, list(drop), np.nan_to_num(given.coef.values)
    kept = np.delete(np.arange(len(values)), drop)
    part, spread = whole.of_columns(kept.tolist()), partial(_spread, kept, len(values))
    fits = solve_each(part.problem.X, problem.X[:, drop], as_weights(problem.weights, len(problem.y)))
    combinations = np.column_stack([fit.coef for fit in fits])
    moved = combinations @ values[drop]
    slack = given.coef.slack[kept] + np.abs(combinations) @ given.coef.slack[drop]
    # Standard errors are those of the fit without them only if the answer leaves out just those.
    errors = None if values[drop].any() else given.standard_errors
    errors = errors and replace(errors, values=errors.values[kept], slack=errors.slack[kept])
    reduced = GivenAnswer(replace(given.coef, values=values[kept] + moved, slack=slack), errors)
    found = score_answer(part, anatomy(part), standard_errors(part), reduced, target)
    nearest = given.coef.values.copy()
    nearest[kept] = np.where(np.isnan(nearest[kept]) & found.right, math.nan, found.nearest - moved)
    return replace(
        found,
        given=given,
        nearest=nearest,
        coefficient_digits=spread(found.coefficient_digits),
        exact_errors=spread(found.exact_errors),
        error_digits=None if found.error_digits is None else spread(found.error_digits),
        without=drop,
    )


def _spread(kept: Array, cols: int, values: Array) -> Array:
    full = np.full(cols, math.nan)
    full[kept] = values
    return full


def in_standard_errors(error: Array, errors: Array) -> float:
    """The largest error, among the coefficients that have a standard error."""
    has_one = errors > 0
    return float((np.abs(error[has_one]) / errors[has_one]).max()) if has_one.any() else math.nan


def _has_solution_within(reference: Reference, error: Array, allowed: Array) -> bool:
    """Whether some least-squares solution is as near to the answer as is allowed, in every coefficient."""
    rank, is_near = reference.exact.rank, bool((np.abs(error) <= allowed).all())
    if is_near or rank == len(error) or not allowed.all() or not np.isfinite(error).all():
        return is_near
    from scipy.optimize import linprog

    null = scipy.linalg.svd(unit_columns(reference.factor))[2][rank:].T
    null[np.abs(null) < 1e-12] = 0  # or rounding would let a coefficient move that the data fixes
    moves = unit_columns(null / (nonzero(reference.column_norms) * allowed)[:, None])
    limits = np.concatenate([1 - error / allowed, 1 + error / allowed])
    return bool(linprog(np.zeros(null.shape[1]), np.vstack([moves, -moves]), limits, bounds=(None, None)).success)


def _against(given: Printed | None, exact: Array, target: float) -> tuple[Array | None, bool | None]:
    if given is None or not (known := (exact > 0) & np.isfinite(given.values)).any():
        return None, None
    distance = np.abs(given.values - exact)
    found = np.where(known, [digits(error) for error in (distance / exact).tolist()], math.nan)
    return found, bool((distance <= given.slack + 10**-target * exact)[known].all())
