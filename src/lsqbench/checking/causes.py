"""Why the four solvers miss the target. Where a cause can be taken away, it is, and the solver runs again."""

import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from lsqbench.arrays import UNIT_ROUNDOFF, unit_columns
from lsqbench.checking import lines
from lsqbench.checking.case import Case
from lsqbench.checking.lines import CALLS, NORMAL_EQUATIONS
from lsqbench.checking.phrases import digits_or_failure, series, tenths
from lsqbench.checking.sensitivity import sensitivity
from lsqbench.checking.structure import (
    HeavyRows,
    collinear_columns,
    exact_dependence,
    heavy_rows,
    lstsq_cutoffs,
)
from lsqbench.scoring.attempt import Attempt
from lsqbench.scoring.reference import FLOAT_COND, Reference, norm
from lsqbench.text import counted, number

# Belsley, Kuh and Welsch's mark for collinearity in the scaled cond ("Regression Diagnostics", 1980)
COLLINEAR_COND = 30
# A factor below this in cond, or in the error bound, is lost in the luck of rounding.
NOTABLE = 10
MOST_ROWS = 100

Attempts = dict[str, Attempt]


class Cause(StrEnum):
    COLUMN_SCALING = "column-scaling"
    ROW_SCALING = "row-scaling"
    COLLINEAR = "collinear"
    RANK_DEFICIENT = "rank-deficient"
    ILL_POSED = "ill-posed"
    LARGE_RESIDUAL = "large-residual"
    FLOAT32 = "float32"


@dataclass(frozen=True)
class Finding:
    cause: Cause
    evidence: str
    columns: tuple[str, ...] = ()
    rows: tuple[int, ...] = ()


def find_causes(case: Case, the_four: Attempts) -> tuple[Finding, ...]:
    missed = case.missed(the_four)
    if case.is_deficient:
        # Only a solver that did not take X for full rank can be helped by anything but a cutoff.
        rank = case.reference.exact.rank
        aware = {name: attempt for name, attempt in missed.items() if 0 < (attempt.rank or 0) <= rank}
        return (_rank_deficient(case), *_scaling_hides_rank(case, aware), *_float32(case, aware))
    if case.is_ill_posed:
        return (_ill_posed(case), *_float32(case, missed))
    findings = list(_column_scaling(case, missed))
    left, line = missed, lines.unchanged
    if findings:
        # The other causes have to explain what scaling leaves. It barely changes the normal equations.
        line = lines.scaled
        left = case.missed(
            {
                name: attempt if _is_beyond_scaling(name, attempt) else case.bench.run_line(line(CALLS[name]))
                for name, attempt in missed.items()
            }
        )
    return (*findings, *_conditioning(case, left), *_large_residual(case, left, line), *_float32(case, missed))


def has_uneven_columns(reference: Reference) -> bool:
    raw, scaled = reference.conds
    return raw >= NOTABLE * scaled


def _is_beyond_scaling(name: str, attempt: Attempt) -> bool:
    return name in NORMAL_EQUATIONS and attempt.coef is not None


def _rescue(case: Case, missed: Attempts, rerun: Callable[[str], Attempt]) -> str | None:
    """The first solver that gains 2 digits, or gains 1 and reaches the target, as a clause."""
    for name, attempt in missed.items():
        before, after = case.worst(attempt), case.worst(rerun(name))
        if after is not None and after - (before or 0) >= (1 if after >= case.target else 2):
            return f"{name} goes from {digits_or_failure(before)} to {digits_or_failure(after)}"
    return None


def _names(case: Case, columns: Iterable[int]) -> tuple[str, ...]:
    return tuple(case.labels.names[column] for column in columns)


