"""The unit of work: one problem and its solvers, from a small description to finished rows."""

import math
from dataclasses import asdict, dataclass
from functools import lru_cache
from typing import Any

import xxhash

from lsqbench.errors import InputError
from lsqbench.problems.cell import Cell
from lsqbench.problems.factors import singular_vectors
from lsqbench.problems.generate import generate
from lsqbench.scoring.attempt import Attempt, Status
from lsqbench.scoring.isolated import attempt_in
from lsqbench.scoring.metrics import Score, digits, relative_error, score
from lsqbench.scoring.reference import Reference
from lsqbench.scoring.sandbox import Crashed, Sandbox
from lsqbench.solvers.naming import SolverRef

Row = dict[str, Any]


@dataclass(frozen=True)
class Unit:
    number: int
    cell: Cell
    seed: int
    solvers: tuple[SolverRef, ...]


@dataclass(frozen=True)
class Facts:
    """What the stored problem really is, whatever was asked for."""

    hash: str
    exact_rank: int
    cond_actual: float
    cond_scaled: float
    residual_actual: float
    rho: float
    qr_digits: float


# Units come with one shape and seed together, so one entry serves them all.
_shared_factors = lru_cache(maxsize=1)(singular_vectors)


class GeneratedReference(Reference):
    def __init__(self, cell: Cell, seed: int) -> None:
        problem = generate(cell, seed, _shared_factors)
        super().__init__(problem.X, problem.y)
        self.planted = problem.planted


def score_unit(sandbox: Sandbox, unit: Unit, timeout: float) -> list[Row]:
    """A row for each solver, whatever happens to it."""
    if obstacle := unit.cell.obstacle():
        results = [vars(Score(Status.SKIPPED, obstacle))] * len(unit.solvers)
    else:
        try:
            sandbox.hold(GeneratedReference, unit.cell, unit.seed)
            attempts = [attempt_in(sandbox, solver, timeout, unit.seed) for solver in unit.solvers]
            results = sandbox.call(_score_all, attempts)
        except (Crashed, MemoryError):
            shape = f"{unit.cell.rows} x {unit.cell.cols}"
            raise InputError(
                f"The process that scores a {shape} problem keeps dying, most likely for lack of memory."
            ) from None
    problem = vars(unit.cell) | {"seed": unit.seed, "problem": unit.number}
    return [{"solver": solver.name} | problem | result for solver, result in zip(unit.solvers, results, strict=True)]


def _score_all(reference: GeneratedReference, attempts: list[Attempt]) -> list[Row]:
    facts = asdict(_facts(reference))
    return [
        vars(score(reference, attempt))
        | {"planted_error": math.nan if attempt.coef is None else relative_error(attempt.coef, reference.planted)}
        | facts
        for attempt in attempts
    ]


def _facts(reference: Reference) -> Facts:
    digest = xxhash.xxh3_64(reference.X.data)
    digest.update(reference.y.data)
    baseline = reference.qr_coef
    return Facts(
        # The letter keeps a spreadsheet from reading an all-digit hash as a number.
        f"h{digest.hexdigest()}",
        reference.exact.rank,
        *reference.conds,
        reference.residual,
        reference.rho,
        0.0 if baseline is None else digits(relative_error(baseline, reference.exact.coef)),
    )
