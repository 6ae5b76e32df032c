"""How one solver did."""

import math
from dataclasses import dataclass

import numpy as np

from lsqbench.arrays import Array
from lsqbench.checking.bench import Timed
from lsqbench.checking.case import Case
from lsqbench.scoring.attempt import Attempt
from lsqbench.scoring.metrics import Score, coefficient_digits, digits, score
from lsqbench.scoring.reference import Reference

CERTIFIED_DIGITS = 15.0  # all that NIST prints


@dataclass(frozen=True)
class Outcome:
    """With no answer, the arrays and the time are None and the digits are NaN."""

    solver: str
    score: Score
    coef: Array | None
    coefficient_digits: Array | None
    prediction_digits: float
    shuffled: tuple[float | None, ...]  # the worst coefficient's digits in each row order; None for no answer
    seconds: float | None
    timed_calls: int

    def reaches(self, target: float) -> bool:
        return self.score.digits_worst >= target

    @property
    def shuffled_range(self) -> tuple[float, float]:
        answered = [digits for digits in self.shuffled if digits is not None]
        return min(answered, default=math.nan), max(answered, default=math.nan)


def outcome(case: Case, name: str, timed: Timed, shuffled: list[Attempt]) -> Outcome:
    reference, zeros, coef = case.reference, case.sensitivity.zeros, timed.attempt.coef
    return Outcome(
        name,
        score(reference, timed.attempt, zeros),
        coef,
        None if coef is None else coefficient_digits(reference, coef, zeros),
        math.nan if coef is None else _prediction_digits(reference, coef),
        tuple(map(case.worst, shuffled)),
        timed.seconds,
        timed.calls,
    )


def certified_digits(coef: Array, certified: Array) -> Array:
    """NIST's log relative error of each coefficient; against a certified 0, the log absolute error."""
    errors = np.abs(coef - certified) / np.where(certified == 0, 1, np.abs(certified))
    return np.array([min(digits(error), CERTIFIED_DIGITS) for error in errors.tolist()])


def _prediction_digits(reference: Reference, coef: Array) -> float:
    """From ‖X (coef − exact)‖ / ‖y‖."""
    difference = coef - reference.exact.coef
    if not np.isfinite(difference).all():
        return 0.0
    error = reference.exact.image_norm(difference)
    return digits(error / reference.y_norm if reference.y_norm else float(error > 0))
