"""`check`, and its result."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from numbers import Real
from os import PathLike
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from lsqbench.analysis.checking.examine import Diagnosis, examine
from lsqbench.arrays import UNIT_ROUNDOFF, Array, as_problem, as_weights, require_finite
from lsqbench.engine.bench import Bench
from lsqbench.errors import InputError
from lsqbench.limits import positive, refuse_oversize, timeout_of
from lsqbench.problems.problem import Problem
from lsqbench.reading.answers import read_answer
from lsqbench.rendering.check import sections
from lsqbench.rendering.check_data import record, solver_row
from lsqbench.rendering.terminal import as_text
from lsqbench.scoring.metrics import MAX_DIGITS
from lsqbench.solvers.solver import Solver
from lsqbench.solvers.table import DEFAULT_SOLVERS, name_solver
from lsqbench.text import counted, distinct, plain

if TYPE_CHECKING:
    import pandas as pd

DEFAULT_DIGITS = {"float64": 8.0, "float32": 4.0}


class CheckResult(Diagnosis):
    """All that a check found. pandas loads on first use."""

    @property
    def data_digits(self) -> float:
        return self.anatomy.data_digits

    @property
    def stored_digits(self) -> float:
        return self.anatomy.stored_digits

    @property
    def exact(self) -> "pd.Series":
        return self._by_name(self.anatomy.exact, "exact")

    @property
    def standard_errors(self) -> "pd.Series":
        """NaN where the data gives none."""
        return self._by_name(self.errors, "standard error")

    @property
    def answers(self) -> dict[str, dict[str, Any]]:
        """For each answer given as `coef`, by its label, what `--json` says of it."""
        return record(self)["answers"]

    def _by_name(self, values: Array, title: str) -> "pd.Series":
        import pandas as pd

        return pd.Series(values, index=list(self.problem.names), name=title, copy=True)

    @property
    def scores(self) -> "pd.DataFrame":
        """A row for each solver."""
        import pandas as pd

        rows = [{"solver": outcome.solver} | solver_row(outcome) for outcome in self.outcomes]
        return pd.DataFrame(rows).astype({"rank": "float64", "seconds": "float64"})

    @property
    def coefficient_digits(self) -> "pd.DataFrame":
        """Correct digits, with a row for each coefficient and a column for each solver."""
        import pandas as pd

        columns = {outcome.solver: outcome.coefficient_digits for outcome in self.outcomes}
        return pd.DataFrame(columns, index=list(self.problem.names), dtype="float64")

    def to_dict(self) -> dict[str, Any]:
        """What `--json` prints."""
        return record(self)

    def __repr__(self) -> str:
        return as_text(sections(self, brief=True), titles=False)

    def _repr_html_(self) -> str:
        from lsqbench.rendering.html import render

        return render("notebook.html", sections=sections(self))


def check(
    X: ArrayLike,
    y: ArrayLike,
    solvers: Any = None,
    *,
    weights: ArrayLike | None = None,
    coef: Any = None,
    digits: float | None = None,
    dtype: DTypeLike | None = None,
    timeout: float | None = None,
) -> CheckResult:
    """How many digits each solver gets right on this problem, why, and what fixes it.

    X is used as it is, with no intercept added. `solvers` are built-in names, `module:function`,
    `file.py:function` or functions of (X, y), or a dict of label to one of those. They run in another process,
    for at most `timeout` seconds a call (default 60). `coef` is an answer from elsewhere: values in column order, a
    Series or a file's path; or a dict of label to one of those.
    `digits` is the target for every coefficient: 8, or 4 where X is float32. `dtype` rounds X and y
    to float32 or widens them to float64 first. Bad input raises `InputError`.
    """
    named = _named(solvers)
    with Bench(timeout_of(timeout), rest=True) as bench:
        matrix, target = as_problem(X, y)
        problem = Problem(matrix, target, tuple(distinct(_column_names(X, matrix.shape[1]))))
        return check_problem(bench, _weighted(problem, weights), named, _labelled(coef), digits, dtype)


def check_table(
    table: "str | PathLike[str] | pd.DataFrame",
    target: str | None = None,
    *,
    formula: str | None = None,
    drop: Iterable[str] = (),
    intercept: bool = True,
    weights: str | None = None,
    na: Iterable[str] = (),
    rhs: str | PathLike[str] | None = None,
    solvers: Any = None,
    coef: Any = None,
    digits: float | None = None,
    dtype: DTypeLike | None = None,
    timeout: float | None = None,
) -> CheckResult:
    """`lsqbench check` on a file or a DataFrame, whose decimals and whose formula's powers are taken as exact.

    `weights` names a column. The options from `solvers` on are those of `check`.
    """
    from lsqbench.reading.read import read_problem

    named = _named(solvers)
    with Bench(timeout_of(timeout), rest=True) as bench:
        problem = read_problem(
            table, target=target, formula=formula, drop=drop, intercept=intercept, weights=weights, na=na, rhs=rhs
        )
        return check_problem(bench, problem, named, _labelled(coef), digits, dtype)


def check_problem(
    bench: Bench,
    problem: Problem,
    solvers: Sequence[Solver],
    coef: Mapping[str, Any],
    digits: float | None,
    dtype: DTypeLike | None,
    announce: Callable[[str], None] = lambda stage: None,
) -> CheckResult:
    if not solvers:
        raise InputError("There is no solver to check; name at least one.")
    names = distinct([solver.name for solver in solvers])
    solvers = [replace(solver, name=name) for solver, name in zip(solvers, names, strict=True)]
    refuse_oversize(*problem.X.shape)
    answers = {label: read_answer(label, source, problem.names) for label, source in coef.items()}
    if dtype is not None:
        problem = problem.converted(float_name(dtype))
    digits = positive("digits", digits, DEFAULT_DIGITS[problem.X.dtype.name], MAX_DIGITS)
    return CheckResult(**vars(examine(bench, problem, solvers, digits, answers, announce)))


def _named(solvers: Any) -> list[Solver]:
    if isinstance(solvers, str) or not isinstance(solvers, Iterable):
        solvers = DEFAULT_SOLVERS if solvers is None else [solvers]
    if isinstance(solvers, Mapping):
        return [replace(name_solver(solver), name=plain(label)) for label, solver in solvers.items()]
    return [name_solver(solver) for solver in solvers]


def _labelled(coef: Any) -> dict[str, Any]:
    if coef is None:
        return {}
    if isinstance(coef, Mapping) and not all(isinstance(value, Real) for value in coef.values()):
        return {str(label): value for label, value in coef.items()}
    paths = coef if isinstance(coef, list | tuple) and coef else [coef]
    return {str(path): path for path in paths} if all(isinstance(p, str | PathLike) for p in paths) else {"coef": coef}


def _weighted(problem: Problem, given: ArrayLike | None) -> Problem:
    weights = as_weights(given, len(problem.y))
    if weights is not None and np.asarray(given).dtype == np.float32:
        weights = weights.astype(np.float32)  # or they would widen X for every solver
    if weights is None or weights.all():
        return replace(problem, weights=weights)
    require_finite(problem.X, problem.y)  # while the rows still have the caller's numbers
    kept = np.flatnonzero(weights)
    note = f"Left out {counted(len(weights) - len(kept), 'row')} of weight 0."
    return replace(
        problem, X=problem.X[kept], y=problem.y[kept], weights=weights[kept], row_numbers=kept + 1, notes=(note,)
    )


def float_name(dtype: DTypeLike) -> str:
    try:
        name = np.dtype(dtype).name
    except TypeError:
        name = str(dtype)
    if name not in UNIT_ROUNDOFF:
        raise InputError(f"dtype must be float64 or float32, not {name}.")
    return name


def _column_names(X: object, cols: int) -> list[str]:
    if (columns := getattr(X, "columns", None)) is not None:
        return [str(name) for name in columns]
    name = getattr(X, "name", None)
    return [str(name)] if name is not None and cols == 1 else [f"x{column}" for column in range(cols)]
