"""Solvers at work on one problem, in a sandbox that holds it."""

import pickle
import sys
import time
from collections.abc import Callable, Iterable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import cloudpickle

from lsqbench.arrays import Array
from lsqbench.checking import child
from lsqbench.errors import InputError
from lsqbench.scoring.attempt import Attempt, Status
from lsqbench.scoring.isolated import attempt_in, load_solvers
from lsqbench.scoring.sandbox import Sandbox
from lsqbench.solvers.naming import SolverRef
from lsqbench.text import describe

# In units of rows · cols · max(cols, 20), which a QR solver's time follows
SMALL_WORK, LARGE_WORK = 2e7, 2e8
MOST_CALLS = 25
TIMING_SECONDS = 0.1  # for each solver
LOST = (Status.TIMEOUT, Status.CRASHED)


@dataclass(frozen=True)
class Timed:
    """The first attempt, and the best time of `calls` calls."""

    attempt: Attempt
    seconds: float | None
    calls: int


class Bench:
    def __init__(self, sandbox: Sandbox, folder: Path, shape: tuple[int, ...], timeout: float) -> None:
        self._sandbox, self._folder, self._timeout = sandbox, folder, timeout
        self._variant: Callable[..., child.Held] | None = None
        self._lines: dict[str, Attempt] = {}
        work = shape[0] * shape[1] * max(shape[1], 20)
        self.is_large = work > LARGE_WORK
        self.shuffles = 1 if self.is_large else 2 if work > SMALL_WORK else 5

    def load(self, solvers: Iterable[SolverRef], cleanup: ExitStack) -> None:
        for solver in solvers:
            try:
                self._load(solver, cleanup)
            except (pickle.PickleError, TypeError, ImportError, AttributeError) as error:
                raise InputError(
                    f"The solver {solver.name} cannot be sent to another process ({describe(error)})."
                ) from None

    def attempt(self, solver: SolverRef) -> Attempt:
        if self._variant is not child.as_given:
            self._hold(child.as_given)
        return attempt_in(self._sandbox, solver, self._timeout)

    def timed(self, solver: SolverRef) -> Timed:
        deadline = time.perf_counter() + TIMING_SECONDS
        first = self.attempt(solver)
        if first.seconds is None:
            return Timed(first, None, 0)
        # A first call may pay for imports or compilation. Only a large problem dwarfs those.
        least = 1 if self.is_large else 3 if first.seconds < 1 else 2
        times = [first.seconds]
        while len(times) < least or (len(times) < MOST_CALLS and time.perf_counter() < deadline):
            seconds = self.attempt(solver).seconds
            if seconds is None:
                break
            times.append(seconds)
        return Timed(first, min(times), len(times))

    def shuffled(self, solvers: Sequence[SolverRef]) -> dict[str, list[Attempt]]:
        """Every solver sees the same orders. One that hangs or crashes gets no further order."""
        attempts: dict[str, list[Attempt]] = {solver.name: [] for solver in solvers}
        for seed in range(self.shuffles):
            self._hold(child.shuffled, seed)
            for solver in solvers:
                if not any(earlier.status in LOST for earlier in attempts[solver.name]):
                    attempts[solver.name].append(attempt_in(self._sandbox, solver, self._timeout))
        return attempts

    def run_line(self, line: str) -> Attempt:
        if line not in self._lines:
            self._lines[line] = self.attempt(_as_solver(line))
        return self._lines[line]

    def run_line_without_residual(self, line: str, exact: Array) -> Attempt:
        if self._variant is not child.without_residual:
            self._hold(child.without_residual, exact)
        return attempt_in(self._sandbox, _as_solver(line), self._timeout)

    def _hold(self, variant: Callable[..., child.Held], *args: Any) -> None:
        self._sandbox.hold(variant, self._folder, *args)
        self._variant = variant

    def _load(self, solver: SolverRef, cleanup: ExitStack) -> None:
        try:
            load_solvers(self._sandbox, [solver])
        except (ImportError, AttributeError):
            # The child cannot import the function from its module, so it needs the code itself.
            module = sys.modules.get(getattr(solver.target, "__module__", ""))
            if module is None or module.__name__ in cloudpickle.list_registry_pickle_by_value():
                raise
            cloudpickle.register_pickle_by_value(module)
            cleanup.callback(cloudpickle.unregister_pickle_by_value, module)
            load_solvers(self._sandbox, [solver])


def _as_solver(line: str) -> SolverRef:
    return SolverRef("line", partial(child.run_line, line))
