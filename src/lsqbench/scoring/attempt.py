"""Call a solver once. Whatever it raises, warns or returns is a result."""

import time
import warnings
from dataclasses import dataclass
from enum import StrEnum
from numbers import Integral
from typing import Any

import numpy as np

from lsqbench.arrays import Array, as_vector
from lsqbench.solvers.fit import SolverFunction
from lsqbench.text import describe

_NOT_ABOUT_THE_ANSWER = (
    DeprecationWarning,
    PendingDeprecationWarning,
    FutureWarning,
    np.exceptions.VisibleDeprecationWarning,
)


class Status(StrEnum):
    OK = "ok"
    WARNED = "warned"
    FAILED = "failed"
    TIMEOUT = "timeout"
    CRASHED = "crashed"
    SKIPPED = "skipped"


ANSWERED = (Status.OK, Status.WARNED)


@dataclass(frozen=True)
class Attempt:
    """`coef` is finite float64, and is there exactly when the status is in ANSWERED."""

    status: Status
    message: str = ""
    coef: Array | None = None
    rank: int | None = None
    seconds: float | None = None


def attempt(solver: SolverFunction, X: Array, y: Array, seed: int = 0) -> Attempt:
    """Solve on a copy of the input. `seed` fixes numpy's global generator, for solvers that draw from it."""
    own_X, own_y = X.copy(order="K"), y.copy()
    np.random.seed(seed)
    with warnings.catch_warnings(record=True) as caught, np.errstate(all="warn", under="ignore"):
        warnings.simplefilter("always")
        try:
            start = time.perf_counter()
            returned = solver(own_X, own_y)
            seconds = time.perf_counter() - start
            coef, rank = _answer(returned, X.shape[1])
        except BaseException as error:  # sys.exit too; this process is never the user's own
            return Attempt(Status.FAILED, describe(error))
    serious = [w for w in caught if not issubclass(w.category, _NOT_ABOUT_THE_ANSWER)]
    first = next(iter(serious or caught), None)
    message = describe(first.message) if first and isinstance(first.message, Warning) else ""
    return Attempt(Status.WARNED if serious else Status.OK, message, coef, rank, seconds)


def _answer(returned: Any, cols: int) -> tuple[Array, int | None]:
    coef, rank = (returned.coef, getattr(returned, "rank", None)) if hasattr(returned, "coef") else (returned, None)
    coef = as_vector(coef, "The answer", cols).astype(np.float64)
    if not np.isfinite(coef).all():
        raise ValueError("The answer holds NaN or inf.")
    if rank is None:
        return coef, None
    if not (isinstance(rank, Integral) and 0 <= int(rank) <= cols):
        raise ValueError(f"The rank must be a whole number from 0 to {cols}, not {rank!r}.")
    return coef, int(rank)
