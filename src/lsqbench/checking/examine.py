"""The steps of a check, in order."""

import tempfile
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

from lsqbench.arrays import Array
from lsqbench.checking import child
from lsqbench.checking.bench import LOST, Bench
from lsqbench.checking.case import Case, Labels
from lsqbench.checking.causes import Attempts, Finding, find_causes
from lsqbench.checking.lines import CALLS
from lsqbench.checking.outcome import Outcome, outcome
from lsqbench.checking.remedies import Remedy, try_other_solvers, try_remedies
from lsqbench.checking.result import CheckResult
from lsqbench.checking.sensitivity import sensitivity
from lsqbench.checking.standby import Standby
from lsqbench.checking.structure import exact_dependence, lstsq_cutoffs, smallest_singular_value
from lsqbench.scoring.reference import Reference
from lsqbench.solvers.naming import SolverRef, name_solver
from lsqbench.solvers.table import THE_FOUR


def examine(
    X: Array, y: Array, labels: Labels, solvers: Sequence[SolverRef], target: float, timeout: float, standby: Standby
) -> CheckResult:
    with ExitStack() as stack:
        stack.enter_context(np.errstate(all="ignore"))
        stack.enter_context(threadpool_limits(1))  # idle BLAS threads spin, and would disturb the timings
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="lsqbench-")))
        background = stack.enter_context(ThreadPoolExecutor(1))
        reference = Reference(X, y)
        child.save(folder, X, y)
        # Closed first, which ends the background's work and lets go of the files.
        bench = Bench(stack.enter_context(standby()), folder, X.shape, timeout)
        bench.load(solvers, stack)

        timed = {solver.name: bench.timed(solver) for solver in solvers}
        attempts = {name: result.attempt for name, result in timed.items()}
        shuffling = background.submit(bench.shuffled, [s for s in solvers if attempts[s.name].status not in LOST])
        dependence = exact_dependence(reference)
        case = Case(reference, dependence, sensitivity(reference, dependence), labels, bench, target)
        shuffled = shuffling.result()
        outcomes = tuple(outcome(case, name, result, shuffled.get(name, [])) for name, result in timed.items())

        built_in = {solver.name: attempts[solver.name] for solver in solvers if solver.name == solver.target}
        the_four = {name: built_in.get(name) or bench.attempt(name_solver(name)) for name in THE_FOUR}
        findings = find_causes(case, the_four)
        return CheckResult(
            names=labels.names,
            rows=len(X),
            dtype=X.dtype.name,
            target_digits=target,
            rank=reference.exact.rank,
            exact_coef=reference.exact.coef,
            zeros=case.sensitivity.zeros,
            shares=np.abs(reference.exact.coef) * reference.column_norms / reference.y_norm,
            data_digits=case.sensitivity.data_digits,
            cond=reference.conds[0],
            cond_scaled=reference.conds[1],
            residual=reference.residual,
            smallest_singular_value=smallest_singular_value(reference),
            cutoffs=lstsq_cutoffs(X, y),
            shuffles=bench.shuffles,
            outcomes=outcomes,
            findings=findings,
            remedies=() if case.is_ill_posed else _remedies(case, findings, outcomes, attempts, built_in, the_four),
        )


def _remedies(
    case: Case,
    findings: Sequence[Finding],
    outcomes: Sequence[Outcome],
    attempts: Attempts,
    built_in: Attempts,
    the_four: Attempts,
) -> tuple[Remedy, ...]:
    missed = case.missed(attempts)
    if not missed:
        return ()
    # A user's own solver has no line of Python, so the four stand in for it.
    patients = case.missed({name: attempt for name, attempt in built_in.items() if name in CALLS})
    remedies = try_remedies(case, patients or case.missed(the_four), {finding.cause for finding in findings})
    known = the_four | built_in
    seconds = {outcome.solver: outcome.seconds or 0 for outcome in outcomes}
    good = sorted((name for name in known if case.reaches(known[name])), key=lambda name: seconds.get(name, np.inf))
    # With no good solver known, another one is news only if it beats the best so far.
    replaced = list(missed)[0 if good else -1]
    remedies += try_other_solvers(case, replaced, missed[replaced], good, bad=list(case.missed(known)))
    return tuple(remedies)
