"""`check` on arrays and on a file's dataset: the arguments, made sound."""

from collections.abc import Iterable
from dataclasses import replace
from numbers import Real

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from lsqbench.arrays import UNIT_ROUNDOFF, Array, as_problem, require_finite
from lsqbench.checking.case import Labels
from lsqbench.checking.examine import examine
from lsqbench.checking.result import CheckResult
from lsqbench.checking.standby import Standby, sandbox_on_standby
from lsqbench.errors import InputError
from lsqbench.limits import refuse_oversize
from lsqbench.reading.dataset import Dataset
from lsqbench.scoring.metrics import MAX_DIGITS
from lsqbench.solvers.fit import SolverFunction
from lsqbench.solvers.naming import SolverRef, name_solver
from lsqbench.solvers.table import DEFAULT_SOLVERS
from lsqbench.text import counted, number

DEFAULT_DIGITS = {"float64": 8.0, "float32": 4.0}
DEFAULT_TIMEOUT = 60.0
MAX_TIMEOUT = 1e6


def check(
    X: ArrayLike,
    y: ArrayLike,
    solvers: Iterable[str | SolverFunction] | str | SolverFunction | None = None,
    *,
    digits: float | None = None,
    dtype: DTypeLike | None = None,
    timeout: float | None = None,
) -> CheckResult:
    """How many digits each solver gets right on this problem, why, and what fixes it.

    X is used as it is, with no intercept added. `solvers` are built-in names, `module:function`,
    `file.py:function` or functions of (X, y); they run in another process, for at most `timeout` seconds a call
    (default 60). `digits` is the target for every coefficient: 8, or 4 where X is float32. `dtype` rounds X and y
    to float32 or widens them to float64 first. Bad input raises `InputError`.
    """
    if solvers is None:
        solvers = DEFAULT_SOLVERS
    if isinstance(solvers, str) or not isinstance(solvers, Iterable):
        solvers = [solvers]
    named = [name_solver(solver) for solver in solvers]
    with sandbox_on_standby() as standby:
        matrix, target = as_problem(X, y)
        labels = Labels(_distinct(_column_names(X, matrix.shape[1])))
        return _check(matrix, target, labels, named, digits, dtype, timeout, standby)


def check_dataset(
    dataset: Dataset,
    solvers: Iterable[SolverRef],
    standby: Standby,
    *,
    digits: float | None = None,
    dtype: str | None = None,
    timeout: float | None = None,
) -> CheckResult:
    labels = Labels(dataset.names, dataset.row_numbers)
    result = _check(dataset.X, dataset.y, labels, list(solvers), digits, dtype, timeout, standby)
    return replace(result, target=dataset.target, notes=dataset.notes + result.notes, certified=dataset.certified)


def _check(
    X: Array,
    y: Array,
    labels: Labels,
    solvers: list[SolverRef],
    digits: float | None,
    dtype: DTypeLike | None,
    timeout: float | None,
    standby: Standby,
) -> CheckResult:
    if not solvers:
        raise InputError("There is no solver to check; name at least one.")
    names = _distinct(solver.name for solver in solvers)
    solvers = [replace(solver, name=name) for solver, name in zip(solvers, names, strict=True)]
    refuse_oversize(*X.shape)
    notes: tuple[str, ...] = ()
    if dtype is not None:
        X, y, notes = _converted(X, y, labels, _float_name(dtype))
    digits = _positive("digits", digits, DEFAULT_DIGITS[X.dtype.name], MAX_DIGITS)
    timeout = _positive("timeout", timeout, DEFAULT_TIMEOUT, MAX_TIMEOUT)
    return replace(examine(X, y, labels, solvers, digits, timeout, standby), notes=notes)


def _positive(name: str, value: object, default: float, most: float) -> float:
    if value is None:
        return default
    if not (isinstance(value, Real) and 0 < float(value) <= most):
        raise InputError(f"{name} must be a number above 0 and at most {number(most)}, not {value!r}.")
    return float(value)


def _float_name(dtype: DTypeLike) -> str:
    try:
        name = np.dtype(dtype).name
    except TypeError:
        name = str(dtype)
    if name not in UNIT_ROUNDOFF:
        raise InputError(f"dtype must be float64 or float32, not {name}.")
    return name


def _converted(X: Array, y: Array, labels: Labels, dtype: str) -> tuple[Array, Array, tuple[str, ...]]:
    require_finite(X, y)
    with np.errstate(all="ignore"):
        new_X, new_y = X.astype(dtype, copy=False), y.astype(dtype, copy=False)
    columns = np.flatnonzero(np.isinf(new_X).any(axis=0)).tolist()
    if columns or np.isinf(new_y).any():
        raise InputError(
            f"Values in {labels.columns(columns) or 'the target'} are past {number(float(np.finfo(dtype).max))}, "
            f"the largest {dtype}; change their units or stay in float64."
        )
    if np.array_equal(new_X, X) and np.array_equal(new_y, y):
        return new_X, new_y, ()
    note = f"The data was rounded to {dtype}, and the exact solution is that of the rounded data."
    if lost := sum(np.count_nonzero(old) - np.count_nonzero(new) for old, new in ((X, new_X), (y, new_y))):
        note += f" That turned {counted(int(lost), 'tiny value')} into 0."
    return new_X, new_y, (note,)


def _column_names(X: object, cols: int) -> list[str]:
    if (columns := getattr(X, "columns", None)) is not None:
        return [str(name) for name in columns]
    name = getattr(X, "name", None)
    return [str(name)] if name is not None and cols == 1 else [f"x{column}" for column in range(cols)]


def _distinct(names: Iterable[str]) -> tuple[str, ...]:
    """A repeated name becomes "name #2", and so on."""
    taken: dict[str, None] = {}
    for name in names:
        candidate, count = name, 1
        while candidate in taken:
            count += 1
            candidate = f"{name} #{count}"
        taken[candidate] = None
    return tuple(taken)
