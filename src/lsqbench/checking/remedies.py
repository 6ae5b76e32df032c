"""Remedies, each run and scored against the exact solution of the problem as given."""

import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from enum import StrEnum
from functools import partial

import numpy as np

from lsqbench.checking import lines
from lsqbench.checking.case import Case
from lsqbench.checking.causes import Attempts, Cause, has_uneven_columns
from lsqbench.checking.lines import CALLS, NORMAL_EQUATIONS, Call
from lsqbench.checking.structure import column_of_ones, smallest_singular_value
from lsqbench.scoring.attempt import Attempt

OTHER_SOLVERS = ("lsqbench", "scipy-gelsy")


class Change(StrEnum):
    SCALE_COLUMNS = "scale-columns"
    CENTRE = "centre"
    HEAVY_ROWS_FIRST = "heavy-rows-first"
    CUTOFF = "cutoff"
    FLOAT64 = "float64"
    SOLVER = "another-solver"


@dataclass(frozen=True)
class Remedy:
    """`before` and `after` are digits of the worst coefficient, or None for no answer."""

    change: Change
    solver: str
    code: str
    before: float | None
    after: float | None
    reaches_target: bool
    replacement: str | None = None  # the solver used instead

    @property
    def gain(self) -> float:
        return (self.after or 0) - (self.before or 0)

    @property
    def helps(self) -> bool:
        """A smaller gain is within the luck of rounding."""
        return self.gain >= 1


def try_remedies(case: Case, patients: Attempts, causes: set[Cause]) -> list[Remedy]:
    """For each change that bears on the problem, its best result among the built-in solvers that missed."""
    remedies = []
    for change, line, names in _candidates(case, patients, causes):
        tried = (_measure(case, change, name, patients[name], line(CALLS[name])) for name in names)
        remedies += _best(tried, most=1 if case.bench.is_large else len(names))
    return remedies


def try_other_solvers(case: Case, name: str, attempt: Attempt, good: list[str], bad: list[str]) -> list[Remedy]:
    """Another solver in place of `name`: one known to be `good`, or else one not known to be `bad`."""
    untried = OTHER_SOLVERS[:1] if case.bench.is_large else OTHER_SOLVERS
    others = [other for other in dict.fromkeys([*good, *untried]) if other in CALLS and other not in bad]
    tried = (_measure(case, Change.SOLVER, name, attempt, lines.unchanged(CALLS[other]), other) for other in others)
    return _best(tried, most=len(others))


def _candidates(
    case: Case, patients: Attempts, causes: set[Cause]
) -> Iterator[tuple[Change, Callable[[Call], str], list[str]]]:
    reference = case.reference
    everyone = list(patients)
    # Units and row order barely change the normal equations.
    orthogonal = [name for name in everyone if name not in NORMAL_EQUATIONS]
    # Scaling and centring would change which solution has the least norm.
    if not case.is_deficient:
        if Cause.COLUMN_SCALING in causes:
            yield Change.SCALE_COLUMNS, lines.scaled, orthogonal or everyone
        elif has_uneven_columns(reference):
            yield Change.SCALE_COLUMNS, lines.scaled, orthogonal
        if reference.X.shape[1] > 1 and (ones := column_of_ones(reference.X)) is not None:
            yield Change.CENTRE, partial(lines.centred, ones=ones), everyone
    if Cause.ROW_SCALING in causes:
        yield Change.HEAVY_ROWS_FIRST, lines.heavy_rows_first, orthogonal
    if (exponent := _cutoff_exponent(case)) is not None:
        wrong_rank = [
            name for name in everyone if CALLS[name].cutoff_option and patients[name].rank != reference.exact.rank
        ]
        yield Change.CUTOFF, partial(lines.with_cutoff, exponent=exponent), wrong_rank
    if reference.X.dtype == np.float32:
        yield Change.FLOAT64, lines.in_float64, everyone


def _cutoff_exponent(case: Case) -> int | None:
    """A power of ten below every real singular value, and above those that rounding makes of exact zeros."""
    smallest = smallest_singular_value(case.reference)
    if not smallest > 0:
        return None
    if case.reference.is_deficient:
        return round(math.log10(smallest * float(np.finfo(case.reference.X.dtype).eps)) / 2)
    return math.floor(math.log10(smallest)) - 1


def _measure(case: Case, change: Change, name: str, before: Attempt, code: str, other: str | None = None) -> Remedy:
    after = case.bench.run_line(code)
    return Remedy(change, name, code, case.worst(before), case.worst(after), case.reaches(after), other)


def _best(tried: Iterable[Remedy], most: int) -> list[Remedy]:
    """The first that helps and reaches the target, or else the best of the first `most`."""
    seen = []
    for _, remedy in zip(range(most), tried, strict=False):
        if remedy.helps and remedy.reaches_target:
            return [remedy]
        seen.append(remedy)
    return sorted(seen, key=lambda remedy: (remedy.helps, remedy.after or 0))[-1:]
