"""Why solvers miss the target. Where a cause can be taken away, it is, and the solver runs again."""

import math
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum

import numpy as np
import scipy

from lsqbench.analysis.checking import lines
from lsqbench.analysis.checking.case import GAIN, Case, Measured
from lsqbench.analysis.checking.lines import Step
from lsqbench.arrays import UNIT_ROUNDOFF, Array, column_norms
from lsqbench.problems.problem import Problem
from lsqbench.regression import column_of_ones
from lsqbench.scoring.anatomy import columns_to_drop, stored_deviation
from lsqbench.scoring.metrics import digits, relative_error
from lsqbench.scoring.structure import collinear_columns, heavy_rows
from lsqbench.solvers.solver import Solver

# Belsley, Kuh and Welsch's mark for collinearity in the scaled cond ("Regression Diagnostics", 1980)
COLLINEAR_COND = 30
# A factor below this in cond, or in the error bound, is lost in the luck of rounding.
NOTABLE = 10


class Cause(StrEnum):
    RANK_DEFICIENT = "rank-deficient"
    ILL_POSED = "ill-posed"
    ROUNDED_TERMS = "rounded-terms"
    RANDOM = "random"
    COLUMN_SCALING = "column-scaling"
    ROW_SCALING = "row-scaling"
    COLLINEAR = "collinear"
    LARGE_RESIDUAL = "large-residual"
    FLOAT32 = "float32"


@dataclass(frozen=True)
class Finding:
    """A cause, and the figures that bear on it."""

    cause: Cause
    columns: Sequence[int] = ()
    rows: Sequence[int] = ()  # heaviest first
    drop: Sequence[int] = ()  # columns whose loss takes the cause away
    solvers: tuple[str, ...] = ()  # those whose miss it explains
    rerun: tuple[float | None, float] | None = None  # the first one's digits before and after it is taken away
    ratio: float = math.nan  # of the large columns or rows to the small
    cond: float = math.nan  # with the columns and any heavy rows scaled
    digits: float = math.nan  # that the data supports without `drop`, or that a random solver's answers share


def find_causes(case: Case, missed: Sequence[Solver], random: dict[str, float]) -> tuple[Finding, ...]:
    """One finding for each cause. `random` has the digits that a solver's answers to identical input share."""
    everyone = tuple(solver.name for solver in missed)
    found = [replace(finding, solvers=everyone) for finding in _of_the_problem(case)]
    found += [Finding(Cause.RANDOM, solvers=(name,), digits=shared) for name, shared in random.items()]
    for solver in missed:
        found += _float32(case, solver) if case.anatomy.is_ill_posed else _of_the_solver(case, solver)
    found += _beside_exact_dependence(case, {finding.cause for finding in found})
    by_cause = ([finding for finding in found if finding.cause == cause] for cause in Cause)
    return tuple(replace(own[0], solvers=sum((one.solvers for one in own), ())) for own in by_cause if own)


def has_uneven_columns(case: Case) -> bool:
    cond, cond_scaled = case.anatomy.kept_conds
    return cond >= NOTABLE * cond_scaled


def _of_the_problem(case: Case) -> Iterator[Finding]:
    anatomy, written = case.anatomy, case.problem.written
    if anatomy.dependent:
        yield Finding(Cause.RANK_DEFICIENT, anatomy.dependent, drop=anatomy.redundant)
    if anatomy.is_ill_posed:
        yield _ill_posed(case)
    elif written and written.built and anatomy.stored_digits < case.target and anatomy.kept:
        stored = case.ask_of_kept(stored_deviation, anatomy.zeros[anatomy.kept])
        if stored.worst < case.target and stored.whole + GAIN <= anatomy.data_digits:
            yield Finding(Cause.ROUNDED_TERMS, digits=stored.worst)


def _ill_posed(case: Case) -> Finding:
    cond = case.anatomy.kept_conds[1]
    if cond < COLLINEAR_COND or len(case.anatomy.kept) > len(case.problem.y):
        return Finding(Cause.ILL_POSED, cond=cond)
    drop, left = case.ask_of_kept(columns_to_drop)
    columns = sorted({*case.ask_of_kept(collinear_columns), *drop})
    return Finding(Cause.ILL_POSED, case.in_all(columns), drop=case.in_all(drop), cond=cond, digits=left)


def _beside_exact_dependence(case: Case, named: Collection[Cause]) -> Iterator[Finding]:
    """Who is choosing columns to drop should know of a marked near dependence, whatever it costs a solver."""
    cond = case.anatomy.kept_conds[1]
    is_named = any(cause in named for cause in (Cause.ILL_POSED, Cause.COLLINEAR, Cause.ROW_SCALING))
    if case.full_rank and cond >= NOTABLE * COLLINEAR_COND and not is_named:
        yield Finding(Cause.COLLINEAR, case.in_all(case.ask_of_kept(collinear_columns)), cond=cond)


def _of_the_solver(case: Case, solver: Solver) -> Iterator[Finding]:
    """Each cause has to explain what those before it leave."""
    steps = case.full_rank
    if not case.anatomy.kept or case.reaches(case.run(solver, steps)):
        return
    if not steps and case.is_sometimes_right(solver):  # of the causes, only heavy rows come and go with their order
        yield from (one for one in _conditioning(case, solver, case.run(solver)) if one.cause == Cause.ROW_SCALING)
        return
    for finding in _column_scaling(case, solver, steps):
        steps = (*steps, case.scaling)
        yield finding
    left = case.run(solver, steps)
    if not case.reaches(left) and not _is_in_a_small_term(case, left):
        yield from _conditioning(case, solver, left)
        yield from _large_residual(case, solver, steps)
    yield from _float32(case, solver)