def _rank_deficient(case: Case) -> Finding:
    rows, cols = case.reference.X.shape
    involved = case.dependence.involved
    empty = [column for column in involved if not case.reference.column_norms[column]]
    tied = [column for column in involved if column not in empty]
    repeats = ", and they are linearly dependent" if 1 < rows > case.reference.exact.rank else ""
    reasons = [f"X has only {counted(rows, 'row')}{repeats}"] if rows < cols else []
    if tied and rows >= cols:
        reasons.append(f"{case.labels.columns(tied)} are exactly linearly dependent")
    if empty:
        reasons.append(f"{case.labels.columns(empty)} {'is' if len(empty) == 1 else 'are'} all zeros")
    evidence = (
        f"The rank is {case.reference.exact.rank} with {counted(cols, 'column')}: {'; '.join(reasons)}. "
        "Many solutions fit equally well, and scores are against the one of minimum norm."
    )
    return Finding(Cause.RANK_DEFICIENT, evidence, _names(case, involved))


def _ill_posed(case: Case) -> Finding:
    reference = case.reference
    cond = reference.conds[1]
    if cond < COLLINEAR_COND:
        return Finding(Cause.ILL_POSED, "The columns explain so little of y that rounding y changes the whole fit.")
    columns = collinear_columns(reference.factor)
    evidence = f"{case.labels.columns(columns)} are nearly linearly dependent (scaled cond {number(cond)})"
    if cond * UNIT_ROUNDOFF[reference.X.dtype.name] < 1e-3:
        evidence += f", and the residual, {number(reference.residual)} times the fit, magnifies that"
    rest = Reference(np.delete(reference.X, columns[-1], axis=1), reference.y)
    kept = sensitivity(rest, exact_dependence(rest)).data_digits
    evidence += f". Without {case.labels.columns(columns[-1:])} the data supports {tenths(kept)} digits."
    return Finding(Cause.ILL_POSED, evidence, _names(case, columns))


def _uneven_columns(case: Case, outcome: str) -> Finding:
    lengths = case.reference.column_norms
    ends = [int(lengths.argmax()), int(np.where(lengths > 0, lengths, np.inf).argmin())]
    longest, shortest = (case.labels.columns([column]) for column in ends)
    ratio = number(lengths[ends[0]] / lengths[ends[1]])
    evidence = f"The column {longest} is {ratio} times as large as {shortest}. With the columns scaled, {outcome}."
    return Finding(Cause.COLUMN_SCALING, evidence, _names(case, ends))


def _column_scaling(case: Case, missed: Attempts) -> Iterator[Finding]:
    def scaled(name: str) -> Attempt:
        return case.bench.run_line(lines.scaled(CALLS[name]))

    orthogonal = {name: attempt for name, attempt in missed.items() if name not in NORMAL_EQUATIONS}
    if has_uneven_columns(case.reference) and (outcome := _rescue(case, orthogonal, scaled)):
        yield _uneven_columns(case, outcome)
        return
    # Scaling saves the normal equations from overflow and underflow. Any other gain of theirs is luck.
    normal = {name: attempt for name, attempt in missed.items() if name in NORMAL_EQUATIONS}
    lengths, limits = case.reference.column_norms, np.finfo(case.reference.X.dtype)
    extreme = np.flatnonzero((lengths < math.sqrt(limits.tiny)) | (lengths > math.sqrt(limits.max))).tolist()
    if extreme and (outcome := _rescue(case, normal, scaled)):
        evidence = (
            f"The sum of squares of {case.labels.columns(extreme)} is outside the range of {limits.dtype}. "
            f"With the columns scaled, {outcome}."
        )
        yield Finding(Cause.COLUMN_SCALING, evidence, _names(case, extreme))


def _scaling_hides_rank(case: Case, missed: Attempts) -> Iterator[Finding]:
    """Scaling changes which solution has the least norm, so here the test is the rank and not the digits."""
    reference, rank = case.reference, case.reference.exact.rank
    for name, attempt in missed.items():
        if case.is_truncated(attempt):
            values = np.linalg.svd(unit_columns(reference.factor), compute_uv=False)
            cutoff = lstsq_cutoffs(reference.X, reference.y)[name]
            if values[rank - 1] > values[0] * max(NOTABLE * cutoff, 1 / FLOAT_COND):
                outcome = f"{rank} singular values clear the cutoff of {name}, which now keeps {attempt.rank}"
                yield _uneven_columns(case, outcome)
                return


