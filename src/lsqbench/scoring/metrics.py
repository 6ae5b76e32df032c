"""How far coefficients are from the exact solution."""

import math
from dataclasses import dataclass, replace

import numpy as np

from lsqbench.arrays import Array
from lsqbench.scoring.attempt import Attempt, Status
from lsqbench.scoring.reference import Reference, norm

MAX_DIGITS = 16.0
CERTIFIED_DIGITS = 15.0  # all that NIST prints
# What a regression in accuracy is judged on
MEASURES = ("digits", "worst coefficient", "backward error")
_SHRINK = 2.0**-600


@dataclass(frozen=True)
class Score:
    """An attempt, measured. With no answer to measure, the numbers are NaN."""

    status: Status
    message: str = ""
    rank: int | None = None
    truncated: bool = False
    silently_wrong: bool = False
    error: float = math.nan
    digits: float = math.nan
    digits_worst: float = math.nan
    backward_error: float = math.nan
    residual_error: float = math.nan
    rss: float = math.nan
    cost: float = math.nan


def score(reference: Reference, attempt: Attempt, zeros: Array | None = None) -> Score:
    """`zeros` marks further coefficients to measure as if they were 0; see `coefficient_digits`."""
    coef = attempt.coef
    if coef is None:
        return Score(attempt.status, attempt.message)
    error = relative_error(coef, reference.exact.coef)
    residual_norm, gradient = reference.exact.misfit(coef)
    rss = residual_norm * residual_norm
    coef_norm = norm(coef)
    if math.isinf(coef_norm + residual_norm):
        # Shrinking coef and y alike leaves the backward error as it is.
        shrunk = coef * _SHRINK
        coef_norm, (residual_norm, gradient) = norm(shrunk), reference.exact.misfit(shrunk, target=_SHRINK)
    return Score(
        attempt.status,
        attempt.message,
        attempt.rank,
        truncated=attempt.rank is not None and attempt.rank < reference.exact.rank,
        silently_wrong=attempt.status == Status.OK and digits(error) < 1,
        error=error,
        digits=digits(error),
        digits_worst=float(coefficient_digits(reference, coef, zeros).min()),
        backward_error=_backward_error(reference, coef_norm, residual_norm, gradient),
        residual_error=_residual_error(reference, coef),
        rss=rss,
        cost=rss / (2 * len(reference.y)),
    )


@dataclass(frozen=True)
class Deviation:
    """From the least-squares solution that is nearest, and in digits of the one of minimum norm."""

    error: Array
    digits: Array  # of each coefficient
    whole: float  # normwise, with the columns at unit length

    @property
    def worst(self) -> float:
        return float(self.digits.min())


def deviation(reference: Reference, coef: Array, zeros: Array | None = None) -> Deviation:
    exact, lengths = reference.exact.coef, reference.column_norms
    with np.errstate(over="ignore", invalid="ignore"):
        error = reference.exact.error(coef)
        shortest = coef if reference.exact.rank == len(coef) else exact + error
        whole = digits(relative_error(shortest * lengths, exact * lengths))
    return Deviation(error, coefficient_digits(reference, shortest, zeros), whole)


def score_any_solution(reference: Reference, attempt: Attempt, zeros: Array) -> Score:
    """As `score`, but where there are many least-squares solutions, each is right."""
    found = score(reference, attempt, zeros)
    if attempt.coef is None or reference.exact.rank == len(attempt.coef):
        return found
    off = deviation(reference, attempt.coef, zeros)
    error = relative_error(reference.exact.coef + off.error, reference.exact.coef)
    is_silent = attempt.status == Status.OK and digits(error) < 1
    return replace(found, error=error, digits=digits(error), digits_worst=off.worst, silently_wrong=is_silent)


def relative_error(coef: Array | list[float], exact: Array | list[float]) -> float:
    if not np.any(exact):
        return float(np.any(coef))
    with np.errstate(over="ignore"):
        return math.hypot(*np.subtract(coef, exact).tolist()) / math.hypot(*np.asarray(exact).tolist())


def digits(error: float) -> float:
    return 0.0 if not error < 1 else min(-math.log10(error), MAX_DIGITS) if error else MAX_DIGITS


def coefficient_digits(reference: Reference, coef: Array, zeros: Array | None = None) -> Array:
    """Correct digits of each coefficient. One that is 0, or is in `zeros`, is measured against ‖y‖ / ‖its column‖."""
    exact = reference.exact.coef
    with np.errstate(all="ignore"):
        errors = np.where(coef == exact, 0, np.abs(coef - exact) / coefficient_sizes(reference, zeros))
    return np.array([digits(error) for error in errors.tolist()])


def coefficient_sizes(reference: Reference, zeros: Array | None) -> Array:
    exact = reference.exact.coef
    as_zero = exact == 0 if zeros is None else (exact == 0) | zeros
    with np.errstate(all="ignore"):
        return np.where(as_zero, reference.y_norm / reference.column_norms, np.abs(exact))


def certified_digits(coef: Array, certified: Array) -> Array:
    """NIST's log relative error of each coefficient; against a certified 0, the log absolute error."""
    errors = np.abs(coef - certified) / np.where(certified == 0, 1, np.abs(certified))
    return np.array([min(digits(error), CERTIFIED_DIGITS) for error in errors.tolist()])


def _residual_error(reference: Reference, coef: Array) -> float:
    """‖X (coef − exact)‖ / ‖y‖"""
    with np.errstate(over="ignore"):
        difference = coef - reference.exact.coef
    error = reference.exact.image_norm(difference) if np.isfinite(difference).all() else math.inf
    return error / reference.y_norm if reference.y_norm else float(error > 0)


def _backward_error(reference: Reference, coef_norm: float, residual_norm: float, gradient: Array) -> float:
    """‖(‖coef‖² XᵀX + ‖r‖² I)^(−1/2) Xᵀr‖ / ‖X‖, given the gradient Xᵀr / ‖r‖.

    It is within a factor √2 of the least change to X that makes coef exact (Karlson and Waldén, BIT 37, 1997;
    Gratton, Jiránek and Titley-Peloquin, SIAM J. Matrix Anal. Appl. 33, 2012).
    """
    if not gradient.any():
        return 0.0
    values, right = reference.svd
    with np.errstate(all="ignore"):
        return norm(right @ (gradient / reference.norm) / np.hypot(values * (coef_norm / residual_norm), 1))
