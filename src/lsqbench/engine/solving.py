"""Calling and timing a solver, in the solver's own process. Whatever it raises, warns or returns is a result."""

import sys
import time
import traceback
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import lru_cache

import numpy as np
from asv_runner.benchmarks.time import TimeBenchmark
from threadpoolctl import ThreadpoolController

from lsqbench.arrays import Array
from lsqbench.engine import environment  # noqa: F401 - or its imports would count among a user's
from lsqbench.engine.answer import coefficients, read_answer
from lsqbench.problems.problem import Problem
from lsqbench.regression import column_of_ones
from lsqbench.scoring.attempt import Attempt, Status
from lsqbench.solvers.solver import Steps
from lsqbench.text import describe

_NOT_ABOUT_THE_ANSWER = (
    DeprecationWarning,
    PendingDeprecationWarning,
    FutureWarning,
    np.exceptions.VisibleDeprecationWarning,
)


class Solve:
    """One solver on one problem, as an asv benchmark. Every score, time and peak comes from its two steps."""

    # The least and the most calls in a round, and the seconds after which it stops
    repeat = (3, 10, 0.02)
    warmup_time = 0

    def __init__(self, solver: Steps, problem: Problem) -> None:
        self._solver, self._problem = solver, problem

    def setup(self) -> None:
        self._returned = self._prepared = None  # so that freeing them is not timed
        # Copies, because a solver may overwrite its input.
        weights = {} if self._problem.weights is None else {"weights": _copy(self._problem.weights)}
        self._prepared = self._solver.prepare(_copy(self._problem.X), _copy(self._problem.y), **weights)

    def time_solve(self) -> None:
        self._returned = self._solver.solve(self._prepared)
        self._coef = coefficients(self._returned)

    def once(self) -> list[float]:
        self.setup()
        start = time.perf_counter()
        self.time_solve()
        return [time.perf_counter() - start]

    def repeatedly(self) -> list[float]:
        self.once()  # a first call may pay for imports or compilation
        benchmark = TimeBenchmark("time_solve", self.time_solve, [self])
        benchmark.do_setup()
        return benchmark.do_run()["samples"]

    def answer(self) -> Attempt:
        found = read_answer(self._returned, self._coef, self._problem.X.shape[1])
        # A fitted scikit-learn model keeps the coefficient of a column of ones apart.
        if found.coef is not None and np.any(intercept := getattr(self._returned, "intercept_", 0)):
            is_ones = np.arange(len(found.coef)) == column_of_ones(self._problem.X)
            return replace(found, coef=found.coef + is_ones * float(np.ravel(intercept)[0]), rank=None)
        return found


def _copy(values: Array) -> Array:
    """With the same strides, so that a slice of another array stays one."""
    whole = values.base
    if values.flags.forc or not (isinstance(whole, np.ndarray) and whole.flags.forc):
        return values.copy(order="K")
    offset = values.ctypes.data - whole.ctypes.data
    return np.ndarray(values.shape, values.dtype, whole.flatten("K").data, offset, values.strides)


def attempt(
    solver: Steps, problem: Problem, seed: int = 0, calls: Callable[[Solve], list[float]] = Solve.once
) -> Attempt:
    """`seed` fixes numpy's global generator, for solvers that draw from it."""
    if problem.weights is not None and not solver.takes_weights:
        return Attempt(Status.SKIPPED, "The problem has weights, and a solver has no parameter of that name.")
    solve = Solve(solver, problem)
    np.random.seed(seed)
    with (
        _thread_counts_kept(),
        warnings.catch_warnings(record=True, action="always") as caught,
        np.errstate(all="warn", under="ignore"),
    ):
        try:
            seconds = calls(solve)
            answer = solve.answer()
        except BaseException as error:  # sys.exit too; this process is never the user's own
            return Attempt(Status.FAILED, describe(error), traceback="".join(traceback.format_exception(error)))
    if answer.coef is None:
        return answer
    serious = [w for w in caught or () if not issubclass(w.category, _NOT_ABOUT_THE_ANSWER)]
    first = next(iter(serious or caught or ()), None)
    message = describe(first.message) if first and isinstance(first.message, Warning) else answer.message
    return replace(answer, status=Status.WARNED if serious else Status.OK, message=message, seconds=tuple(seconds))


def settle_allocator() -> None:
    """Keep a solver's page faults from depending on what ran before it.

    glibc keeps freed blocks up to the largest that it has seen, 32 MB at most, so this starts it at that limit.
    """
    np.empty(31 << 20, np.uint8)


def timed_attempt(solver: Steps, problem: Problem) -> Attempt:
    """One round of asv's timing."""
    settle_allocator()
    timed = attempt(solver, problem, 0, Solve.repeatedly)
    # Idle BLAS and OpenMP threads spin for up to 0.2 s, and would slow whoever is timed next.
    for _ in range(300):
        busy = time.process_time()
        time.sleep(1e-3)
        if time.process_time() - busy < 5e-4:
            break
    return replace(timed, history=None)


@contextmanager
def _thread_counts_kept() -> Iterator[None]:
    """Undo any change that a solver makes to them. The rest is not set anew, since that starts idle threads."""
    counts = {pool: pool.num_threads for pool in thread_pools().lib_controllers}
    yield  # `attempt` lets nothing be raised here
    for pool, count in counts.items():
        if pool.num_threads != count:
            pool.set_num_threads(count)


def thread_pools() -> ThreadpoolController:
    return _thread_pools(len(sys.modules))


@lru_cache(maxsize=1)
def _thread_pools(modules: int) -> ThreadpoolController:
    """Finding them is slow, and only an import can add one."""
    return ThreadpoolController()