def _is_in_a_small_term(case: Case, found: Measured) -> bool:
    """The fit as a whole has the digits, and a term's smallness costs more than all else."""
    if found.off is None or found.off.whole < case.target:
        return False
    return found.off.whole - found.off.worst > digits(UNIT_ROUNDOFF[case.problem.X.dtype.name]) - found.off.whole


def _rerun(before: Measured, after: Measured) -> tuple[float | None, float] | None:
    return (before.worst, after.digits) if after.digits - before.digits >= GAIN else None


def _column_scaling(case: Case, solver: Solver, steps: Sequence[Step]) -> Iterator[Finding]:
    lengths, limits = case.anatomy.column_norms, np.finfo(case.problem.X.dtype)
    used = np.intersect1d(case.anatomy.kept, np.flatnonzero(lengths))
    extreme = used[(lengths[used] < math.sqrt(limits.tiny)) | (lengths[used] > math.sqrt(limits.max))].tolist()
    # Scaling saves the normal equations from overflow and underflow. Any other gain of theirs is luck.
    is_uneven = has_uneven_columns(case) and not solver.forms_normal_equations
    if (is_uneven or extreme) and (rerun := _rerun(case.run(solver, steps), case.run(solver, (*steps, case.scaling)))):
        ends = used[[lengths[used].argmax(), lengths[used].argmin()]].tolist()
        ratio = lengths[ends[0]] / lengths[ends[1]] if is_uneven else math.nan
        yield Finding(Cause.COLUMN_SCALING, ends if is_uneven else extreme, (), (), (solver.name,), rerun, ratio)


def _conditioning(case: Case, solver: Solver, left: Measured) -> Iterator[Finding]:
    """Splits the scaled cond into the part that heavy rows make and the part that is left without them."""
    cond = case.anatomy.kept_conds[1]
    if cond < COLLINEAR_COND or len(case.anatomy.kept) > len(case.problem.y):
        return
    problem = case.bench.variant(_orthonormal, case.anatomy.kept, size := _typical_fit(case))
    coef = case.bench.stations[0].attempt(solver, problem).coef
    before = left.off.whole if left.off else None
    after = 0 if coef is None else digits(relative_error(coef, 0 * coef + size))
    if after - (before or 0) < GAIN:
        return
    heavy = case.ask_of_kept(heavy_rows)
    own = heavy.balanced_cond if heavy else cond
    shown = Finding(Cause.COLLINEAR, solvers=(solver.name,), rerun=(before, after), cond=own)
    # Each is named if it makes a quarter of cond's digits.
    if heavy and (cond / own) ** 4 >= cond:
        yield replace(shown, cause=Cause.ROW_SCALING, rows=heavy.rows.tolist(), ratio=heavy.ratio)
    if own >= COLLINEAR_COND and own**4 >= cond:
        yield replace(shown, columns=case.in_all(case.ask_of_kept(collinear_columns, heavy)))


def _typical_fit(case: Case) -> float:
    anatomy, weights = case.anatomy, case.problem.weights
    count = len(case.problem.y) if weights is None else float(weights.sum())
    return anatomy.y_norm / math.hypot(1, anatomy.residual) / math.sqrt(count * len(anatomy.kept)) or 1.0


def _orthonormal(problem: Problem, kept: list[int], size: float) -> Problem:
    """The same span and residual, with every coefficient `size`. A column of ones stays, for solvers that expect it."""
    X = problem.X[:, kept].astype(np.float64)
    roots = np.ones(len(X)) if problem.weights is None else np.sqrt(problem.weights, dtype=np.float64)
    order = np.roll(np.arange(len(kept)), -((ones := column_of_ones(X)) or 0))
    basis = scipy.linalg.qr(np.multiply(X[:, order], roots[:, None], order="F"), overwrite_a=True, mode="economic")[0]
    X[:, order] = basis / roots[:, None] * np.linalg.norm(roots)
    if ones is not None:
        X[:, ones] = 1
    y = problem.y - basis @ (basis.T @ (problem.y * roots)) / roots + size * X.sum(axis=1)
    return replace(problem, X=X.astype(problem.X.dtype), y=y.astype(problem.y.dtype))


def _large_residual(case: Case, solver: Solver, steps: Sequence[Step]) -> Iterator[Finding]:
    anatomy = case.anatomy
    size = column_norms(anatomy.exact * anatomy.column_norms)
    rho = anatomy.residual_norm / size if size else 0
    # The residual's term in the error bound, cond² · rho, stands beside cond² for normal equations and cond for QR.
    if rho * (1 if solver.forms_normal_equations else anatomy.kept_conds[1]) >= NOTABLE:
        fitted = case.bench.variant(_fitted, anatomy.exact)
        if rerun := _rerun(case.run(solver, steps), case.run(solver, steps, fitted)):
            yield Finding(Cause.LARGE_RESIDUAL, solvers=(solver.name,), rerun=rerun)


def _fitted(problem: Problem, exact: Array) -> Problem:
    return replace(problem, y=(problem.X @ exact).astype(problem.y.dtype))


def _float32(case: Case, solver: Solver) -> Iterator[Finding]:
    steps = case.full_rank
    if case.problem.X.dtype == np.float32 and (
        rerun := _rerun(case.run(solver, steps), case.run(solver, (lines.IN_FLOAT64, *steps)))
    ):
        yield Finding(Cause.FLOAT32, solvers=(solver.name,), rerun=rerun)
