"""Solve and score inside a sandbox that holds the problem. A study and `check` both go through here."""

from collections.abc import Iterable
from functools import cache

from threadpoolctl import ThreadpoolController

from lsqbench.errors import InputError
from lsqbench.scoring.attempt import Attempt, Status, attempt
from lsqbench.scoring.reference import Reference
from lsqbench.scoring.sandbox import Crashed, Sandbox
from lsqbench.solvers.naming import SolverRef

LOAD_TIMEOUT = 120.0


def load_solvers(sandbox: Sandbox, solvers: Iterable[SolverRef]) -> None:
    """Refuse a solver that cannot be loaded, and keep loading out of every solve's time."""
    for solver in solvers:
        try:
            sandbox.set_up(solver.load, timeout=LOAD_TIMEOUT)
        except (TimeoutError, Crashed):
            raise InputError(f"The solver {solver.name} hangs or crashes while it is being loaded.") from None


def attempt_in(sandbox: Sandbox, solver: SolverRef, timeout: float, seed: int = 0) -> Attempt:
    """One attempt at the `X` and `y` of whatever the sandbox holds."""
    try:
        return sandbox.call(_attempt, solver, seed, timeout=timeout)
    except TimeoutError:
        return Attempt(Status.TIMEOUT, f"No answer within {timeout:g} s.")
    except Crashed:
        return Attempt(Status.CRASHED, "The solver's process died, twice.")


def _attempt(held: Reference, solver: SolverRef, seed: int) -> Attempt:
    # Leaving the block undoes any change that the solver made to the thread counts.
    with _thread_pools().limit():
        return attempt(solver.load(), held.X, held.y, seed)


@cache
def _thread_pools() -> ThreadpoolController:
    return ThreadpoolController()