def _conditioning(case: Case, missed: Attempts) -> Iterator[Finding]:
    """Splits the scaled cond into the part that heavy rows make and the part that is left without them."""
    cond = case.reference.conds[1]
    if not missed or cond < COLLINEAR_COND:
        return
    heavy = heavy_rows(case.reference)
    if heavy and (cost := _cost(case, missed, cond / heavy.balanced_cond)):
        yield _row_scaling(case, heavy, cost)
    factor, own_cond = (heavy.balanced_factor, heavy.balanced_cond) if heavy else (case.reference.factor, cond)
    if own_cond >= COLLINEAR_COND and (cost := _cost(case, missed, own_cond)):
        columns = collinear_columns(factor)
        evidence = (
            f"{case.labels.columns(columns)} are nearly linearly dependent: cond is {number(own_cond)} "
            f"even with the {'rows and columns' if heavy else 'columns'} scaled. {cost}"
        )
        yield Finding(Cause.COLLINEAR, evidence, _names(case, columns))


def _cost(case: Case, missed: Attempts, cond: float) -> str | None:
    """What theory charges for this factor in cond, if that is at least half of some solver's shortfall."""
    for name, attempt in missed.items():
        squares = name in NORMAL_EQUATIONS
        lost = math.log10(cond) * (2 if squares else 1)
        if lost >= (case.target - (case.worst(attempt) or 0)) / 2:
            amount = "every digit" if 10**-lost < UNIT_ROUNDOFF[case.reference.X.dtype.name] else f"{lost:.0f} digits"
            return f"That can cost {'the normal equations' if squares else name} {amount}."
    return None


def _row_scaling(case: Case, heavy: HeavyRows, cost: str) -> Finding:
    rows = case.labels.rows(heavy.rows)
    which = f"Row {rows[0]} is" if len(rows) == 1 else f"Rows {series(list(map(str, rows)))} are up to"
    origin = "counted from 0" if case.labels.row_numbers is None else "data rows, counted from 1"
    evidence = (
        f"{which} {number(heavy.ratio)} times as large as the light rows ({origin}), which raises the scaled "
        f"cond from {number(heavy.balanced_cond)} to {number(case.reference.conds[1])}. {cost}"
    )
    return Finding(Cause.ROW_SCALING, evidence, rows=tuple(rows[:MOST_ROWS]))


def _large_residual(case: Case, missed: Attempts, line: Callable[[lines.Call], str]) -> Iterator[Finding]:
    reference, exact = case.reference, case.reference.exact.coef
    size = norm(exact * reference.column_norms)
    rho = reference.residual_norm / size if size else 0
    # The residual's term in the error bound, cond² · rho, stands beside cond² for normal equations and cond for QR.
    exposed = {
        name: attempt
        for name, attempt in missed.items()
        if rho * (1 if name in NORMAL_EQUATIONS else reference.conds[1]) >= NOTABLE
    }
    if case.bench.is_large:  # one run must do, and a solver that truncates is the least likely to gain
        exposed = dict(sorted(exposed.items(), key=lambda item: case.is_truncated(item[1]))[:1])
    if outcome := _rescue(case, exposed, lambda name: case.bench.run_line_without_residual(line(CALLS[name]), exact)):
        scaled = " and the columns scaled both times" if line is lines.scaled else ""
        evidence = (
            f"The residual is {number(reference.residual)} times the size of the fit. "
            f"With it taken out of y{scaled}, {outcome}."
        )
        yield Finding(Cause.LARGE_RESIDUAL, evidence)


def _float32(case: Case, missed: Attempts) -> Iterator[Finding]:
    if case.reference.X.dtype != np.float32:
        return
    if outcome := _rescue(case, missed, lambda name: case.bench.run_line(lines.in_float64(CALLS[name]))):
        yield Finding(Cause.FLOAT32, f"float32 carries about 7 digits. On the same numbers in float64, {outcome}.")
